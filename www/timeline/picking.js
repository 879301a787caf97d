// Finds what lies under the pointer, or next to the selection, among the loaded tiles.
import { firstWhere } from '../lib/search.js';
import { RULER_HEIGHT } from './layout.js';
import { INSTANT_RADIUS } from './paint-slices.js';
import { depthAt, laneTop, projection } from './scene.js';

/** @import { SlicePlace } from '../server/slice.js' */
/** @import { Scene } from './scene.js' */
/** @import { Box, Point } from './tiles.js' */

/** @typedef {SlicePlace & {count: number}} Run Its times span all `count` slices. */
/** @typedef {{lane: import('./layout.js').Lane, isTitle?: true, box?: Box, point?: Point}} Hit */

/**
 * @param {Scene} scene
 * @param {number} x
 * @param {number} y
 * @returns {Hit | null}
 */
export function pick(scene, x, y) {
  const lane = scene.lanes.find((lane) => y < laneTop(scene, lane) + lane.height);
  if (!lane || y < RULER_HEIGHT) return null;
  if (!lane.track || x < scene.gutter) return { lane, isTitle: true };
  const tile = scene.loader.tilesOf(lane.track)?.latest;
  if (!tile) return null;
  const xOf = projection(scene, tile);
  if (lane.track.kind === 'counter') {
    return { lane, point: tile.points[firstWhere(tile.points, ({ from }) => xOf(from) > x) - 1] };
  }

  const depth = depthAt(scene, lane, y);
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
 * The box after or before the selection in its row. Without a selection, the first on screen.
 * @param {Scene} scene
 * @param {1 | -1} direction
 * @returns {Box | undefined}
 */
export function neighbour({ lanes, loader, selection }, direction) {
  for (const { track } of lanes) {
    if (!track || (selection && selection.trackId !== track.id)) continue;
    const row = loader.tilesOf(track)?.latest.rows.get(selection?.depth ?? 0);
    if (!row) continue;
    if (!selection) return row[0];
    // Within a track, ids ascend with time.
    if (direction > 0) return row[firstWhere(row, ({ id }) => id > selection.id)];
    return row[firstWhere(row, ({ id }) => id >= selection.id) - 1];
  }
  return undefined;
}

/**
 * @param {Box} box
 * @returns {Run}
 */
export function placeOf({ id, track_id: trackId, depth, ts, dur, count }) {
  return { id, trackId, depth, ts: BigInt(ts), dur: BigInt(dur), count };
}
