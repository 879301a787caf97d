// Converts between plain text and the regular expressions or identities that the server takes.

/**
 * @typedef {Record<string, string>} Identity Exact values that name a function or a thread, as in
 * docs/analysis.md. A field that is left out matches anything, and an empty one what lacks it.
 */

const SPECIAL = /[\\^$.*+?()[\]{}|]/g;

/** @param {string} text */
export function escapePattern(text) {
  return text.replace(SPECIAL, '\\$&');
}

/** @param {string} text */
export function exactPattern(text) {
  return `^${escapePattern(text)}$`;
}

/** @param {Identity} identity */
export function identityText(identity) {
  const fields = Object.entries(identity).map(
    ([field, value]) => `${field}=${value.replace(/[%&]/g, encodeURIComponent)}`,
  );
  return `?${fields.join('&')}`;
}

/**
 * @param {string} text
 * @returns {Identity | null} null for a pattern
 */
export function parseIdentity(text) {
  if (!text.startsWith('?')) return null;
  return Object.fromEntries(new URLSearchParams(text.replaceAll('+', '%2B')));
}

/**
 * What to search for, given a search box's text: case-insensitive plain text, a /regular
 * expression/, or an identity.
 * @param {string | null} typed
 */
export function searchPattern(typed) {
  if (!typed) return null;
  if (typed.startsWith('?name=')) return typed;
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
