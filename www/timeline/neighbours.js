// Asks the server for the item after or before another in its row, however far away or narrow it is.
import { findNextSlice } from '../server/slice.js';
import { fetchSampledFrames } from '../server/timeline.js';
import { addressOfBox, addressOfSlice } from './items.js';

/** @import { ItemAddress, TimelineItem } from './items.js' */
/** @import { Timeline } from './timeline.js' */

// A search among samples starts with this much time, and widens by this factor.
const FIRST_REACH_NS = 1_000_000_000n;
const REACH_GROWTH = 16n;

/**
 * @param {string} traceId
 * @param {Timeline} timeline
 * @param {TimelineItem} item
 * @param {1 | -1} direction
 * @param {AbortSignal} signal
 * @returns {Promise<ItemAddress | undefined>}
 */
export async function findNeighbour(traceId, { list, viewport }, item, direction, signal) {
  const { id, depth, ts, dur } = item;
  const owner = Number(list.tracks.get(item.track)?.id);
  if (id !== undefined) {
    const next = await findNextSlice(traceId, { id, trackId: owner, depth }, direction, signal);
    return next && addressOfSlice(next);
  }
  /** @type {(start: bigint, end: bigint) => ReturnType<typeof fetchSampledFrames>} */
  const row = async (start, end) => {
    const frames = await fetchSampledFrames(traceId, owner, { start, end }, signal);
    return frames.filter((frame) => frame.depth === depth && BigInt(frame.ts) !== ts);
  };
  const { first, last } = viewport;
  for (let reach = FIRST_REACH_NS; ; reach *= REACH_GROWTH) {
    const [start, end] = direction > 0 ? [ts + dur, ts + dur + reach] : [ts - reach, ts];
    const frames = await row(start < first ? first : start, end > last ? last + 1n : end);
    const run = frames.at(direction > 0 ? 0 : -1);
    if (run) {
      // It may be a run of several frames, of which the one at the near edge is wanted.
      const edge = BigInt(run.ts) + (direction > 0 ? 0n : BigInt(run.dur) - 1n);
      return addressOfBox(run.count > 1 ? (await row(edge, edge + 1n))[0] : run);
    }
    if (direction > 0 ? end > last : start <= first) return undefined;
  }
}
