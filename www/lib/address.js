// The page's state. It lives in the URL's fragment, called the address throughout www/, so that
// reload, Back and copied links work.

/** @typedef {Record<string, string | string[] | null>} Changes Null removes a key. */

// Browsers reject history updates that come much faster than this, as they would from a held key.
const REWRITE_INTERVAL_MS = 120;

const listeners = new EventTarget();
/** @type {{link: string, replaces: string} | null} An update that the throttle is holding back. */
let waiting = null;
let isThrottled = false;

export function readAddress() {
  return new URLSearchParams(currentLink().slice(1));
}

/**
 * @param {Changes} changes
 * @param {URLSearchParams} base
 */
export function withChanges(changes, base = new URLSearchParams()) {
  const result = new URLSearchParams(base);
  for (const [key, value] of Object.entries(changes)) {
    if (typeof value === 'string') {
      result.set(key, value);
      continue;
    }
    result.delete(key);
    for (const item of value ?? []) result.append(key, item);
  }
  return result;
}

/**
 * A link to the current state with some changes.
 * @param {Changes} changes
 */
export function linkWith(changes) {
  return `#${withChanges(changes, readAddress())}`;
}

/**
 * A link that keeps nothing of the current state.
 * @param {Changes} state
 */
export function linkTo(state) {
  return `#${withChanges(state)}`;
}

export const LIBRARY_LINK = linkTo({ view: 'library' });

/**
 * Changes the address as a new history entry, which Back undoes, and notifies the listeners.
 * @param {Changes} changes
 */
export function navigate(changes) {
  const link = linkWith(changes);
  rewrite();
  if (link !== location.hash) history.pushState(null, '', link);
  notifyListeners();
}

/**
 * Changes the address without a new history entry, and notifies the listeners.
 * @param {Changes} changes
 */
export function amendAddress(changes) {
  recordInAddress(changes);
  notifyListeners();
}

/**
 * Like amendAddress, but notifies nobody. For state that the page already shows.
 * @param {Changes} changes
 */
export function recordInAddress(changes) {
  waiting = { link: linkWith(changes), replaces: location.hash };
  rewriteThrottled();
}

/** The full URL, including any update that is still throttled. */
export function shareableAddress() {
  return new URL(currentLink(), location.href).href;
}

function currentLink() {
  return waiting?.replaces === location.hash ? waiting.link : location.hash;
}

function rewrite() {
  if (currentLink() !== location.hash) history.replaceState(null, '', currentLink());
  waiting = null;
}

function rewriteThrottled() {
  if (isThrottled || !waiting) return;
  rewrite();
  isThrottled = true;
  setTimeout(() => {
    isThrottled = false;
    rewriteThrottled();
  }, REWRITE_INTERVAL_MS);
}

/** @param {() => void} listener */
export function onAddressChange(listener) {
  listeners.addEventListener('change', listener);
  addEventListener('hashchange', listener);
}

function notifyListeners() {
  listeners.dispatchEvent(new Event('change'));
}

/**
 * Parses an integer from the address, which may hold anything. Returns null if `text` is not one.
 * @param {string | null | undefined} text
 */
export function parseInteger(text) {
  return text && /^-?\d{1,20}$/.test(text) ? BigInt(text) : null;
}

/** @typedef {{start: bigint, end: bigint}} Interval */

/**
 * The interval in two keys of the address, or null unless both are integers and start < end.
 * @param {string} startKey
 * @param {string} endKey
 * @returns {Interval | null}
 */
export function readInterval(startKey, endKey) {
  const address = readAddress();
  const [start, end] = [startKey, endKey].map((key) => parseInteger(address.get(key)));
  return start !== null && end !== null && start < end ? { start, end } : null;
}
