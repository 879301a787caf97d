// The routes that work on each of several traces, which selectors choose.
import { withChanges } from '../lib/address.js';
import { parseKeepingDigits } from '../lib/exact-json.js';
import { ALL_COLUMNS } from './analysis.js';
import { getJson, request } from './requests.js';

/** @import { Summary, TopRow } from './analysis.js' */
/** @import { Cell } from './query.js' */

/**
 * @typedef {object} ChosenTrace
 * @property {string} id
 * @property {string} name
 * @property {string} recorded
 * @property {string[]} tags
 * @property {{code: string, message: string} | null} error
 * @property {boolean} [isElsewhere] it is in ClickHouse, but not on this server
 */

/** The columns `trace_id`, `trace_name` and `recorded`, which start every row. */
const TRACE_COLUMNS = 3;

/**
 * Each chosen trace, oldest first, with its rows of `top`, and its summary unless it failed.
 * @param {URLSearchParams} query the selectors, and the options of `top`
 * @param {AbortSignal} signal
 * @returns {Promise<(ChosenTrace & Summary & {rows: TopRow[]})[]>}
 */
export async function fetchEachTop(query, signal) {
  const reply = await getJson('top', withChanges({ each: '1', ...ALL_COLUMNS }, query), signal);
  /** @type {string[]} */
  const names = reply.columns.slice(TRACE_COLUMNS);
  return withRows(reply, (cells) => Object.fromEntries(names.map((name, i) => [name, cells[i]])));
}

/**
 * Each chosen trace, oldest first, with the number of its rows from `sql`, and one of them.
 * The server drops the other rows, which may be many.
 * @param {URLSearchParams} selectors
 * @param {string} sql
 * @param {AbortSignal} signal
 * @returns {Promise<(ChosenTrace & {rowCount: number, cells: Cell[]})[]>}
 */
export async function queryEachForRow(selectors, sql, signal) {
  const then = 'SELECT *, count(*) FROM results GROUP BY trace_id';
  const query = withChanges({ then }, selectors);
  const response = await request('query', { method: 'POST', body: sql, query, signal });
  const reply = parseKeepingDigits(await response.text());
  return withRows(reply, (cells) => cells).map(({ rows: [row = []], ...trace }) => ({
    ...trace,
    rowCount: Number(row.at(-1)?.digits ?? 0),
    cells: row.slice(0, -1),
  }));
}

/**
 * @param {{traces: any[], rows: any[][], error?: {message: string}}} reply
 * @param {(cells: any[]) => unknown} convert
 */
function withRows({ traces, rows, error }, convert) {
  if (error) throw new Error(error.message);
  const byId = new Map(traces.map((trace) => [trace.id, { ...trace, rows: [] }]));
  for (const row of rows) byId.get(row[0]).rows.push(convert(row.slice(TRACE_COLUMNS)));
  return [...byId.values()];
}
