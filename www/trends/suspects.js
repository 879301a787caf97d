// Orders the functions of a comparison by how well they explain its change.
//
// The largest change is often not the cause. When work on one thread, device or rank grows, all
// that waits for it grows by as much, and many may wait. But a wait covers other work too, so it
// grows by a smaller share of itself than its cause does.
import { sum } from '../lib/numbers.js';

/** @typedef {{before: number, after: number}} Change A function's self cost in two runs. */

/** A function's change is a main one if it is at least this share of all in its direction. */
const MIN_MAIN_SHARE = 0.1;

/**
 * The main changes in `direction` come first, by percent. Then come the others in that direction,
 * and then those against it, each by size. Functions that did not change are left out.
 * @template {Change} Row
 * @param {Row[]} rows
 * @param {1 | -1} direction
 */
export function suspectsFirst(rows, direction) {
  /** @param {Change} row */
  const size = ({ before, after }) => direction * (after - before);
  /** @param {Change} row */
  const ratio = (row) => size(row) / Math.abs(row.before);
  const along = rows.filter((row) => size(row) > 0).sort((a, b) => size(b) - size(a));
  const against = rows.filter((row) => size(row) < 0).sort((a, b) => size(a) - size(b));
  const least = MIN_MAIN_SHARE * sum(along.map(size));
  const main = along.filter((row) => size(row) >= least);
  // Two new functions have equal, infinite ratios.
  main.sort((a, b) => ratio(b) - ratio(a) || 0);
  return [...main, ...along.slice(main.length), ...against];
}
