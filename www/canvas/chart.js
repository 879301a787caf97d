// The axes of a chart, and how its points are chosen.

/** @import { CanvasPoint } from './surface.js' */
/** @typedef {{x: number, label: string}} Tick */
/** @typedef {{renderer: import('./renderer.js').Renderer, width: number, height: number}} ChartArea */

export const MARGIN = { left: 84, right: 16, top: 26, bottom: 28 };
/** The value axis covers at least this share of the values, so that slight noise looks slight. */
const MIN_RANGE = 0.1;
const POINTS_PER_PAGE = 10;

/**
 * The smallest round number that is at least `least`.
 * @param {number} least
 * @param {string | null} [unit]
 */
export function roundInterval(least, unit) {
  const [base, factors] = unit === 'bytes' ? [2, [1, 2]] : [10, [1, 2, 5, 10]];
  const power = base ** Math.floor(Math.log(least) / Math.log(base));
  return power * (factors.find((factor) => factor * power >= least) ?? base);
}

/**
 * Round values, in ascending order, whose first and last enclose all `values`.
 * @param {number[]} values
 * @param {string | null} unit
 * @param {number} count roughly how many
 */
export function valueTicks(values, unit, count) {
  const lowest = values.reduce((a, b) => Math.min(a, b));
  const highest = values.reduce((a, b) => Math.max(a, b));
  const range = Math.max(highest - lowest, MIN_RANGE * Math.max(highest, -lowest)) || 1;
  const margin = (1.1 * range - (highest - lowest)) / 2;
  const least = Math.max(range / count, values.every(Number.isInteger) ? 1 : 0);
  const interval = roundInterval(least, unit);
  const from = Math.floor(Math.max(lowest - margin, lowest < 0 ? -Infinity : 0) / interval);
  const to = Math.ceil((highest + margin) / interval);
  return Array.from({ length: to - from + 1 }, (_, index) => (from + index) * interval);
}

/**
 * Paints a labelled line at each tick, and returns the scale.
 * @param {ChartArea} area
 * @param {number[]} ticks ascending
 * @param {(value: number) => string} labelOf
 */
export function paintValueAxis({ renderer, width, height }, ticks, labelOf) {
  const { grid, border, muted } = renderer.colors;
  const [lowest, highest] = [ticks[0], ticks[ticks.length - 1]];
  const across = width - MARGIN.left - MARGIN.right;
  const down = plotHeight(height);
  /** @param {number} value */
  const yOf = (value) => MARGIN.top + (down * (highest - value)) / (highest - lowest);
  for (const value of ticks) {
    const label = labelOf(value);
    const left = Math.max(MARGIN.left - 8 - renderer.measure(label), 2);
    renderer.box(value === lowest ? border : grid, MARGIN.left, yOf(value), across, 1);
    renderer.text(muted, label, left, yOf(value), width);
  }
  return yOf;
}

/** @param {number} height of the chart with its margins */
export function plotHeight(height) {
  return Math.max(height - MARGIN.top - MARGIN.bottom, 1);
}

/**
 * Paints the horizontal axis, without the labels that would overlap or be cut off.
 * @param {ChartArea} area
 * @param {Tick[]} ticks
 */
export function paintTicks({ renderer, width, height }, ticks) {
  const bottom = height - MARGIN.bottom;
  let free = 0;
  for (const { x, label } of ticks) {
    const size = renderer.measure(label);
    renderer.box(renderer.colors.border, x, bottom, 1, 5);
    if (x - size / 2 < free || x + size / 2 > width) continue;
    renderer.text(renderer.colors.muted, label, x - size / 2, bottom + 15, width);
    free = x + size / 2 + 8;
  }
}

/**
 * The index of the position nearest to the pointer, or -1.
 * @param {CanvasPoint[]} positions
 * @param {CanvasPoint} at
 * @param {number} [maxDistance]
 */
export function nearestIndex(positions, at, maxDistance = Infinity) {
  // Height counts for less, so that moving along the chart visits every point.
  const distances = positions.map(({ x, y }) => Math.hypot(x - at.x, (y - at.y) / 8 || 0));
  return distances.indexOf(distances.reduce((a, b) => Math.min(a, b), maxDistance));
}

/**
 * The keys that move along a chart's points.
 * @param {(count: number) => void} step
 */
export function steppingKeys(step) {
  return {
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    PageUp: () => step(-POINTS_PER_PAGE),
    PageDown: () => step(POINTS_PER_PAGE),
    Home: () => step(-Infinity),
    End: () => step(Infinity),
  };
}
