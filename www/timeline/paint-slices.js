// Paints the slices, merged runs and instants of one tile, in the rows that are on screen.
import { firstWhere } from '../lib/search.js';
import { ROW_HEIGHT, RULER_HEIGHT } from './layout.js';
import { depthAt, projection, rowTop } from './scene.js';

/** @import { Pen } from './pen.js' */
/** @import { Box } from './tiles.js' */

export const INSTANT_RADIUS = 4;
const BOX_HEIGHT = ROW_HEIGHT - 1;
const NARROWEST_LABEL = 26;
const RUN_OPACITY = 0.75;
const TORN_EDGE = 5;

/**
 * @param {Pen} pen
 * @param {import('./scene.js').Scene} scene
 * @param {import('./layout.js').Lane} lane
 * @param {import('./tiles.js').Tile} tile
 */
export function paintSlices(pen, scene, lane, tile) {
  const xOf = projection(scene, tile);
  // A canvas draws huge coordinates badly, so boxes end just off screen.
  const leftmost = scene.gutter - INSTANT_RADIUS;
  const rightmost = scene.width + 2 * TORN_EDGE;
  const deepest = Math.min(depthAt(scene, lane, scene.height), lane.rows - 1);
  for (let depth = Math.max(depthAt(scene, lane, RULER_HEIGHT), 0); depth <= deepest; depth++) {
    const row = tile.rows.get(depth) ?? [];
    const top = rowTop(scene, lane, depth);
    const boxes = row.slice(
      firstWhere(row, (box) => xOf(box.to) >= leftmost),
      firstWhere(row, (box) => xOf(box.from) > rightmost),
    );
    for (const box of boxes) {
      if (box.dur === '0') continue;
      const left = Math.max(xOf(box.from), scene.gutter);
      paintBox(pen, box, left, Math.min(xOf(box.to), rightmost), top);
    }
    for (const box of boxes) if (box.dur === '0') paintInstant(pen, box, xOf(box.from), top);
  }
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {number} left
 * @param {number} right
 * @param {number} top
 */
function paintBox(pen, box, left, right, top) {
  const width = right - left;
  if (width < 0) return;
  const isRun = box.count > 1;
  if (isRun) pen.context.globalAlpha = RUN_OPACITY;
  // A gap tells neighbours of one colour apart.
  const drawn = !isRun && width > 4 ? width - 1 : Math.max(width, 1);
  pen.box(pen.colorOf(box.name), left, top, drawn, BOX_HEIGHT);
  if (isRun) pen.context.globalAlpha = 1;
  if (box.unfinished && width > 2 * TORN_EDGE) paintTornEdge(pen, right, top);
  if (!isRun && width > NARROWEST_LABEL) {
    pen.text(pen.colors.sliceText, box.name ?? '', left + 4, top + BOX_HEIGHT / 2, width - 8);
  }
}

/**
 * @param {Pen} pen
 * @param {number} right
 * @param {number} top
 */
function paintTornEdge(pen, right, top) {
  pen.polygon(
    pen.colors.background,
    [0, 1, 2, 3, 4, 5, 6].map((i) => [right - (i % 2) * TORN_EDGE, top + (i * BOX_HEIGHT) / 6]),
  );
}

/**
 * @param {Pen} pen
 * @param {Box} box
 * @param {number} x
 * @param {number} top
 */
function paintInstant(pen, box, x, top) {
  const middle = top + BOX_HEIGHT / 2;
  pen.polygon(pen.colorOf(box.name), [
    [x, top + 2],
    [x + INSTANT_RADIUS, middle],
    [x, top + BOX_HEIGHT - 2],
    [x - INSTANT_RADIUS, middle],
  ]);
}
