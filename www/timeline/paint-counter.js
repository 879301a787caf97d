// Paints the values of a counter or memory curve, scaled to their own range and zero.
import { paintSteps } from '../canvas/steps.js';
import { amount } from '../lib/format.js';
import { LANE_PADDING } from './layout.js';
import { projection, screenX } from './scene.js';

const COMPACT = new Intl.NumberFormat('en-US', {
  notation: 'compact',
  maximumSignificantDigits: 3,
});

/**
 * @param {import('../canvas/renderer.js').Renderer} renderer
 * @param {import('./scene.js').Scene} scene
 * @param {import('./layout.js').Lane} lane
 * @param {import('./tiles.js').Tile} tile
 */
export function paintCounter(renderer, scene, lane, tile) {
  const { points } = tile;
  if (!points.length) return;
  const lowest = points.reduce((least, { min }) => Math.min(least, min ?? 0), 0);
  const highest = points.reduce((most, { max }) => Math.max(most, max ?? 0), 0);
  const top = lane.top + LANE_PADDING;
  const height = lane.height - 2 * LANE_PADDING - 2;
  const project = projection(scene, tile);
  paintSteps(renderer, renderer.colors.accent, points, {
    xOf: ({ from }) => project(from),
    yOf: (value) => top + height * (1 - (value - lowest) / (highest - lowest || 1)),
    end: Math.min(screenX(scene, scene.viewport.last), scene.width),
  });
  const range = [lowest, highest]
    .map((value) =>
      lane.track?.route === 'memory' ? amount(value, 'bytes') : COMPACT.format(value),
    )
    .join(' to ');
  renderer.box(renderer.colors.surface, scene.gutter + 4, top, renderer.measure(range) + 8, 16);
  renderer.text(renderer.colors.muted, range, scene.gutter + 8, top + 8, scene.width);
}
