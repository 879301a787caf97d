// The state kept in the URL's hash, so that reload, Back and copied links work.

export function readAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {string} id */
export function traceLink(id) {
  return `#${new URLSearchParams({ trace: id })}`;
}

/**
 * Changes the current history entry. Null removes a key.
 * @param {Record<string, string | null>} changes
 */
export function amendAddress(changes) {
  const address = readAddress();
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) address.delete(key);
    else address.set(key, value);
  }
  history.replaceState(null, '', `#${address}`);
}

/**
 * The integer under `key`, or null if the address has none or something else.
 * @param {string} key
 */
export function addressInteger(key) {
  const text = readAddress().get(key) ?? '';
  return /^-?\d{1,20}$/.test(text) ? BigInt(text) : null;
}
