// Math helpers that also work on BigInt.

/**
 * @template {number | bigint} Value
 * @param {Value} value
 * @param {Value} lowest
 * @param {Value} highest
 */
export function clamp(value, lowest, highest) {
  return value > highest ? highest : value < lowest ? lowest : value;
}
