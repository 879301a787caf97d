// The page's state, which lives in the URL's hash, so that reload, Back and copied links work.

/** @typedef {Record<string, string | string[] | null>} Changes Null removes a key. */

// Browsers refuse a page that rewrites its address much more often, as a held key would.
const REWRITE_INTERVAL_MS = 120;

const listeners = new EventTarget();
/** @type {{link: string, replaces: string} | null} A rewrite that waits for its turn. */
let waiting = null;
let isResting = false;

export function readAddress() {
  return new URLSearchParams(currentLink().slice(1));
}

/**
 * @param {Changes} changes
 * @param {URLSearchParams} base
 */
export function changed(changes, base = new URLSearchParams()) {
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
 * A link to the present state with some changes.
 * @param {Changes} changes
 */
export function linkWith(changes) {
  return `#${changed(changes, readAddress())}`;
}

/**
 * A link that keeps nothing of the present state.
 * @param {Changes} state
 */
export function linkTo(state) {
  return `#${changed(state)}`;
}

export const LIBRARY_LINK = linkTo({ view: 'library' });

/**
 * Makes a change that Back undoes.
 * @param {Changes} changes
 */
export function navigate(changes) {
  const link = linkWith(changes);
  rewrite();
  if (link !== location.hash) history.pushState(null, '', link);
  announce();
}

/**
 * Makes a change that is too small to be a step of the history.
 * @param {Changes} changes
 */
export function amend(changes) {
  record(changes);
  announce();
}

/**
 * Writes down what the page already shows.
 * @param {Changes} changes
 */
export function record(changes) {
  waiting = { link: linkWith(changes), replaces: location.hash };
  rewriteInTurn();
}

/** The whole address, to give to someone else. */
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

function rewriteInTurn() {
  if (isResting || !waiting) return;
  rewrite();
  isResting = true;
  setTimeout(() => {
    isResting = false;
    rewriteInTurn();
  }, REWRITE_INTERVAL_MS);
}

/** @param {() => void} listener */
export function followAddress(listener) {
  listeners.addEventListener('change', listener);
  addEventListener('hashchange', listener);
}

function announce() {
  listeners.dispatchEvent(new Event('change'));
}

/**
 * The integer that `text` spells, or null. An address may hold anything.
 * @param {string | null | undefined} text
 */
export function parseInteger(text) {
  return text && /^-?\d{1,20}$/.test(text) ? BigInt(text) : null;
}

/** @typedef {{start: bigint, end: bigint}} Interval */

/**
 * The interval between two keys, or null unless both are times and in order.
 * @param {string} startKey
 * @param {string} endKey
 * @returns {Interval | null}
 */
export function readInterval(startKey, endKey) {
  const address = readAddress();
  const [start, end] = [startKey, endKey].map((key) => parseInteger(address.get(key)));
  return start !== null && end !== null && start < end ? { start, end } : null;
}
