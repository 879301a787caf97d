// Change-point detection: finds where a noisy series moves to another level and stays there.
// The method is optimal partitioning with the biweight loss, a squared error that is capped so that
// outliers cannot pay for a segment of their own. docs/page.md states its limits.
import { median, quantile, sum } from '../lib/numbers.js';

/** An error counts as at most this many standard deviations. */
const MAX_ERROR = 3;
/** As a share of the values. Without this floor, any change of an exact figure would be a step. */
const MIN_NOISE = 0.003;
/** The candidate levels are this many standard deviations apart. */
const LEVEL_SPACING = 0.25;
/** Fewer values do not show their noise. */
export const MIN_LENGTH = 5;

/**
 * @typedef {object} Segment The values from `start` up to, but not including, `end`.
 * @property {number} start
 * @property {number} end
 * @property {number} median
 */

/**
 * Splits a series into segments of one level each. Every segment but the first starts at a step.
 * @param {number[]} values finite ones
 * @returns {Segment[]}
 */
export function findSegments(values) {
  if (!values.length) return [];
  const starts = values.length < MIN_LENGTH ? [0] : partition(standardized(values));
  return starts.map((start, index) => {
    const end = starts[index + 1] ?? values.length;
    return { start, end, median: median(values.slice(start, end)) };
  });
}

/**
 * The series in units of its noise. Costs vary in proportion to their size, so positive values are
 * taken as logarithms.
 * @param {number[]} values
 */
function standardized(values) {
  const magnitudes = values.map(Math.abs);
  const size = median(magnitudes) || quantile(magnitudes, 1) || 1;
  const isPositive = values.every((value) => value > 0);
  const series = values.map((value) => (isPositive ? Math.log(value) : value / size));
  const noise = Math.max(noiseOf(series), MIN_NOISE);
  return series.map((value) => value / noise);
}

/**
 * Estimates the standard deviation from the differences of neighbours, of which a step changes only
 * one. Those far above the rest are steps or outliers, and are left out.
 * @param {number[]} series
 */
function noiseOf(series) {
  const jumps = series.slice(1).map((value, index) => Math.abs(value - series[index]));
  const limit = 3 * quantile(jumps, 0.7);
  const usual = jumps.filter((jump) => jump <= limit);
  const variance = sum(usual.map((jump) => jump ** 2)) / usual.length / 2;
  // A short series often looks calmer than it is.
  return Math.sqrt(variance) * (1 + 20 / usual.length ** 1.5);
}

/**
 * The starts of the segments that minimise the loss, plus a penalty for each segment.
 * @param {number[]} series with a standard deviation of 1
 */
function partition(series) {
  // More than one outlier's loss. A longer series has more chances to show a step by accident.
  const penalty = MAX_ERROR ** 2 + 1.5 * Math.log(series.length);
  const levels = candidateLevels(series);
  // For each level: the least cost so far of ending on it, and where that last segment starts.
  const costs = new Float64Array(levels.length);
  const starts = new Int32Array(levels.length);
  /** @type {number[]} Where the last segment starts, in the best partition up to each index. */
  const lastStarts = [];
  let best = 0;
  for (const [index, value] of series.entries()) {
    const costOfStep = costs[best] + penalty;
    best = 0;
    for (let level = 0; level < levels.length; level++) {
      if (costOfStep < costs[level]) [costs[level], starts[level]] = [costOfStep, index];
      costs[level] += loss(Math.abs(value - levels[level]));
      if (costs[level] < costs[best]) best = level;
    }
    lastStarts.push(starts[best]);
  }
  const found = [];
  for (let end = series.length; end > 0; end = lastStarts[end - 1]) found.push(lastStarts[end - 1]);
  return found.reverse();
}

/**
 * The values and the means of neighbours, rounded, so that a long series has far fewer levels than
 * values.
 * @param {number[]} series
 */
function candidateLevels(series) {
  const means = series.slice(1).map((value, index) => (value + series[index]) / 2);
  const rounded = [...series, ...means].map((x) => Math.round(x / LEVEL_SPACING) * LEVEL_SPACING);
  return [...new Set(rounded)];
}

/**
 * The small second term gives an outlier beside a step to the nearer of the two levels.
 * @param {number} error
 */
function loss(error) {
  return Math.min(error, MAX_ERROR) ** 2 + (0.01 * error) / (1 + error);
}
