// What one frame of the timeline shows, and the geometry that painting and picking share.
import { LANE_PADDING, ROW_HEIGHT, RULER_HEIGHT } from './layout.js';

/** @import { Lane } from './layout.js' */

/**
 * @typedef {object} Scene
 * @property {import('./viewport.js').Viewport} viewport
 * @property {import('./loader.js').Loader} loader
 * @property {Lane[]} lanes those on screen
 * @property {number} scroll how much of the layout lies above the screen
 * @property {number} gutter the width of the track names, left of the time axis
 * @property {number} width
 * @property {number} height
 * @property {import('../server/slice.js').SlicePlace | null} selection
 */

/**
 * @param {Scene} scene
 * @param {Lane} lane
 */
export function laneTop(scene, lane) {
  return RULER_HEIGHT + lane.top - scene.scroll;
}

/**
 * @param {Scene} scene
 * @param {Lane} lane
 * @param {number} depth
 */
export function rowTop(scene, lane, depth) {
  return laneTop(scene, lane) + LANE_PADDING + depth * ROW_HEIGHT;
}

/**
 * The row at height `y`, which the lane need not have.
 * @param {Scene} scene
 * @param {Lane} lane
 * @param {number} y
 */
export function depthAt(scene, lane, y) {
  return Math.floor((y - rowTop(scene, lane, 0)) / ROW_HEIGHT);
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
