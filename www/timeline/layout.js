// The vertical layout of headings and tracks, and which of them are folded or pinned.
import { firstWhere } from '../lib/search.js';

/** @import { Track } from './tracks.js' */

/**
 * @typedef {object} Lane A horizontal band of the timeline: a track or a group's heading.
 * @property {Track | null} track null for the heading of a group
 * @property {string} title
 * @property {string | null} foldKey what a click on the title folds, if anything
 * @property {boolean} isFolded
 * @property {number} rows
 * @property {number} top
 * @property {number} height
 */

export const ROW_HEIGHT = 18;
export const LANE_PADDING = 3;
export const TITLE_HEIGHT = ROW_HEIGHT + 2 * LANE_PADDING;
const CURVE_HEIGHT = 46;

export class Layout {
  /** @type {Lane[]} */
  lanes = [];
  height = 0;
  /** @type {Set<string>} Keys of groups and tracks. */
  folded = new Set();
  /** @type {Set<string>} */
  pinned = new Set();
  /** @type {Map<string, Lane>} */
  #lanesByKey = new Map();

  /** @param {Track[]} tracks in display order */
  constructor(tracks) {
    this.tracks = new Map(tracks.map((track) => [track.key, track]));
    this.arrange();
  }

  /**
   * Unfolds whatever hides a track's row. Returns whether the row was hidden.
   * @param {string} key
   * @param {number} depth
   */
  uncover(key, depth) {
    const track = this.tracks.get(key);
    if (!track || depth < (this.#lanesByKey.get(key)?.rows ?? 0)) return false;
    this.folded.delete(track.group.key);
    this.folded.delete(track.continues ?? key);
    this.arrange();
    return true;
  }

  /**
   * A track's lane, or the one that it is folded into.
   * @param {string} key
   */
  laneOf(key) {
    const track = this.tracks.get(key);
    const keys = track ? [key, track.continues ?? key, track.group.key] : [];
    return keys.map((key) => this.#lanesByKey.get(key)).find(Boolean);
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  between(top, bottom) {
    const from = firstWhere(this.lanes, (lane) => lane.top + lane.height > top);
    const to = firstWhere(this.lanes, (lane) => lane.top >= bottom);
    return this.lanes.slice(from, to);
  }

  /**
   * The lanes of the pinned tracks, cut to the rows that fit. The tracks also stay in `lanes`.
   * @param {number} room
   * @returns {Lane[]}
   */
  pinnedLanes(room) {
    const tracks = [...this.pinned].flatMap((key) => this.tracks.get(key) ?? []);
    const maxRows = Math.max(Math.floor(room / tracks.length / ROW_HEIGHT), 1);
    let top = 0;
    return tracks.map((track) => {
      const lane = trackLane(track, Math.min(track.rows, maxRows), top);
      top += lane.height;
      return lane;
    });
  }

  /** Call this after a change to `folded`. */
  arrange() {
    this.lanes = [];
    this.height = 0;
    this.#lanesByKey.clear();
    const continued = new Set([...this.tracks.values()].map((track) => track.continues));
    for (const track of this.tracks.values()) {
      const { key, group, continues, rows } = track;
      if (!this.#lanesByKey.has(group.key)) this.#addHeading(group);
      const isFolded = this.folded.has(continues ?? key);
      if (this.folded.has(group.key) || (isFolded && continues)) continue;
      const foldKey = !continues && (rows > 1 || continued.has(key)) ? key : null;
      const lane = trackLane(track, isFolded ? Math.min(rows, 1) : rows, this.height);
      this.#add(key, { ...lane, foldKey, isFolded });
    }
  }

  /** @param {Track['group']} group */
  #addHeading({ key, title }) {
    const geometry = { rows: 0, top: this.height, height: TITLE_HEIGHT };
    this.#add(key, {
      track: null,
      title,
      foldKey: key,
      isFolded: this.folded.has(key),
      ...geometry,
    });
  }

  /**
   * @param {string} key
   * @param {Lane} lane
   */
  #add(key, lane) {
    this.lanes.push(lane);
    this.#lanesByKey.set(key, lane);
    this.height += lane.height;
  }
}

/**
 * @param {Track} track
 * @param {number} rows
 * @param {number} top
 * @returns {Lane}
 */
function trackLane(track, rows, top) {
  const height = rows ? rows * ROW_HEIGHT + 2 * LANE_PADDING : CURVE_HEIGHT;
  return { track, title: track.title, foldKey: null, isFolded: false, rows, top, height };
}
