// The chart's time axis.

/** @import { Tick } from '../canvas/chart.js' */

const [MINUTE, HOUR, DAY] = [60e3, 3600e3, 86400e3];
const TIME_INTERVALS = [
  ...[1, 5, 15, 30].map((count) => count * 1e3),
  ...[1, 5, 15, 30].map((count) => count * MINUTE),
  ...[1, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 4, 7, 14, 28, 56, 91, 182, 364].map((count) => count * DAY),
];
const MIN_TICK_PIXELS = 100;
const MAX_NUDGE_PIXELS = 10;

/**
 * Whether a time axis would put most points on top of each other.
 * @param {number[]} times ascending
 */
export function areBunched(times) {
  const evenGap = (times[times.length - 1] - times[0]) / times.length;
  const close = times.slice(1).filter((time, index) => time - times[index] <= evenGap / 20);
  return close.length > times.length / 2;
}

/**
 * Positions from 0 to `width` in proportion to time. Points of nearly equal time are moved apart,
 * so that each can be seen and clicked.
 * @param {number[]} times ascending
 * @param {number} width
 * @returns {{xs: number[], ticks: Tick[]}}
 */
export function timeAxis(times, width) {
  const [first, last] = [times[0], times[times.length - 1]];
  if (first >= last) return orderAxis(times, width);
  /** @param {number} time */
  const xOf = (time) => (width * (time - first)) / (last - first);
  const xs = times.map(xOf);
  const gap = Math.min(MAX_NUDGE_PIXELS, width / times.length / 4);
  for (let i = 1; i < xs.length; i++) xs[i] = Math.max(xs[i], xs[i - 1] + gap);
  xs[xs.length - 1] = width;
  for (let i = xs.length - 2; i >= 0; i--) xs[i] = Math.min(xs[i], xs[i + 1] - gap);

  const least = ((last - first) * MIN_TICK_PIXELS) / width;
  const interval = TIME_INTERVALS.find((interval) => interval >= least) ?? least;
  const ticks = [];
  for (let time = Math.ceil(first / interval) * interval; time <= last; time += interval) {
    ticks.push({ x: xOf(time), label: timeLabel(time, interval, !ticks.length) });
  }
  return { xs, ticks };
}

/**
 * Evenly spaced positions from 0 to `width`.
 * @param {number[]} times ascending
 * @param {number} width
 * @returns {{xs: number[], ticks: Tick[]}}
 */
export function orderAxis(times, width) {
  const xs = times.map((_, index) => (width * (index + 0.5)) / times.length);
  const every = Math.ceil((1.3 * MIN_TICK_PIXELS * times.length) / width);
  const interval = ((times[times.length - 1] - times[0]) * every) / times.length;
  const ticks = xs
    .map((x, index) => ({ x, index }))
    .filter(({ index }) => index % every === 0)
    .map(({ x, index }) => ({ x, label: timeLabel(times[index], interval, true) }))
    .filter(({ label }, index, all) => label !== all[index - 1]?.label);
  return { xs, ticks };
}

/**
 * @param {number} time
 * @param {number} interval between ticks, which decides how exact the label is
 * @param {boolean} needsDate
 */
function timeLabel(time, interval, needsDate) {
  const [date, clock] = new Date(time).toISOString().split('T');
  if (interval >= DAY || time % DAY === 0) return date;
  return `${needsDate ? `${date} ` : ''}${clock.slice(0, interval && interval < MINUTE ? 8 : 5)}`;
}
