// Turns times, sizes, counts and errors into text.

const MAX_NAME_LENGTH = 2000;

/** @type {[name: string, digits: number][]} */
const TIME_UNITS = [
  ['s', 9],
  ['ms', 6],
  ['µs', 3],
  ['ns', 0],
];

/**
 * A time with all its digits: 1234500n is "1.2345 ms".
 * @param {bigint} ns
 * @returns {string}
 */
export function exactTime(ns) {
  if (ns < 0n) return `-${exactTime(-ns)}`;
  const text = String(ns);
  const [unit, digits] = TIME_UNITS.find(([, digits]) => text.length > digits) ?? ['ns', 0];
  const point = text.length - digits;
  const fraction = text.slice(point).replace(/0+$/, '');
  return `${text.slice(0, point)}${fraction && '.'}${fraction} ${unit}`;
}

/**
 * A length of time to four digits: 1234567n is "1.235 ms".
 * @param {bigint} ns
 */
export function shortTime(ns) {
  const step = 10n ** BigInt(Math.max(0, String(ns).length - 4));
  return exactTime(((ns + step / 2n) / step) * step);
}

const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** @param {string} time in ISO 8601 */
export function shortDate(time) {
  return DATE.format(new Date(time));
}

const BYTE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];
const FOUR_DIGITS = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 4 });
const TWO_DECIMALS = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });

/**
 * A metric's value, as short as is useful: 1536 bytes are "1.5 KiB".
 * @param {number} value
 * @param {string | null} unit
 * @returns {string}
 */
export function amount(value, unit) {
  if (value < 0) return `−${amount(-value, unit)}`;
  if (!value) return '0';
  if (unit === 'ns') return shortTime(BigInt(Math.round(value)));
  if (unit !== 'bytes') {
    return TWO_DECIMALS.format(value) + (unit && unit !== 'count' ? ` ${unit}` : '');
  }
  const power = Math.min(Math.max(Math.floor(Math.log2(value) / 10), 0), BYTE_UNITS.length - 1);
  return `${FOUR_DIGITS.format(value / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

/**
 * @param {number} change
 * @param {string | null} unit
 */
export function signedAmount(change, unit) {
  return (change > 0 ? '+' : '') + amount(change, unit);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function share(part, whole) {
  const percentage = whole ? Math.abs((100 * part) / whole) : 0;
  return percentage && percentage < 0.05 ? '<0.1%' : `${percentage.toFixed(1)}%`;
}

/** @param {number | bigint} value */
export function grouped(value) {
  return value.toLocaleString('en-US', { maximumSignificantDigits: 21 });
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} fraction */
export function percent(fraction) {
  return `${Math.floor(fraction * 100)}%`;
}

/**
 * @param {string} text
 * @param {number} longest
 */
export function clipped(text, longest) {
  return text.length > longest ? `${text.slice(0, longest)}…` : text;
}

/** @param {string | null} name of a slice or function */
export function shownName(name) {
  return clipped(name || '(unnamed)', MAX_NAME_LENGTH);
}

/** @param {string} text such as the server's messages, which start in lower case */
export function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {unknown} error */
export function messageOf(error) {
  return capitalized(error instanceof Error ? error.message : String(error));
}
