// The selected slice or run of samples, and how the address names it.
import { parseInteger, readAddress } from '../lib/address.js';
import { samplesKey, trackKey } from './tracks.js';

/** @import { SampledRun } from '../server/samples.js' */

/**
 * @typedef {object} Mark Where something lies on the timeline.
 * @property {string} track its key
 * @property {number} depth
 * @property {bigint} ts
 * @property {bigint} dur
 * @property {number} [id] of a slice
 */

/** @typedef {{slice: string | null, sample: string | null}} MarkAddress */

export const NO_MARK = { slice: null, sample: null };

/**
 * @param {import('../server/slice.js').SlicePlace} place
 * @returns {Mark}
 */
export function markOfSlice({ id, trackId, depth, ts, dur }) {
  return { id, track: trackKey(trackId), depth, ts, dur };
}

/**
 * @param {import('../server/timeline.js').VisibleSlice} box
 * @returns {Mark}
 */
export function markOfBox({ id, track_id: trackId, thread_id: threadId, depth, ts, dur }) {
  const track = trackId === undefined ? samplesKey(threadId) : trackKey(trackId);
  return { id, track, depth, ts: BigInt(ts), dur: BigInt(dur) };
}

/**
 * @param {{id?: number}} slice
 * @returns {MarkAddress}
 */
export function addressOfSlice({ id }) {
  return { ...NO_MARK, slice: String(id) };
}

/**
 * @param {{threadId?: number, stackId?: number, ts: bigint | string, dur: bigint | string}} run
 * @returns {MarkAddress}
 */
export function addressOfSamples({ threadId, stackId, ts, dur }) {
  return { ...NO_MARK, sample: [threadId, stackId, ts, dur].join('.') };
}

/** @param {import('../server/timeline.js').VisibleSlice} box */
export function addressOfBox(box) {
  if (box.id !== undefined) return addressOfSlice(box);
  return addressOfSamples({ ...box, threadId: box.thread_id, stackId: box.stack_id });
}

/** @returns {{sliceId: bigint} | SampledRun | null} */
export function markedInAddress() {
  const address = readAddress();
  const sliceId = parseInteger(address.get('slice'));
  if (sliceId !== null) return { sliceId };
  const numbers = (address.get('sample') ?? '').split('.').flatMap((it) => parseInteger(it) ?? []);
  if (numbers.length !== 4) return null;
  const [threadId, stackId, ts, dur] = numbers;
  return { threadId: Number(threadId), stackId: Number(stackId), ts, dur };
}
