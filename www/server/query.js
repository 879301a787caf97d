// Runs SQL, and reads no more of the result than a page can hold.
import { parseKeepingDigits } from '../lib/exact-json.js';
import { request } from './requests.js';

/** @typedef {string | null | {digits: string}} Cell A number keeps the text that the server wrote. */

/** @typedef {{table: string, column: string}} Origin */

/**
 * @typedef {object} QueryResult
 * @property {string[]} columns
 * @property {(Origin | null)[]} [origins] for each column, if the parameters ask for them
 * @property {Cell[][]} rows
 * @property {boolean} isCut whether the query has more rows than were read
 * @property {{message: string}} [error] a failure that came after these rows
 */

const MAX_ROWS = 100_000;
const MAX_CHARACTERS = 16 << 20;

/**
 * @param {string} traceId
 * @param {string} sql
 * @param {AbortSignal} signal
 * @param {{origins?: '1'}} [query]
 * @returns {Promise<QueryResult>}
 */
export async function runQuery(traceId, sql, signal, query) {
  const options = { method: 'POST', body: sql, query, signal };
  const response = await request(`traces/${traceId}/query`, options);
  if (!response.body) throw new Error('The reply is empty.');
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  // The columns are on the first line and each row has its own, so the JSON can be cut at any line.
  const lines = [''];
  let characters = 0;
  while (lines.length <= MAX_ROWS + 2 && characters <= MAX_CHARACTERS) {
    const { done, value } = await reader.read();
    if (done) return { ...parseKeepingDigits(lines.join('')), isCut: false };
    const [rest, ...begun] = value.split('\n');
    lines[lines.length - 1] += rest;
    for (const line of begun) lines.push(line);
    characters += value.length;
  }
  // Closing the connection stops the query on the server too.
  await reader.cancel();
  const whole = lines.slice(0, Math.min(MAX_ROWS + 1, lines.length - 1)).join('');
  if (whole.endsWith('}')) return { ...parseKeepingDigits(whole), isCut: false };
  return { ...parseKeepingDigits(`${whole.replace(/,$/, '')}]}`), isCut: true };
}

/** @param {Cell} cell */
export function cellText(cell) {
  return typeof cell === 'string' ? cell : (cell?.digits ?? '');
}

/**
 * Returns all rows as text, or throws. For the page's own queries, which cannot use a partial
 * result.
 * @param {string} traceId
 * @param {string} sql
 * @param {AbortSignal} signal
 */
export async function textRows(traceId, sql, signal) {
  const { rows, isCut, error } = await runQuery(traceId, sql, signal);
  if (error) throw new Error(error.message);
  if (isCut) throw new Error('This is too large to show. Read it with SQL.');
  return rows.map((row) => row.map(cellText));
}

/** @param {string} text */
export function sqlString(text) {
  return `'${text.replaceAll("'", "''")}'`;
}
