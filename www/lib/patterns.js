// Converts between plain text and the regular expressions that the server takes.

const SPECIAL = /[\\^$.*+?()[\]{}|]/g;

/** @param {string} text */
export function escapePattern(text) {
  return text.replace(SPECIAL, '\\$&');
}

/** @param {string} text */
export function exactPattern(text) {
  return `^${escapePattern(text)}$`;
}

/**
 * The pattern for a search box's text: case-insensitive plain text, or a /regular expression/.
 * @param {string | null} typed
 */
export function searchPattern(typed) {
  if (!typed) return null;
  return /^\/(.+)\/$/.exec(typed)?.[1] ?? `(?i)${escapePattern(typed)}`;
}

/**
 * For display: the plain text that a pattern matches if it is a literal, or else the pattern.
 * @param {string} pattern
 */
export function readable(pattern) {
  const body = pattern.replace(/^\^|(?<!\\)\$$/g, '');
  const text = body.replace(/\\(.)/g, '$1');
  return escapePattern(text) === body ? text : pattern;
}
