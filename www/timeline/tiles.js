// Fetches tiles. A tile is what one track shows in one window, arranged for drawing.
import { withChanges } from '../lib/address.js';
import { clamp } from '../lib/numbers.js';
import { exactPattern } from '../lib/patterns.js';
import { fetchMemory, memorySteps } from '../server/analysis.js';
import { getJson } from '../server/requests.js';

/** @import { VisibleCounter, VisibleSlice } from '../server/timeline.js' */
/** @import { Track } from './tracks.js' */

// `search` is a URL's query, by which the server tells the boxes that match.
/** @typedef {{start: bigint, end: bigint, nsPerPixel: number, search: string}} Extent */

// `from` and `to` count nanoseconds from the tile's start, so drawing needs no BigInt.
/** @typedef {VisibleSlice & {from: number, to: number}} Box */
/** @typedef {VisibleCounter & {from: number}} Point */

/**
 * @typedef {object} TileContent
 * @property {Map<number, Box[]>} rows by depth, each in time order
 * @property {Point[]} points in time order
 * @property {number} size how many boxes and points it has
 * @property {boolean} isPartial whether the reply was truncated even for this track alone
 */

/** @typedef {Extent & TileContent} Tile */
/** @typedef {{truncated?: boolean, slices?: VisibleSlice[], counters?: VisibleCounter[]}} Reply */

const MIN_REQUEST_WIDTH = 16;
const MAX_REQUEST_WIDTH = 16384;

/**
 * A key that is equal for tracks that one request can fetch. Each memory curve needs its own
 * request.
 * @param {Track} track
 */
export function batchOf({ route, key }) {
  return route === 'memory' ? key : route;
}

/**
 * @param {string} traceId
 * @param {Track[]} tracks of one batch
 * @param {Extent} extent
 * @param {AbortSignal} signal
 * @returns {Promise<[Track, Tile][]>}
 */
export async function fetchTiles(traceId, tracks, extent, signal) {
  const reply = await fetchReply(traceId, tracks, extent, signal);
  if (!reply.truncated || tracks.length === 1) return arrange(reply, tracks, extent);
  const half = tracks.length >> 1;
  const first = await fetchTiles(traceId, tracks.slice(0, half), extent, signal);
  return first.concat(await fetchTiles(traceId, tracks.slice(half), extent, signal));
}

/**
 * @param {string} traceId
 * @param {Track[]} tracks
 * @param {Extent} extent
 * @param {AbortSignal} signal
 * @returns {Promise<Reply>}
 */
async function fetchReply(traceId, tracks, { start, end, nsPerPixel, search }, signal) {
  const pixels = Math.ceil(Number(end - start) / nsPerPixel);
  const width = clamp(pixels, MIN_REQUEST_WIDTH, MAX_REQUEST_WIDTH);
  const query = { start: String(start), end: String(end), width: String(width) };
  const [{ route }] = tracks;
  const ids = tracks.map(({ id }) => id).join(',');
  if (route === 'memory') {
    const curve = await fetchMemory(
      traceId,
      { ...query, heap: ids ? exactPattern(ids) : null },
      signal,
    );
    return { counters: memorySteps(curve) };
  }
  const owner = route === 'samples' ? 'thread' : 'track';
  return getJson(
    `traces/${traceId}/${route}`,
    withChanges({ ...query, [owner]: ids }, new URLSearchParams(search)),
    signal,
  );
}

/**
 * @param {Reply} reply
 * @param {Track[]} tracks
 * @param {Extent} extent
 * @returns {[Track, Tile][]}
 */
function arrange({ truncated = false, slices = [], counters = [] }, tracks, extent) {
  /** @type {Tile[]} */
  const tiles = tracks.map(() => ({
    ...extent,
    rows: new Map(),
    points: [],
    size: 0,
    isPartial: truncated,
  }));
  const byId = new Map(tracks.map(({ id }, index) => [Number(id), tiles[index]]));
  /** @param {number | undefined} id which a memory curve lacks */
  const tileOf = (id) => (id !== undefined && byId.get(id)) || tiles[0];
  for (const slice of slices) {
    const tile = tileOf(slice.track_id ?? slice.thread_id);
    const offset = BigInt(slice.ts) - extent.start;
    const row = tile.rows.get(slice.depth) ?? [];
    const to = Number(offset + BigInt(slice.dur));
    row.push(Object.assign(slice, { from: Number(offset), to }));
    tile.rows.set(slice.depth, row);
    tile.size++;
  }
  for (const counter of counters) {
    const tile = tileOf(counter.track_id);
    tile.points.push(Object.assign(counter, { from: Number(BigInt(counter.ts) - extent.start) }));
    tile.size++;
  }
  return tracks.map((track, index) => [track, tiles[index]]);
}
