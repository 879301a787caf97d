// Parses JSON without losing digits. JSON.parse rounds integers beyond 2^53.

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const STRING_OR_NUMBER = new RegExp(String.raw`${STRING}|-?\d[\d.eE+-]*`, 'g');
const STRING_OR_PUNCTUATION = new RegExp(String.raw`${STRING}|[[\]{}:,]`, 'g');

/**
 * Like JSON.parse, but each number becomes `{digits: its text}`.
 * @param {string} json
 */
export function parseKeepingDigits(json) {
  return JSON.parse(
    json.replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : `{"digits":"${token}"}`)),
  );
}

/**
 * The members of an object, in order. A string value is decoded; any other stays as written.
 * @param {string} json
 * @returns {[key: string, value: string][]}
 */
export function membersOf(json) {
  if (!json.trimStart().startsWith('{')) return [['value', json]];
  /** @type {[string, string][]} */
  const members = [];
  let depth = 0;
  let key = null;
  let from = json.indexOf('{') + 1;
  for (const { 0: token, index } of json.matchAll(STRING_OR_PUNCTUATION)) {
    if (depth === 1 && ':,}'.includes(token)) {
      const text = json.slice(from, index).trim();
      const decoded = text[0] === '"' ? JSON.parse(text) : text;
      if (key !== null) members.push([key, decoded]);
      key = token === ':' ? decoded : null;
      from = index + 1;
    }
    if ('[{'.includes(token)) depth++;
    if (']}'.includes(token)) depth--;
  }
  return members;
}
