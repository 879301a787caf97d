// The time axis. Its ticks count from the start of the trace.
import { exactTime } from '../lib/format.js';

/** @import { Pen } from './pen.js' */

/**
 * @typedef {object} Axis A canvas with time across it.
 * @property {import('./viewport.js').Viewport} viewport
 * @property {number} gutter the width of what lies left of the time axis
 * @property {number} width
 * @property {number} height
 */

export const RULER_HEIGHT = 26;
const MIN_STEP_PIXELS = 90;
// Beyond this many steps from zero, labels would be long and nearly alike.
const MAX_STEPS = 2000n;

/**
 * @param {Pen} pen
 * @param {Axis} axis
 */
export function paintGrid(pen, { viewport, gutter, height }) {
  for (const { x } of rulerTicks(viewport).ticks) {
    if (x >= 0) pen.box(pen.colors.grid, gutter + x, 0, 1, height);
  }
}

/**
 * @param {Pen} pen
 * @param {Axis} axis
 */
export function paintRuler(pen, { viewport, gutter, width }) {
  const { colors } = pen;
  const { base, ticks } = rulerTicks(viewport);
  pen.box(colors.background, 0, 0, width, RULER_HEIGHT);
  pen.box(colors.border, 0, RULER_HEIGHT - 1, width, 1);
  if (base) pen.text(colors.text, exactTime(base), 12, RULER_HEIGHT / 2, gutter - 16);
  for (const { x, label } of ticks) {
    if (x < 0) continue;
    pen.box(colors.border, gutter + x, 6, 1, RULER_HEIGHT - 6);
    const left = gutter + x + 5;
    // Cut off by the edge, "200 ms" would read as 20.
    if (left + pen.measure(label) > width) continue;
    pen.text(colors.muted, label, left, RULER_HEIGHT / 2, width);
  }
}

/**
 * When zoomed in far, the labels count from `base`, which is otherwise 0.
 * @param {import('./viewport.js').Viewport} viewport
 */
function rulerTicks(viewport) {
  const step = roundStep(MIN_STEP_PIXELS / viewport.pixelsPerNs);
  const from = viewport.start > viewport.first ? viewport.start - viewport.first : 0n;
  const to = viewport.end - viewport.first;
  const period = 10n ** BigInt(String(step).length + 1);
  const base = to / step > MAX_STEPS ? from - (from % period) : 0n;
  const ticks = [];
  for (let time = from - (from % step); time <= to; time += step) {
    const label = base ? `+${exactTime(time - base)}` : time ? exactTime(time) : '0';
    ticks.push({ x: viewport.xOf(viewport.first + time), label });
  }
  return { base, ticks };
}

/**
 * The least of 1, 2, 5, 10, 20... that reaches `least`.
 * @param {number} least
 */
function roundStep(least) {
  for (let power = 1n; ; power *= 10n) {
    const step = [power, 2n * power, 5n * power].find((step) => step >= least);
    if (step) return step;
  }
}
