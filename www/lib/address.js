// The page's state. It lives in the URL's fragment, called the address throughout www/, so that
// reload, Back and copied links work.

/** @typedef {Record<string, string | string[] | null>} Changes Null removes a key. */

// Browsers reject history updates that come much faster than this, as they would from a held key.
const REWRITE_INTERVAL_MS = 120;
// Browsers keep only the last 50 history entries.
const MAX_UNDO_DISTANCE = 40;

const listeners = new EventTarget();
/** @type {{link: string, replaces: string} | null} An update that the throttle is holding back. */
let waiting = null;
let isThrottled = false;
/** @type {(() => void) | null} Set while the browser goes back for an undo. */
let finishUndo = null;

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
 * @param {{isUndoable?: boolean}} options whether `undo` takes the change back too
 */
export function navigate(changes, { isUndoable = false } = {}) {
  const link = linkWith(changes);
  const distance = undoDistance() && undoDistance() + 1;
  finishUndo = null;
  rewrite();
  if (link !== location.hash) history.pushState({ undo: isUndoable ? 1 : distance }, '', link);
  notifyListeners();
}

/**
 * How many history entries back the state before the last undoable change is, or 0. Each entry
 * stores this, so that it stays right after Back, Forward and a reload.
 * @returns {number}
 */
function undoDistance() {
  const distance = history.state?.undo ?? 0;
  return distance > MAX_UNDO_DISTANCE ? 0 : distance;
}

export function canUndo() {
  return undoDistance() > 0;
}

/**
 * Goes back to before the last undoable change. If other navigation has followed that change, such
 * as to another view, it is then made again.
 * @param {string[]} keys those that undoable changes set
 */
export function undo(keys) {
  const distance = undoDistance();
  if (!distance || finishUndo) return;
  rewrite();
  const present = readAddress();
  finishUndo = () => {
    if (distance === 1) return;
    const others = [...readAddress().keys(), ...present.keys()].filter((k) => !keys.includes(k));
    navigate(valuesOf(others, present));
  };
  history.go(-distance);
}

// `popstate` fires as soon as a link, Back or the user changes the fragment. `hashchange` is too
// late: a view that finishes loading before it would write its state into another view's address.
addEventListener('popstate', () => {
  finishUndo?.();
  finishUndo = null;
  notifyListeners();
});

/** @param {string[]} keys */
export function valuesOf(keys, address = readAddress()) {
  return Object.fromEntries(keys.map((key) => [key, address.getAll(key)]));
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
  if (currentLink() !== location.hash) history.replaceState(history.state, '', currentLink());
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
