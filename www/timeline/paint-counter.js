// Paints the values of one counter tile as steps, scaled to their own range and zero.
import { LANE_PADDING } from './layout.js';
import { laneTop, projection, screenX } from './scene.js';

const AREA_OPACITY = 0.45;
const COMPACT = new Intl.NumberFormat('en-US', {
  notation: 'compact',
  maximumSignificantDigits: 3,
});

/**
 * @param {import('./pen.js').Pen} pen
 * @param {import('./scene.js').Scene} scene
 * @param {import('./layout.js').Lane} lane
 * @param {import('./tiles.js').Tile} tile
 */
export function paintCounter(pen, scene, lane, tile) {
  const { points } = tile;
  if (!points.length) return;
  const lowest = points.reduce((least, { min }) => Math.min(least, min ?? 0), 0);
  const highest = points.reduce((most, { max }) => Math.max(most, max ?? 0), 0);
  const top = laneTop(scene, lane) + LANE_PADDING;
  const height = lane.height - 2 * LANE_PADDING - 2;
  /** @param {number} value */
  const yOf = (value) => top + height * (1 - (value - lowest) / (highest - lowest || 1));
  const xOf = projection(scene, tile);
  const color = pen.colorOf(lane.title);
  const end = screenX(scene, scene.viewport.last);

  for (const [index, { from, min, max, value }] of points.entries()) {
    const next = points[index + 1];
    const left = Math.max(xOf(from), 0);
    const width = Math.min(next ? xOf(next.from) : end, scene.width) - left;
    if (width < 0 || value === null) continue;
    const y = yOf(value);
    pen.context.globalAlpha = AREA_OPACITY;
    pen.box(color, left, Math.min(y, yOf(0)), width, Math.abs(y - yOf(0)));
    pen.context.globalAlpha = 1;
    pen.box(color, left, y, width, 1.5);
    // The riser spans all values of its pixel, so that no spike is lost.
    const before = points[index - 1]?.value ?? value;
    const peak = yOf(Math.max(max ?? value, before));
    pen.box(color, left, peak, 1, yOf(Math.min(min ?? value, before)) - peak + 1);
  }
  const range = `${COMPACT.format(lowest)} to ${COMPACT.format(highest)}`;
  pen.text(pen.colors.text, range, scene.gutter + 10, top + 9, scene.width);
}
