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
  return values.length ? quantile(values, 0.5) : 0;
}

/**
 * Interpolates between the two nearest values.
 * @param {number[]} values at least one
 * @param {number} fraction
 */
export function quantile(values, fraction) {
  const sorted = Float64Array.from(values).sort();
  const position = (sorted.length - 1) * fraction;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below + (above - below) * (position % 1);
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((a, b) => a + b, 0);
}
