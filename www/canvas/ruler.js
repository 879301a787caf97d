// The time axis. Its ticks count from the start of the trace.
import { exactTime } from '../lib/format.js';

/** @import { Renderer } from './renderer.js' */

/**
 * @typedef {object} Axis The geometry of a canvas whose horizontal axis is time.
 * @property {import('./viewport.js').Viewport} viewport
 * @property {number} gutter the width of the area left of the time axis
 * @property {number} width
 * @property {number} height
 */

export const RULER_HEIGHT = 26;
const MIN_STEP_PIXELS = 90;
// Beyond this many steps from zero, labels would be long and nearly alike, so they become offsets.
const MAX_STEPS = 2000n;

/**
 * @param {Renderer} renderer
 * @param {Axis} axis
 */
export function paintGrid(renderer, { viewport, gutter, height }) {
  for (const { x } of rulerTicks(viewport).ticks) {
    if (x >= 0) renderer.box(renderer.colors.grid, gutter + x, 0, 1, height);
  }
}

/**
 * @param {Renderer} renderer
 * @param {Axis} axis
 */
export function paintRuler(renderer, { viewport, gutter, width }) {
  const { colors } = renderer;
  const { base, ticks } = rulerTicks(viewport);
  renderer.box(colors.background, 0, 0, width, RULER_HEIGHT);
  renderer.box(colors.border, 0, RULER_HEIGHT - 1, width, 1);
  if (base) renderer.text(colors.text, exactTime(base), 12, RULER_HEIGHT / 2, gutter - 16);
  for (const { x, label } of ticks) {
    if (x < 0) continue;
    renderer.box(colors.border, gutter + x, 6, 1, RULER_HEIGHT - 6);
    const left = gutter + x + 5;
    // Skip a label that the edge would cut off: "200 ms" could read as 20.
    if (left + renderer.measure(label) > width) continue;
    renderer.text(colors.muted, label, left, RULER_HEIGHT / 2, width);
  }
}

/**
 * At high zoom the labels are offsets from `base`. Otherwise `base` is 0.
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
 * The smallest of 1, 2, 5, 10, 20... that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
  for (let power = 1n; ; power *= 10n) {
    const step = [power, 2n * power, 5n * power].find((step) => step >= least);
    if (step) return step;
  }
}
