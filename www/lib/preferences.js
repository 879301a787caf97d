// Preferences in localStorage. If the browser forbids storage, nothing is remembered.

/**
 * @param {string} key
 * @returns {unknown}
 */
export function readPreference(key) {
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
export function writePreference(key, value) {
  try {
    localStorage.setItem(`traced.${key}`, JSON.stringify(value));
  } catch {
    // Storage is forbidden or full. The page works without it.
  }
}
