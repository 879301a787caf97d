// Chooses the ticks of the time axis. They count from the start of the trace.
import { exactTime } from '../lib/format.js';

const NARROWEST_STEP_PIXELS = 90;
// Beyond this many steps from zero, labels would be long and nearly alike.
const MOST_STEPS = 2000n;

/**
 * When zoomed in far, the labels count from `base`, which is otherwise 0.
 * @param {import('./viewport.js').Viewport} viewport
 */
export function rulerTicks(viewport) {
  const step = roundStep(NARROWEST_STEP_PIXELS / viewport.pixelsPerNs);
  const from = viewport.start > viewport.first ? viewport.start - viewport.first : 0n;
  const to = viewport.end - viewport.first;
  const period = 10n ** BigInt(String(step).length + 1);
  const base = to / step > MOST_STEPS ? from - (from % period) : 0n;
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
