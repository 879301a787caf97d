// Where each process heading and track lies from top to bottom, and which of them are folded.
import { firstWhere } from '../lib/search.js';
import { processTitle, trackTitle } from './titles.js';

/** @import { Track } from '../server/client.js' */

/**
 * @typedef {object} Lane A band across the timeline.
 * @property {Track | null} track null for the heading of a process
 * @property {string} title
 * @property {string | null} foldKey what a click on the title folds, if anything
 * @property {boolean} isFolded
 * @property {number} rows
 * @property {number} top
 * @property {number} height
 */

export const RULER_HEIGHT = 26;
export const ROW_HEIGHT = 18;
export const LANE_PADDING = 3;
export const TITLE_HEIGHT = ROW_HEIGHT + 2 * LANE_PADDING;
const COUNTER_HEIGHT = 46;

/** @param {Track} track */
const processKey = (track) => `process ${track.process_id}`;
/** @param {Track} track */
const trackKey = (track) => `track ${track.overflow_of ?? track.id}`;

export class Layout {
  /** @type {Lane[]} */
  lanes = [];
  height = 0;
  /** @type {Set<string>} */
  #folded = new Set();
  #tracks;

  /** @param {Track[]} tracks in display order */
  constructor(tracks) {
    this.#tracks = tracks;
    this.#arrange();
  }

  /** @param {string} key */
  toggle(key) {
    if (!this.#folded.delete(key)) this.#folded.add(key);
    this.#arrange();
  }

  /**
   * Unfolds whatever hides a track, and gives its lane.
   * @param {number} trackId
   */
  uncover(trackId) {
    const track = this.#tracks.find(({ id }) => id === trackId);
    if (!track) return undefined;
    this.#folded.delete(processKey(track));
    this.#folded.delete(trackKey(track));
    this.#arrange();
    return this.lanes.find((lane) => lane.track === track);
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

  #arrange() {
    this.lanes = [];
    this.height = 0;
    const continued = new Set(this.#tracks.map((track) => track.overflow_of));
    let heading = null;
    for (const track of this.#tracks) {
      if (processKey(track) !== heading) {
        heading = processKey(track);
        this.#add(null, processTitle(track), heading, 0, TITLE_HEIGHT);
      }
      const isFolded = this.#folded.has(trackKey(track));
      if (this.#folded.has(heading) || (isFolded && track.overflow_of !== null)) continue;
      if (track.kind === 'counter') {
        this.#add(track, trackTitle(track), null, 0, COUNTER_HEIGHT);
        continue;
      }
      const canFold = track.overflow_of === null && (track.max_depth || continued.has(track.id));
      const rows = isFolded ? 1 : track.max_depth + 1;
      const height = rows * ROW_HEIGHT + 2 * LANE_PADDING;
      this.#add(track, trackTitle(track), canFold ? trackKey(track) : null, rows, height);
    }
  }

  /**
   * @param {Track | null} track
   * @param {string} title
   * @param {string | null} foldKey
   * @param {number} rows
   * @param {number} height
   */
  #add(track, title, foldKey, rows, height) {
    const isFolded = foldKey !== null && this.#folded.has(foldKey);
    this.lanes.push({ track, title, foldKey, isFolded, rows, top: this.height, height });
    this.height += height;
  }
}
