// The timeline's search, as the address has it and as the server takes it.
import { parseInteger, readAddress } from '../lib/address.js';
import { addressOfBox, selectedInAddress } from './items.js';

/** @import { Changes } from '../lib/address.js' */

/** @type {[value: string, title: string][]} */
export const FIELDS = [
  ['all', 'Anywhere'],
  ['name', 'In names'],
  ['category', 'In categories'],
  ['args', 'In arguments'],
];
const ORDERS = ['ts', '-ts', 'dur', '-dur'];

export const ALL_DURATIONS = { min_dur: null, max_dur: null };
/** Only the list shows these choices, so they end with it. */
export const NO_LIST = { ...ALL_DURATIONS, matches: null, find_in: null, name_of: null };

/** Whether the matches are listed. */
export function isListed() {
  const address = readAddress();
  return Boolean(address.get('find')) && address.has('matches');
}

/**
 * What is searched for, or null if nothing is.
 * @returns {Changes | null}
 */
export function searchedFor() {
  const address = readAddress();
  const text = address.get('find');
  if (!text) return null;
  if (!isListed()) return { text };
  if (address.get('name_of')) return { name_of: address.get('name_of') };
  const field = FIELDS.slice(1).find(([value]) => value === address.get('find_in'));
  return { text, in: field?.[0] ?? null };
}

/** How the list orders and narrows the matches. Stepping follows it. */
export function listOptions() {
  const address = isListed() ? readAddress() : new URLSearchParams();
  /** @param {string} key */
  const duration = (key) => parseInteger(address.get(key))?.toString() ?? null;
  const sort = ORDERS.find((order) => order === address.get('matches')) ?? 'ts';
  return { sort, min_dur: duration('min_dur'), max_dur: duration('max_dur') };
}

/** The selected slice or sampled frame, as the server names it. */
export function selectedKey() {
  const selected = selectedInAddress();
  if (!selected) return null;
  if ('sliceId' in selected) return String(selected.sliceId);
  return [selected.threadId, selected.stackId, selected.ts, selected.dur].join('.');
}

/** @param {import('../server/timeline.js').VisibleSlice} match */
export function keyOfMatch(match) {
  const { slice, sample } = addressOfBox(match);
  return String(slice ?? sample);
}
