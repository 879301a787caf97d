// Selects a time range by dragging, and paints the selected range.
import { shortTime } from '../lib/format.js';
import { clamp } from '../lib/numbers.js';
import { RULER_HEIGHT } from './ruler.js';

/** @import { Interval } from '../lib/address.js' */

/**
 * @param {import('./surface.js').CanvasPoint} from
 * @param {(x: number) => bigint} timeAt
 * @param {{preview(range: Interval | null): void, commit(range: Interval | null): void}} listener
 * @returns {import('./gestures.js').Drag}
 */
export function rangeDrag(from, timeAt, { preview, commit }) {
  const anchor = timeAt(from.x);
  /** @type {Interval | null} */
  let range = null;
  return {
    move({ x }) {
      const ts = timeAt(x);
      const [start, end] = ts < anchor ? [ts, anchor] : [anchor, ts];
      range = start < end ? { start, end } : null;
      preview(range);
    },
    end: () => commit(range),
  };
}

/**
 * @param {import('./renderer.js').Renderer} renderer
 * @param {import('./ruler.js').Axis} axis
 * @param {Interval} range
 */
export function paintRange(renderer, { viewport, gutter, width, height }, { start, end }) {
  const { colors } = renderer;
  const [left, right] = [start, end].map((ts) => clamp(gutter + viewport.xOf(ts), gutter, width));
  if (left > gutter) renderer.box(colors.veil, gutter, RULER_HEIGHT, left - gutter, height);
  if (right < width) renderer.box(colors.veil, right, RULER_HEIGHT, width - right, height);
  if (right <= gutter || left >= width) return;
  for (const x of [left, right]) if (x > gutter) renderer.box(colors.accent, x, 0, 1, height);
  const label = shortTime(end - start);
  const across = Math.max(right - left, renderer.measure(label) + 12);
  const x = Math.min(left, width - across);
  renderer.box(colors.accent, x, 4, across, RULER_HEIGHT - 8);
  renderer.text(
    colors.background,
    label,
    x + (across - renderer.measure(label)) / 2,
    RULER_HEIGHT / 2,
    width,
  );
}
