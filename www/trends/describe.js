// Runs, values and steps in words.
import { element } from '../lib/dom.js';
import { linkTo } from '../lib/address.js';
import { amount, exactTime, grouped, share } from '../lib/format.js';

/** @import { ChosenTrace } from '../server/each.js' */
/** @import { Figure, Point } from './series.js' */

const FOUR_DIGITS = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 4 });

/**
 * Like `amount`, but a query's fractions may be far below 0.01.
 * @param {number} value
 * @param {string | null} unit
 */
export function shortValue(value, unit) {
  if (unit || Math.abs(value) >= 100) return amount(value, unit);
  return FOUR_DIGITS.format(value).replace('-', '−');
}

/**
 * @param {Figure} figure
 * @param {string | null} unit
 */
export function exactValue({ digits }, unit) {
  const isInteger = /^-?\d+$/.test(digits);
  if (isInteger && unit === 'ns') return exactTime(BigInt(digits));
  const number = digits.replace(/^-?\d+(?=\.\d+$|$)/, (whole) =>
    whole === '-0' ? whole : grouped(BigInt(whole)),
  );
  return unit && unit !== 'count' ? `${number} ${unit}` : number;
}

/**
 * Such as "+20.0%", or empty if `before` is 0.
 * @param {number} before
 * @param {number} after
 */
export function percentChange(before, after) {
  if (!before) return '';
  return `${after > before ? '+' : after < before ? '−' : ''}${share(after - before, before)}`;
}

/**
 * The local time of recording, as the library shows it, in milliseconds since 1970 on that clock.
 * @param {ChosenTrace} run
 */
export function localTime({ recorded }) {
  const date = new Date(recorded);
  return date.getTime() - date.getTimezoneOffset() * 60e3;
}

/** @param {ChosenTrace} run */
export function timeOf(run) {
  return new Date(localTime(run)).toISOString().slice(0, 19).replace('T', ' ');
}

/**
 * The `key=value` tags, with the commit first.
 * @param {ChosenTrace} run
 */
export function valueTags({ tags }) {
  const pairs = tags.filter((tag) => tag.includes('='));
  return [...new Set([...pairs.filter((tag) => tag.startsWith('commit=')), ...pairs])];
}

/**
 * A title and its details.
 * @param {Point} point
 * @param {string | null} unit
 */
export function describePoint(point, unit) {
  return [point.name, exactValue(point, unit), timeOf(point), ...valueTags(point)];
}

/** @param {ChosenTrace} run */
export function traceLink({ id, name, isElsewhere }) {
  if (isElsewhere) return element('span', { title: `${name} is not on this server` }, name);
  const link = element('a', { href: linkTo({ trace: id }), title: `Open ${name}` }, name);
  // A click on the row around it would pick the run.
  link.addEventListener('click', (event) => event.stopPropagation());
  return link;
}
