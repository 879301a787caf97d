// The vertical layout of headings and tracks, and which of them are folded or pinned. Tracks that
// have not been loaded leave a gap, as high as if each had one row.
import { counted } from '../lib/format.js';
import { clamp } from '../lib/numbers.js';
import { firstWhere } from '../lib/search.js';

/** @import { Group, Track } from './tracks.js' */

/**
 * @typedef {object} Lane A horizontal band of the timeline: a track, a group's heading or a gap.
 * @property {Track | null} track null for a heading or a gap
 * @property {number} position that of the track, or of the first one in the group or gap
 * @property {number} [missing] how many tracks a gap stands for
 * @property {string} title
 * @property {string | null} foldKey what a click on the title folds, if anything
 * @property {boolean} isFolded
 * @property {number} rows
 * @property {number} [cutRows] how many more a pinned track has. A further row says so
 * @property {number} top
 * @property {number} height
 */

/**
 * @typedef {object} Place A height in the layout that keeps its meaning as more tracks load.
 * @property {number} position
 * @property {number} offset in pixels, from where that position begins
 */

// Among the folded keys, it folds every group except those that are named.
export const ALL_GROUPS = 'all';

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
  /** @type {Map<string, number>} By a track's key, the rows of the tracks that continue it. */
  #overflowRows = new Map();
  #list;

  /** @param {import('./track-list.js').TrackList} list */
  constructor(list) {
    this.#list = list;
    this.tracks = list.tracks;
    this.arrange();
  }

  get isAllFolded() {
    return this.lanes.every(({ track }) => !track) && this.lanes.some((lane) => lane.isFolded);
  }

  /**
   * Unfolds whatever hides a track's row. Returns whether the row was hidden.
   * @param {string} key
   * @param {number} depth
   */
  uncover(key, depth) {
    const track = this.tracks.get(key);
    if (!track || depth < (this.#lanesByKey.get(key)?.rows ?? 0)) return false;
    if (this.folded.has(ALL_GROUPS)) this.folded.add(track.group.key);
    else this.folded.delete(track.group.key);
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
   * The position of the first track between two heights that has not been loaded, if any.
   * @param {number} top
   * @param {number} bottom
   */
  missingBetween(top, bottom) {
    const gap = this.between(top, bottom).find((lane) => lane.missing);
    return gap ? positionInGap(gap, top) : null;
  }

  /** @param {number} position */
  isMissing(position) {
    const lane = this.#laneFrom(position);
    return Boolean(lane?.missing && lane.position <= position);
  }

  /**
   * The place of `top`. It is measured from a loaded track if there is one above `bottom`, since
   * that is what the user looks at.
   * @param {number} top
   * @param {number} bottom
   * @returns {Place}
   */
  placeOf(top, bottom) {
    const lanes = this.between(top, bottom);
    const lane = lanes.find(({ track }) => track) ?? lanes.at(0);
    const position = lane?.missing ? positionInGap(lane, top) : (lane?.position ?? 0);
    return { position, offset: top - this.topOf({ position, offset: 0 }) };
  }

  /** @param {Place} place */
  topOf({ position, offset }) {
    const lane = this.#laneFrom(position);
    if (!lane) return this.height + offset;
    return lane.top + Math.max(position - lane.position, 0) * TITLE_HEIGHT + offset;
  }

  /**
   * The lanes of the pinned tracks. The deepest are cut until all fit, and a last lane counts the
   * tracks that even then do not. The tracks also stay in `lanes`.
   * @param {number} room
   * @returns {Lane[]}
   */
  pinnedLanes(room) {
    const tracks = [...this.pinned].flatMap((key) => this.tracks.get(key) ?? []);
    /** @type {Lane[]} */
    let lanes = [];
    for (let maxRows = Math.max(Math.floor(room / ROW_HEIGHT), 2); maxRows >= 2; maxRows--) {
      let top = 0;
      lanes = tracks.map((track) => {
        const lane = pinnedLane(track, this.#overflowRows.get(track.key) ?? 0, maxRows, top);
        top += lane.height;
        return lane;
      });
      if (top <= room) return lanes;
    }
    const fitting = lanes.filter(({ top, height }) => !top || top + height + TITLE_HEIGHT <= room);
    const next = lanes.at(fitting.length);
    if (!next) return fitting;
    const title = `No room for ${counted(lanes.length - fitting.length, 'more pinned track')}`;
    return [...fitting, { ...next, track: null, title, rows: 0, cutRows: 0, height: TITLE_HEIGHT }];
  }

  /** Call this after a change to `folded` or to the list. */
  arrange() {
    this.lanes = [];
    this.height = 0;
    this.#lanesByKey.clear();
    const listed = [...this.tracks.values()].filter(({ position }) => position !== null);
    listed.sort((a, b) => Number(a.position) - Number(b.position));
    this.#overflowRows.clear();
    for (const { continues: key, rows } of this.tracks.values()) {
      if (key) this.#overflowRows.set(key, (this.#overflowRows.get(key) ?? 0) + rows);
    }
    let next = 0; // the positions before it have been dealt with
    /** @type {(from: number, to: number) => void} */
    const cover = (from, to) => {
      if (from > next) this.#addGap(next, from - next);
      next = Math.max(next, to);
    };
    for (const track of listed) {
      const { key, group, isEmpty } = track;
      const position = Number(track.position);
      const isFolded = this.folded.has(group.key) !== this.folded.has(ALL_GROUPS);
      if (!isEmpty && !this.#lanesByKey.has(group.key)) {
        cover(group.start, isFolded ? group.end : group.start);
        this.#addHeading(group, isFolded);
      }
      cover(position, position + 1);
      if (!isEmpty && !isFolded) this.#addTrack(track, this.#overflowRows.has(key));
    }
    cover(this.#list.matched, this.#list.matched);
  }

  /**
   * The first lane for a position, or else the next one.
   * @param {number} position
   */
  #laneFrom(position) {
    const { lanes } = this;
    return lanes.at(firstWhere(lanes, (lane) => lane.position + (lane.missing ?? 1) > position));
  }

  /**
   * @param {Track} track
   * @param {boolean} isContinued
   */
  #addTrack(track, isContinued) {
    const { key, continues, rows } = track;
    const isFolded = this.folded.has(continues ?? key);
    if (isFolded && continues) return;
    const foldKey = !continues && (rows > 1 || isContinued) ? key : null;
    const lane = trackLane(track, isFolded ? Math.min(rows, 1) : rows, this.height);
    this.#add(key, { ...lane, foldKey, isFolded });
  }

  /**
   * @param {Group} group
   * @param {boolean} isFolded
   */
  #addHeading({ key, title, start }, isFolded) {
    const geometry = { position: start, rows: 0, top: this.height, height: TITLE_HEIGHT };
    this.#add(key, { track: null, title, foldKey: key, isFolded, ...geometry });
  }

  /**
   * @param {number} position
   * @param {number} missing
   */
  #addGap(position, missing) {
    const title = 'Loading tracks…';
    const geometry = { position, rows: 0, top: this.height, height: missing * TITLE_HEIGHT };
    this.#add('gap', { track: null, title, foldKey: null, isFolded: false, missing, ...geometry });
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
  const position = Number(track.position);
  return { track, position, title: track.title, foldKey: null, isFolded: false, rows, top, height };
}

/**
 * @param {Track} track
 * @param {number} overflowRows
 * @param {number} maxRows including the one that counts the cut rows
 * @param {number} top
 * @returns {Lane}
 */
function pinnedLane(track, overflowRows, maxRows, top) {
  const isCut = overflowRows > 0 || track.rows > maxRows;
  const lane = trackLane(track, isCut ? Math.min(track.rows, maxRows - 1) : track.rows, top);
  return {
    ...lane,
    title: [track.group.source, track.title].filter(Boolean).join(' · '),
    cutRows: track.rows + overflowRows - lane.rows,
    height: lane.height + (isCut ? ROW_HEIGHT : 0),
  };
}

/**
 * @param {Lane} gap
 * @param {number} y
 */
function positionInGap({ position, missing = 1, top }, y) {
  return position + clamp(Math.floor((y - top) / TITLE_HEIGHT), 0, missing - 1);
}
