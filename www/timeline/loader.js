// Decides which tiles to fetch, which to keep, and when a request has become stale.
import { messageOf } from '../lib/format.js';
import { fetchTiles } from './tiles.js';

/** @import { Track } from '../server/client.js' */
/** @import { Extent, Tile } from './tiles.js' */
/** @import { Viewport } from './viewport.js' */

// How far a request reaches past each edge of the screen, so that a small pan shows no gap.
const OVERSCAN = 0.2;
// A tile is replaced when the zoom has changed by this factor.
const ZOOM_TOLERANCE = 1.1;
// Short of this factor a request is left to finish, or a steady zoom would never get a reply.
const STALE_ZOOM = 4;
// Past either bound, the tracks that are off screen are dropped.
const MOST_ENTRIES = 200_000;
const MOST_TRACKS = 1000;

const INT64_MAX = 2n ** 63n - 1n;

export class Loader {
  /** @type {string | null} Why loading stopped. */
  error = null;
  /** @type {Map<number, {latest: Tile, widest: Tile}>} */
  #cache = new Map();
  /** @type {{extent: Extent, tracks: Track[], abort: AbortController} | null} */
  #pending = null;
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
    closed.addEventListener('abort', () => this.#pending?.abort.abort());
  }

  get isBusy() {
    return this.#pending !== null;
  }

  /**
   * The widest tile stands in beside the latest, while a zoom out or a pan waits for its reply.
   * @param {Track} track
   */
  tilesOf(track) {
    return this.#cache.get(track.id);
  }

  /**
   * Starts to load what is missing from the screen.
   * @param {Track[]} tracks
   * @param {Viewport} viewport
   */
  want(tracks, viewport) {
    this.#onScreen = tracks;
    const needed = extentOf(viewport, 0);
    const missing = tracks.filter((track) => !serves(this.tilesOf(track)?.latest, needed));
    if (this.#pending) {
      const { extent, tracks: coming, abort } = this.#pending;
      const overlaps = extent.start < needed.end && needed.start < extent.end;
      const isUseful = overlaps && zoomBetween(extent, needed) < STALE_ZOOM;
      if (isUseful && coming.some((track) => missing.includes(track))) return;
      abort.abort();
      this.#pending = null;
    }
    if (missing.length && !this.error) this.#load(missing, extentOf(viewport, OVERSCAN));
  }

  /**
   * @param {Track[]} tracks
   * @param {Extent} extent
   */
  async #load(tracks, extent) {
    const abort = new AbortController();
    this.#pending = { extent, tracks, abort };
    try {
      const tiles = await fetchTiles(this.#traceId, tracks, extent, abort.signal);
      abort.signal.throwIfAborted();
      for (const [id, tile] of tiles) {
        const old = this.#cache.get(id)?.widest;
        const isWider = old && old.end - old.start > tile.end - tile.start;
        this.#cache.set(id, { latest: tile, widest: isWider ? old : tile });
      }
      this.#evict();
    } catch (error) {
      if (abort.signal.aborted) return;
      this.error = messageOf(error);
    }
    this.#pending = null;
    this.#onChange();
  }

  #evict() {
    let entries = 0;
    for (const { latest, widest } of this.#cache.values()) entries += latest.size + widest.size;
    if (entries <= MOST_ENTRIES && this.#cache.size <= MOST_TRACKS) return;
    const kept = new Set(this.#onScreen.map((track) => track.id));
    for (const id of this.#cache.keys()) if (!kept.has(id)) this.#cache.delete(id);
  }
}

/**
 * The part of the trace that is on screen. It is never empty.
 * @param {Viewport} viewport
 * @param {number} overscan
 * @returns {Extent}
 */
function extentOf({ start, end, first, last, span, pixelsPerNs }, overscan) {
  const extra = BigInt(Math.ceil(span * overscan));
  const limit = last < INT64_MAX ? last + 1n : last;
  const from = clamp(start - extra, first, limit - 1n);
  return { start: from, end: clamp(end + extra, from + 1n, limit), nsPerPixel: 1 / pixelsPerNs };
}

/**
 * @param {bigint} value
 * @param {bigint} lowest
 * @param {bigint} highest
 */
function clamp(value, lowest, highest) {
  return value > highest ? highest : value < lowest ? lowest : value;
}

/**
 * @param {Extent | undefined} tile
 * @param {Extent} needed
 */
function serves(tile, needed) {
  if (!tile || tile.start > needed.start || tile.end < needed.end) return false;
  return zoomBetween(tile, needed) < ZOOM_TOLERANCE;
}

/**
 * @param {Extent} a
 * @param {Extent} b
 */
function zoomBetween(a, b) {
  return Math.max(a.nsPerPixel / b.nsPerPixel, b.nsPerPixel / a.nsPerPixel);
}
