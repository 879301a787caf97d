// Decides which tiles to fetch, which to keep, and when a request has become stale.
import { messageOf } from '../lib/format.js';
import { clamp } from '../lib/numbers.js';
import { batchOf, fetchTiles } from './tiles.js';

/** @import { Track } from './tracks.js' */
/** @import { Extent, Tile } from './tiles.js' */
/** @import { Viewport } from '../canvas/viewport.js' */

// How far a request reaches past each edge of the screen, so that a small pan shows no gap.
const OVERSCAN = 0.2;
// A tile is replaced when the zoom has changed by this factor.
const ZOOM_TOLERANCE = 1.1;
// A pending request is cancelled only once the zoom has changed by this factor. Otherwise a
// continuous zoom would never get a reply.
const STALE_ZOOM = 4;
// When the cache exceeds either limit, the tracks that are off screen are evicted.
const MAX_ENTRIES = 200_000;
const MAX_TRACKS = 1000;

const INT64_MAX = 2n ** 63n - 1n;

export class Loader {
  /** @type {string | null} Why loading stopped. */
  error = null;
  /** @type {Map<string, {latest: Tile, widest: Tile}>} */
  #cache = new Map();
  /** @type {Map<string, {extent: Extent, tracks: Track[], abort: AbortController}>} By batch. */
  #pending = new Map();
  /** @type {Track[]} */
  #onScreen = [];
  #traceId;
  #onChange;

  /**
   * @param {string} traceId
   * @param {AbortSignal} closed
   * @param {() => void} onChange
   */
  constructor(traceId, closed, onChange) {
    this.#traceId = traceId;
    this.#onChange = onChange;
    closed.addEventListener('abort', () => this.#pending.forEach(({ abort }) => abort.abort()));
  }

  get isBusy() {
    return this.#pending.size > 0;
  }

  /**
   * A track's latest and widest tiles. The widest is drawn around the latest while a zoom out or a
   * pan waits for its reply.
   * @param {Track} track
   */
  tilesOf(track) {
    return this.#cache.get(track.key);
  }

  /**
   * Starts to load what is missing from the screen.
   * @param {Track[]} tracks
   * @param {Viewport} viewport
   * @param {string} search
   */
  want(tracks, viewport, search) {
    this.#onScreen = tracks;
    const needed = extentOf(viewport, 0, search);
    const missing = tracks.filter((track) => !serves(this.tilesOf(track)?.latest, needed));
    for (const [batch, { extent, tracks: coming, abort }] of this.#pending) {
      const overlaps = extent.start < needed.end && needed.start < extent.end;
      const isUseful =
        overlaps && extent.search === search && zoomBetween(extent, needed) < STALE_ZOOM;
      if (isUseful && coming.some((track) => missing.includes(track))) continue;
      abort.abort();
      this.#pending.delete(batch);
    }
    for (const batch of new Set(missing.map(batchOf))) {
      if (this.error || this.#pending.has(batch)) continue;
      const members = missing.filter((track) => batchOf(track) === batch);
      this.#load(batch, members, extentOf(viewport, OVERSCAN, search));
    }
  }

  /**
   * @param {string} batch
   * @param {Track[]} tracks
   * @param {Extent} extent
   */
  async #load(batch, tracks, extent) {
    const abort = new AbortController();
    this.#pending.set(batch, { extent, tracks, abort });
    try {
      const tiles = await fetchTiles(this.#traceId, tracks, extent, abort.signal);
      abort.signal.throwIfAborted();
      for (const [{ key }, tile] of tiles) {
        const old = this.#cache.get(key)?.widest;
        const isWider = old?.search === tile.search && old.end - old.start > tile.end - tile.start;
        this.#cache.set(key, { latest: tile, widest: isWider ? old : tile });
      }
      this.#evict();
    } catch (error) {
      if (abort.signal.aborted) return;
      this.error = messageOf(error);
    }
    this.#pending.delete(batch);
    this.#onChange();
  }

  #evict() {
    let entries = 0;
    for (const { latest, widest } of this.#cache.values()) entries += latest.size + widest.size;
    if (entries <= MAX_ENTRIES && this.#cache.size <= MAX_TRACKS) return;
    const kept = new Set(this.#onScreen.map((track) => track.key));
    for (const key of this.#cache.keys()) if (!kept.has(key)) this.#cache.delete(key);
  }
}

/**
 * The part of the trace that is on screen. It is never empty.
 * @param {Viewport} viewport
 * @param {number} overscan
 * @param {string} search
 * @returns {Extent}
 */
function extentOf({ start, end, first, last, span, pixelsPerNs }, overscan, search) {
  const extra = BigInt(Math.ceil(span * overscan));
  const limit = last < INT64_MAX ? last + 1n : last;
  const from = clamp(start - extra, first, limit - 1n);
  return {
    start: from,
    end: clamp(end + extra, from + 1n, limit),
    nsPerPixel: 1 / pixelsPerNs,
    search,
  };
}

/**
 * @param {Extent | undefined} tile
 * @param {Extent} needed
 */
function serves(tile, needed) {
  if (!tile || tile.start > needed.start || tile.end < needed.end) return false;
  return tile.search === needed.search && zoomBetween(tile, needed) < ZOOM_TOLERANCE;
}

/**
 * @param {Extent} a
 * @param {Extent} b
 */
function zoomBetween(a, b) {
  return Math.max(a.nsPerPixel / b.nsPerPixel, b.nsPerPixel / a.nsPerPixel);
}
