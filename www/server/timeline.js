// The routes that the timeline reads.
import { getJson } from './requests.js';

/**
 * @typedef {object} Owner The thread, process and source of a track or a sampled thread.
 * @property {string | null} name
 * @property {number} max_depth
 * @property {number | null} thread_id
 * @property {number | null} process_id
 * @property {number | null} source_id
 * @property {string | null} tid
 * @property {string | null} pid
 * @property {string | null} process_name
 * @property {string | null} process_labels
 * @property {string | null} source_name
 * @property {string | null} source_label
 * @property {number | null} position among the matches; null if it is not one
 * @property {number} group_start
 * @property {number} group_end
 */

/**
 * @typedef {object} TrackColumns
 * @property {number} id
 * @property {'thread' | 'async' | 'counter' | 'process' | 'global'} kind
 * @property {number | null} overflow_of
 * @property {number} event_count
 */

/**
 * @typedef {object} TrackPage
 * @property {(Owner & TrackColumns)[]} tracks
 * @property {Owner[]} sampled_threads
 * @property {number} total
 * @property {number} matched
 * @property {string} work_start
 * @property {string} work_end
 */

/**
 * @typedef {object} VisibleSlice A slice or a frame that samples share, or a run of narrow ones.
 * @property {string} ts
 * @property {string} dur
 * @property {number} depth
 * @property {string | null} name
 * @property {number} count
 * @property {boolean} [matches] the request's search
 * @property {number} [id] only slices have `id`, `track_id` and `unfinished`
 * @property {number} [track_id]
 * @property {boolean} [unfinished]
 * @property {number} [thread_id] only sampled frames have `thread_id` and `stack_id`
 * @property {number} [stack_id]
 * @property {string} [longest_ts] of a run of sampled frames
 * @property {string} [longest_dur]
 */

/**
 * @typedef {object} VisibleCounter A counter's values in one pixel. Non-finite values are null.
 * @property {number} [track_id]
 * @property {string} ts
 * @property {number} [count]
 * @property {number | null} min
 * @property {number | null} max
 * @property {number | null} value
 */

/**
 * @param {string} traceId
 * @param {import('./client.js').Query} query
 * @param {AbortSignal} signal
 * @returns {Promise<TrackPage>}
 */
export function listTracks(traceId, query, signal) {
  return getJson(`traces/${traceId}/tracks`, query, signal);
}

/**
 * The frame of a stack that a thread's samples share at a time, with its whole extent.
 * @param {string} traceId
 * @param {{threadId: number, stackId: number, ts: bigint}} at
 * @param {AbortSignal} signal
 * @returns {Promise<VisibleSlice>}
 */
export async function findSampledFrame(traceId, { threadId, stackId, ts }, signal) {
  const frames = await fetchSampledFrames(traceId, threadId, { start: ts, end: ts + 1n }, signal);
  const frame = frames.find(({ stack_id: id }) => id === stackId);
  if (!frame) throw new Error(`Stack ${stackId} was not sampled at ${ts} ns.`);
  return frame;
}

/**
 * A thread's flame chart, as if the window were one pixel wide.
 * @param {string} traceId
 * @param {number} threadId
 * @param {import('../lib/address.js').Interval} window
 * @param {AbortSignal} signal
 * @returns {Promise<VisibleSlice[]>}
 */
export async function fetchSampledFrames(traceId, threadId, { start, end }, signal) {
  const query = { thread: String(threadId), start: String(start), end: String(end), width: '1' };
  return (await getJson(`traces/${traceId}/samples`, query, signal)).slices;
}

/**
 * @param {string} traceId
 * @param {number} width
 * @param {AbortSignal} signal
 * @returns {Promise<number[]>}
 */
export async function fetchOverview(traceId, width, signal) {
  return (await getJson(`traces/${traceId}/overview`, { width: String(width) }, signal)).counts;
}
