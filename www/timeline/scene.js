// What one frame of the timeline shows, and the geometry that painting and picking share.
import { LANE_PADDING, ROW_HEIGHT } from './layout.js';

/** @import { Lane } from './layout.js' */
/** @import { TimelineItem } from './items.js' */

/**
 * @typedef {object} Highlights
 * @property {TimelineItem | null} selection
 * @property {{from: TimelineItem, to: TimelineItem}[]} flows
 * @property {import('../lib/address.js').Interval | null} range
 * @property {string} search as a URL's query; boxes that do not match it are dimmed
 */

/**
 * @typedef {object} Arrangement The lanes on screen. Their `top` is in canvas coordinates.
 * @property {Lane[]} pinned
 * @property {Lane[]} lanes the others that are on screen
 * @property {number} lanesTop where the ruler and the pinned lanes end
 * @property {number} shift what to add to a y in the layout to get a y on the canvas
 * @property {import('./layout.js').Layout} layout
 * @property {import('./loader.js').Loader} loader
 */

/** @typedef {import('../canvas/ruler.js').Axis & Arrangement & Highlights} Scene */

/**
 * @param {Lane} lane
 * @param {number} depth
 */
export function rowTop(lane, depth) {
  return lane.top + LANE_PADDING + depth * ROW_HEIGHT;
}

/**
 * The row at height `y`. The result may be outside the lane's rows.
 * @param {Lane} lane
 * @param {number} y
 */
export function depthAt(lane, y) {
  return Math.floor((y - rowTop(lane, 0)) / ROW_HEIGHT);
}

/**
 * @param {Scene} scene
 * @param {bigint} ts
 */
export function screenX(scene, ts) {
  return scene.gutter + scene.viewport.xOf(ts);
}

/**
 * Returns a function that maps a time offset within a tile to an x on the canvas.
 * @param {Scene} scene
 * @param {import('./tiles.js').Tile} tile
 * @returns {(offset: number) => number}
 */
export function projection(scene, tile) {
  const origin = screenX(scene, tile.start);
  const { pixelsPerNs } = scene.viewport;
  return (offset) => origin + offset * pixelsPerNs;
}
