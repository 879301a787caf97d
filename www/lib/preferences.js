// What this browser remembers. Its settings may forbid that, and then nothing is remembered.

/**
 * @param {string} key
 * @returns {unknown}
 */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`traced.${key}`) ?? 'null');
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value
 */
export function remember(key, value) {
  try {
    localStorage.setItem(`traced.${key}`, JSON.stringify(value));
  } catch {
    // The page works the same without.
  }
}
