// Finds what lies under the pointer, among the loaded tiles.
import { RULER_HEIGHT } from '../canvas/ruler.js';
import { firstWhere } from '../lib/search.js';
import { TITLE_HEIGHT } from './layout.js';
import { INSTANT_RADIUS } from './paint-slices.js';
import { depthAt, projection } from './scene.js';

/** @import { Lane } from './layout.js' */
/** @import { Scene } from './scene.js' */
/** @import { Box, Point } from './tiles.js' */

/**
 * @typedef {object} Hit
 * @property {Lane} lane
 * @property {boolean} [isTitle]
 * @property {boolean} [isPin]
 * @property {boolean} [isCut] the line that stands for the rows that a pinned lane leaves out
 * @property {Box} [box]
 * @property {Point} [point]
 */

export const PIN_WIDTH = 24;

/**
 * The y of a lane's title. The title of a tall track stays visible while its rows scroll by.
 * @param {Scene} scene
 * @param {Lane} lane
 */
export function titleMiddle(scene, lane) {
  const top = scene.pinned.includes(lane) ? lane.top : Math.max(lane.top, scene.lanesTop);
  return Math.min(top, lane.top + lane.height - TITLE_HEIGHT) + TITLE_HEIGHT / 2;
}

/**
 * @param {Scene} scene
 * @param {import('../canvas/surface.js').CanvasPoint} at
 * @returns {Hit | null}
 */
export function pick(scene, { x, y }) {
  const lanes = y < scene.lanesTop ? scene.pinned : scene.lanes;
  const lane = lanes.find(({ top, height }) => y < top + height);
  if (!lane || y < RULER_HEIGHT) return null;
  if (!lane.track) return { lane, isTitle: true };
  if (lane.cutRows && depthAt(lane, y) >= lane.rows) return { lane, isCut: true };
  if (x < scene.gutter) {
    const isBesideTitle = Math.abs(y - titleMiddle(scene, lane)) < TITLE_HEIGHT / 2;
    return { lane, isTitle: true, isPin: isBesideTitle && x > scene.gutter - PIN_WIDTH };
  }
  const tile = scene.loader.tilesOf(lane.track)?.latest;
  if (!tile) return { lane };
  const xOf = projection(scene, tile);
  if (!lane.rows) {
    return { lane, point: tile.points[firstWhere(tile.points, ({ from }) => xOf(from) > x) - 1] };
  }

  const depth = depthAt(lane, y);
  const row = (depth < lane.rows && tile.rows.get(depth)) || [];
  const near = row.slice(
    firstWhere(row, (box) => xOf(box.to) >= x - INSTANT_RADIUS),
    firstWhere(row, (box) => xOf(box.from) > x + INSTANT_RADIUS),
  );
  // Instants are drawn on top, so they win over a slice beside them.
  const instants = near.filter((box) => box.dur === '0');
  /** @param {Box} box */
  const distance = (box) => Math.max(xOf(box.from) - x, x - xOf(box.to), 0);
  const [box] = (instants.length ? instants : near).sort((a, b) => distance(a) - distance(b));
  return { lane, box };
}

/**
 * The first box on screen, in the top row of a track.
 * @param {Scene} scene
 */
export function firstOnScreen(scene) {
  for (const { track } of [...scene.pinned, ...scene.lanes]) {
    const tile = track && scene.loader.tilesOf(track)?.latest;
    if (!tile) continue;
    const xOf = projection(scene, tile);
    const box = tile.rows.get(0)?.find(({ to }) => xOf(to) >= scene.gutter);
    if (box && xOf(box.from) < scene.width) return box;
  }
  return undefined;
}
