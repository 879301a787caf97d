// Turns times, counts and errors into text.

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

/** @param {string | null} name of a slice */
export function sliceName(name) {
  return name || '(unnamed)';
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
