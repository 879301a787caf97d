// What one frame of the timeline shows, and the geometry that painting and picking share.
import { LANE_PADDING, ROW_HEIGHT } from './layout.js';

/** @import { Lane } from './layout.js' */
/** @import { Mark } from './marks.js' */

/**
 * @typedef {object} Highlights
 * @property {Mark | null} selection
 * @property {{from: Mark, to: Mark}[]} flows
 * @property {import('../lib/address.js').Interval | null} range
 * @property {string} search in lower case; what does not contain it is faint
 */

/**
 * @typedef {object} Arrangement The `top` of these lanes is on the canvas.
 * @property {Lane[]} pinned
 * @property {Lane[]} lanes the others that are on screen
 * @property {number} lanesTop where the ruler and the pinned lanes end
 * @property {number} shift from the layout to the canvas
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
 * The row at height `y`, which the lane need not have.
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
 * Gives the function from a tile's offsets to the screen.
 * @param {Scene} scene
 * @param {import('./tiles.js').Tile} tile
 * @returns {(offset: number) => number}
 */
export function projection(scene, tile) {
  const origin = screenX(scene, tile.start);
  const { pixelsPerNs } = scene.viewport;
  return (offset) => origin + offset * pixelsPerNs;
}
