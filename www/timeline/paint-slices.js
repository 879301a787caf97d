// Paints the slices, merged runs and instants of one tile, in the rows that are on screen.
import { firstWhere } from '../lib/search.js';
import { ROW_HEIGHT } from './layout.js';
import { depthAt, projection, rowTop } from './scene.js';

/** @import { Renderer } from '../canvas/renderer.js' */
/** @import { Scene } from './scene.js' */

/**
 * @typedef {object} Shape A box on the canvas.
 * @property {import('./tiles.js').Box} box
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {boolean} isDimmed true if there is a search and the box does not match it
 */

export const INSTANT_RADIUS = 4;
const BOX_HEIGHT = ROW_HEIGHT - 1;
const MIN_LABEL_WIDTH = 26;

const TORN_EDGE = 5;

/**
 * @param {Renderer} renderer
 * @param {Scene} scene
 * @param {import('./layout.js').Lane} lane
 * @param {import('./tiles.js').Tile} tile
 */
export function paintSlices(renderer, scene, lane, tile) {
  const { colors } = renderer;
  const shapes = shapesOf(scene, lane, tile);
  /** @type {Map<string, Shape[]>} */
  const byColor = new Map();
  for (const shape of shapes) {
    const { box, isDimmed } = shape;
    if (box.dur === '0') continue;
    const color = isDimmed
      ? colors.raised
      : isRun(box)
        ? colors.faintOf(box.name)
        : colors.of(box.name);
    const group = byColor.get(color);
    if (group) group.push(shape);
    else byColor.set(color, [shape]);
  }
  renderer.boxes(byColor, BOX_HEIGHT);
  for (const { box, x, y, width, isDimmed } of shapes) {
    if (box.dur === '0')
      paintInstant(renderer, isDimmed ? colors.border : colors.of(box.name), x, y);
    if (box.unfinished && width > 2 * TORN_EDGE) paintTornEdge(renderer, x + width + 1, y);
    if (width < MIN_LABEL_WIDTH || isRun(box)) continue;
    const ink = isDimmed ? colors.muted : colors.boxText;
    renderer.text(ink, box.name ?? '', x + 4, y + BOX_HEIGHT / 2, width - 8);
  }
}

/** @param {import('./tiles.js').Box} box */
function isRun({ count }) {
  return count > 1;
}

/**
 * @param {Scene} scene
 * @param {import('./layout.js').Lane} lane
 * @param {import('./tiles.js').Tile} tile
 */
function shapesOf(scene, lane, tile) {
  const xOf = projection(scene, tile);
  const hasSearch = scene.search !== '' && tile.search !== '';
  // A canvas draws huge coordinates badly, so boxes end just off screen.
  const leftmost = scene.gutter - INSTANT_RADIUS;
  const rightmost = scene.width + 2 * TORN_EDGE;
  const deepest = Math.min(depthAt(lane, scene.height), lane.rows - 1);
  /** @type {Shape[]} */
  const shapes = [];
  for (let depth = Math.max(depthAt(lane, 0), 0); depth <= deepest; depth++) {
    const row = tile.rows.get(depth) ?? [];
    const y = rowTop(lane, depth);
    const from = firstWhere(row, (box) => xOf(box.to) >= leftmost);
    const to = firstWhere(row, (box) => xOf(box.from) > rightmost);
    for (const box of row.slice(from, to)) {
      const x = Math.max(xOf(box.from), box.dur === '0' ? leftmost : scene.gutter);
      const full = Math.min(xOf(box.to), rightmost) - x;
      // A gap tells neighbours of one colour apart.
      const width = !isRun(box) && full > 4 ? full - 1 : Math.max(full, 1);
      const isDimmed = hasSearch && !box.matches;
      if (full >= 0) shapes.push({ box, x, y, width, isDimmed });
    }
  }
  return shapes;
}

/**
 * @param {Renderer} renderer
 * @param {number} right
 * @param {number} top
 */
function paintTornEdge(renderer, right, top) {
  renderer.polygon(
    renderer.colors.background,
    [0, 1, 2, 3, 4, 5, 6].map((i) => [right - (i % 2) * TORN_EDGE, top + (i * BOX_HEIGHT) / 6]),
  );
}

/**
 * @param {Renderer} renderer
 * @param {string} color
 * @param {number} x
 * @param {number} top
 */
function paintInstant(renderer, color, x, top) {
  const middle = top + BOX_HEIGHT / 2;
  renderer.polygon(color, [
    [x, top + 2],
    [x + INSTANT_RADIUS, middle],
    [x, top + BOX_HEIGHT - 2],
    [x - INSTANT_RADIUS, middle],
  ]);
}
