// Between plain text and the regular expressions that the server takes.

const SPECIAL = /[\\^$.*+?()[\]{}|]/g;

/** @param {string} text */
export function literal(text) {
  return text.replace(SPECIAL, '\\$&');
}

/** @param {string} text */
export function exactly(text) {
  return `^${literal(text)}$`;
}

/**
 * What a search box means: text in any case, or else a /regular expression/.
 * @param {string | null} typed
 */
export function searchPattern(typed) {
  if (!typed) return null;
  return /^\/(.+)\/$/.exec(typed)?.[1] ?? `(?i)${literal(typed)}`;
}

/**
 * The text that a pattern stands for, if it is no more than that, and else the pattern.
 * @param {string} pattern
 */
export function readable(pattern) {
  const body = pattern.replace(/^\^|(?<!\\)\$$/g, '');
  const text = body.replace(/\\(.)/g, '$1');
  return literal(text) === body ? text : pattern;
}
