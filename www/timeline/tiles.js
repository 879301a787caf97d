// Fetches tiles. A tile is what one track shows in one window, arranged for drawing.
import { getJson } from '../server/client.js';

/** @import { Track, VisibleCounter, VisibleSlice } from '../server/client.js' */

/** @typedef {{start: bigint, end: bigint, nsPerPixel: number}} Extent */

// `from` and `to` count nanoseconds from the tile's start, so drawing needs no BigInt.
/** @typedef {VisibleSlice & {from: number, to: number}} Box */
/** @typedef {VisibleCounter & {from: number}} Point */

/**
 * @typedef {object} TileContent
 * @property {Map<number, Box[]>} rows by depth, each in time order
 * @property {Point[]} points in time order
 * @property {number} size how many boxes and points it has
 * @property {boolean} isPartial whether the track alone was too much for one reply
 */

/** @typedef {Extent & TileContent} Tile */

const WIDEST_REQUEST = 16384;

/**
 * @param {string} traceId
 * @param {Track[]} tracks
 * @param {Extent} extent
 * @param {AbortSignal} signal
 * @returns {Promise<[trackId: number, Tile][]>}
 */
export async function fetchTiles(traceId, tracks, extent, signal) {
  const counters = tracks.filter((track) => track.kind === 'counter');
  const others = tracks.filter((track) => track.kind !== 'counter');
  const parts = await Promise.all([fetchKind('slices', others), fetchKind('counters', counters)]);
  return parts.flat();

  /**
   * @param {'slices' | 'counters'} route
   * @param {Track[]} some
   * @returns {Promise<[number, Tile][]>}
   */
  async function fetchKind(route, some) {
    if (!some.length) return [];
    const pixels = Math.ceil(Number(extent.end - extent.start) / extent.nsPerPixel);
    const parameters = {
      track: some.map((track) => track.id).join(','),
      start: String(extent.start),
      end: String(extent.end),
      width: String(Math.min(Math.max(pixels, 1), WIDEST_REQUEST)),
    };
    const reply = await getJson(`/${traceId}/${route}`, parameters, signal);
    if (!reply.truncated || some.length === 1) return arrange(reply, some, extent);
    const half = some.length >> 1;
    const first = await fetchKind(route, some.slice(0, half));
    return first.concat(await fetchKind(route, some.slice(half)));
  }
}

/**
 * @param {{truncated: boolean, slices?: VisibleSlice[], counters?: VisibleCounter[]}} reply
 * @param {Track[]} tracks
 * @param {Extent} extent
 */
function arrange({ truncated, slices = [], counters = [] }, tracks, extent) {
  /** @type {Map<number, Tile>} */
  const tiles = new Map();
  for (const { id } of tracks) {
    tiles.set(id, { ...extent, rows: new Map(), points: [], size: 0, isPartial: truncated });
  }
  for (const slice of slices) {
    const tile = /** @type {Tile} */ (tiles.get(slice.track_id));
    const offset = BigInt(slice.ts) - extent.start;
    const row = tile.rows.get(slice.depth) ?? [];
    const to = Number(offset + BigInt(slice.dur));
    row.push(Object.assign(slice, { from: Number(offset), to }));
    tile.rows.set(slice.depth, row);
    tile.size++;
  }
  for (const counter of counters) {
    const tile = /** @type {Tile} */ (tiles.get(counter.track_id));
    tile.points.push(Object.assign(counter, { from: Number(BigInt(counter.ts) - extent.start) }));
    tile.size++;
  }
  return [...tiles];
}
