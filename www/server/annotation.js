// The route for a function's source text and its costs by line.
import { withChanges } from '../lib/address.js';
import { getJson } from './requests.js';

/**
 * @typedef {object} AnnotatedFunction
 * @property {string} name
 * @property {string | null} file
 * @property {number} self
 * @property {number} total
 * @property {'recorded' | 'estimated' | 'unknown'} lines what its figures by line are
 * @property {string | null} hottest_file
 * @property {number | null} hottest_line
 * @property {string | null} note
 */

/**
 * @typedef {object} SourceFile
 * @property {string} file as recorded
 * @property {string | null} path of the file that the text is from
 * @property {string | null} note
 * @property {string[]} text its lines; none if it was not found
 */

/**
 * @typedef {object} AnnotatedLine
 * @property {string | null} file
 * @property {number | null} line
 * @property {number} self
 * @property {number} total
 * @property {string | null} text
 */

/** @typedef {import('./analysis.js').Summary & {functions: AnnotatedFunction[], files: SourceFile[]}} About */
/** @typedef {About & {rows: AnnotatedLine[]}} Annotation */

/**
 * Fetches the costliest function that the query's `search` matches.
 * @param {string} traceId
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 * @returns {Promise<Annotation>}
 */
export async function fetchAnnotation(traceId, query, signal) {
  const parameters = withChanges({ whole_files: '1', limit: '1', sort: 'total' }, query);
  /** @type {About & {columns: string[], rows: unknown[][]}} */
  const reply = await getJson(`traces/${traceId}/annotate`, parameters, signal);
  const rows = reply.rows.map(
    (cells) =>
      /** @type {AnnotatedLine} */ (
        Object.fromEntries(reply.columns.map((name, i) => [name, cells[i]]))
      ),
  );
  return { ...reply, rows };
}
