// Timeline items, which are slices or runs of samples, and how the address names the selected one.
import { parseInteger, readAddress } from '../lib/address.js';
import { samplesKey, trackKey } from './tracks.js';

/** @import { SampledRun } from '../server/samples.js' */

/**
 * @typedef {object} TimelineItem The position of a slice or a run of samples on the timeline.
 * @property {string} track the track's key
 * @property {number} depth
 * @property {bigint} ts
 * @property {bigint} dur
 * @property {number} [id] of a slice
 */

/** @typedef {{slice: string | null, sample: string | null}} ItemAddress */

export const NO_ITEM = { slice: null, sample: null };

/**
 * @param {import('../server/slice.js').SliceRef} ref
 * @returns {TimelineItem}
 */
export function itemOfSlice({ id, trackId, depth, ts, dur }) {
  return { id, track: trackKey(trackId), depth, ts, dur };
}

/**
 * @param {import('../server/timeline.js').VisibleSlice} box
 * @returns {TimelineItem}
 */
export function itemOfBox({ id, track_id: trackId, thread_id: threadId, depth, ts, dur }) {
  const track = trackId === undefined ? samplesKey(threadId) : trackKey(trackId);
  return { id, track, depth, ts: BigInt(ts), dur: BigInt(dur) };
}

/**
 * @param {{id?: number}} slice
 * @returns {ItemAddress}
 */
export function addressOfSlice({ id }) {
  return { ...NO_ITEM, slice: String(id) };
}

/**
 * @param {{threadId?: number, stackId?: number, ts: bigint | string, dur: bigint | string}} run
 * @returns {ItemAddress}
 */
function addressOfSamples({ threadId, stackId, ts, dur }) {
  return { ...NO_ITEM, sample: [threadId, stackId, ts, dur].join('.') };
}

/** @param {import('../server/timeline.js').VisibleSlice} box */
export function addressOfBox(box) {
  if (box.id !== undefined) return addressOfSlice(box);
  const { longest_ts: ts = box.ts, longest_dur: dur = box.dur } = box;
  return addressOfSamples({ threadId: box.thread_id, stackId: box.stack_id, ts, dur });
}

/** @returns {{sliceId: bigint} | SampledRun | null} */
export function selectedInAddress() {
  const address = readAddress();
  const sliceId = parseInteger(address.get('slice'));
  if (sliceId !== null) return { sliceId };
  const numbers = (address.get('sample') ?? '').split('.').flatMap((it) => parseInteger(it) ?? []);
  if (numbers.length !== 4) return null;
  const [threadId, stackId, ts, dur] = numbers;
  return { threadId: Number(threadId), stackId: Number(stackId), ts, dur };
}
