// The routes that add up a metric.
import { withChanges } from '../lib/address.js';
import { getJson } from './requests.js';

/**
 * @typedef {object} Summary
 * @property {string} metric
 * @property {string | null} unit
 * @property {number} total
 * @property {number} removed by the frame filters
 * @property {number} stackless
 * @property {boolean} [estimated] whether a flame graph has stacks estimated from a call graph
 * @property {number} [estimated_total] how much has such stacks, before the frame filters
 * @property {number} [other_categories] the part of the total in calls to other categories
 * @property {string} [unmatched] which value of the selection matches nothing, and what there is
 * @property {number} [base_total] in a comparison
 */

/**
 * @typedef {object} Frame
 * @property {string | null} name
 * @property {string | null} [file]
 * @property {string | null} [module]
 * @property {number | null} [line] where the function starts, unless it is a row of one line
 * @property {string | null} [start_file] of the function. Only rows have this and `start_line`
 * @property {number | null} [start_line]
 * @property {number | null} [start_column]
 */

/**
 * @typedef {object} Figures In a comparison, `self`, `total` and `count` are differences.
 * @property {number | null} self
 * @property {number | null} total
 * @property {number | null} count
 * @property {number | null} [base_self]
 * @property {number | null} [new_self]
 * @property {number | null} [base_total]
 * @property {number | null} [new_total]
 */

/** @typedef {Frame & Figures} TopRow */
/** @typedef {Summary & {rows: TopRow[], row_count: number}} Top */

/**
 * @typedef {object} BoxFigures
 * @property {string} id
 * @property {number} depth
 * @property {number} weight
 * @property {number} self
 * @property {number} total
 * @property {number} [count]
 * @property {number} [folded_weight]
 * @property {number} [base_self]
 * @property {number} [base_total]
 * @property {number} [change]
 * @property {boolean} [matches]
 */

/** @typedef {Frame & BoxFigures} FlameBox */

/**
 * @typedef {object} Matches What a search found.
 * @property {number} [matched]
 * @property {number} [base_matched]
 * @property {string} [match] a zoom that shows one, if there is any
 */

/** @typedef {Summary & Matches & {boxes: FlameBox[], zoomed: number}} Flame */

/**
 * @typedef {object} MemoryPoint All but `allocated` are null if frees are not recorded.
 * @property {string} ts
 * @property {number} allocated
 * @property {number | null} live
 * @property {number | null} min
 * @property {number | null} max
 */

/** @typedef {{peak: {ts: string, live: number} | null, points: MemoryPoint[]}} MemoryCurve */
/** @typedef {{name: string, description: string}} Preset */

/** The options that give rows all the members of a Frame. */
export const ALL_COLUMNS = { wide: '1', definitions: '1' };

/**
 * @param {string} traceId
 * @param {URLSearchParams} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<Top>}
 */
export function fetchTop(traceId, query, signal) {
  return fetchTopFrom(`traces/${traceId}/top`, query, signal);
}

/**
 * @param {string} route
 * @param {URLSearchParams} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<Top>}
 */
export async function fetchTopFrom(route, query, signal) {
  /** @type {Summary & {columns: string[], rows: unknown[][], row_count: number}} */
  const reply = await getJson(route, withChanges(ALL_COLUMNS, query), signal);
  const rows = reply.rows.map(
    (cells) =>
      /** @type {TopRow} */ (Object.fromEntries(reply.columns.map((name, i) => [name, cells[i]]))),
  );
  return { ...reply, rows };
}

/**
 * @param {string} traceId
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 * @returns {Promise<Flame>}
 */
export function fetchFlame(traceId, query, signal) {
  return getJson(`traces/${traceId}/flamegraph`, query, signal);
}

/**
 * @param {string} traceId
 * @param {import('./client.js').Query} query
 * @param {AbortSignal} signal
 * @returns {Promise<MemoryCurve>}
 */
export function fetchMemory(traceId, query, signal) {
  return getJson(`traces/${traceId}/memory`, query, signal);
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Preset[]>}
 */
export async function listPresets(signal) {
  return (await getJson('presets', {}, signal)).presets;
}

/**
 * The curve's values to draw: live bytes, or bytes allocated so far if frees were not recorded.
 * @param {MemoryCurve} curve
 */
export function memorySteps({ points }) {
  return points.map(({ ts, allocated, live, min, max }) => {
    const value = live ?? allocated;
    return { ts, value, min: min ?? value, max: max ?? value };
  });
}
