// Math helpers.

/**
 * @template {number | bigint} Value
 * @param {Value} value
 * @param {Value} lowest
 * @param {Value} highest
 */
export function clamp(value, lowest, highest) {
  return value > highest ? highest : value < lowest ? lowest : value;
}

/**
 * As SQL's median(), but 0 if there are no values.
 * @param {number[]} values
 */
export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return sorted.length ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : 0;
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((a, b) => a + b, 0);
}
