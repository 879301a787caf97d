// The route that searches the timeline.
import { getJson } from './requests.js';

/** @typedef {import('./timeline.js').VisibleSlice & {category: string | null}} Match */
/** @typedef {{min_dur: string, max_dur: string, count: number}} DurationBin */

/**
 * @typedef {object} SearchReply Only `count` and `slice` are always there.
 * @property {number} count
 * @property {Match | null} slice
 * @property {number} position of `slice` among the matches, from 0
 * @property {number} longer how many matches are longer than `slice`
 * @property {string} min_dur
 * @property {string} max_dur
 * @property {string} total_dur
 * @property {Match[]} matches
 * @property {DurationBin[]} histogram
 */

/**
 * @param {string} traceId
 * @param {import('../lib/address.js').Changes} query
 * @param {AbortSignal} signal
 * @returns {Promise<SearchReply>}
 */
export function searchTimeline(traceId, query, signal) {
  return getJson(`traces/${traceId}/search`, query, signal);
}
