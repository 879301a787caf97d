// A range of time: dragging one out, and showing it.
import { shortTime } from '../lib/format.js';
import { clamp } from '../lib/numbers.js';
import { RULER_HEIGHT } from './ruler.js';

/** @import { Interval } from '../lib/address.js' */

/**
 * @param {import('./surface.js').Spot} from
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
 * @param {import('./pen.js').Pen} pen
 * @param {import('./ruler.js').Axis} axis
 * @param {Interval} range
 */
export function paintRange(pen, { viewport, gutter, width, height }, { start, end }) {
  const { colors } = pen;
  const [left, right] = [start, end].map((ts) => clamp(gutter + viewport.xOf(ts), gutter, width));
  if (left > gutter) pen.box(colors.veil, gutter, RULER_HEIGHT, left - gutter, height);
  if (right < width) pen.box(colors.veil, right, RULER_HEIGHT, width - right, height);
  if (right <= gutter || left >= width) return;
  for (const x of [left, right]) if (x > gutter) pen.box(colors.accent, x, 0, 1, height);
  const label = shortTime(end - start);
  const across = Math.max(right - left, pen.measure(label) + 12);
  const x = Math.min(left, width - across);
  pen.box(colors.accent, x, 4, across, RULER_HEIGHT - 8);
  pen.text(
    colors.background,
    label,
    x + (across - pen.measure(label)) / 2,
    RULER_HEIGHT / 2,
    width,
  );
}
