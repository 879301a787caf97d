// The traces in ClickHouse. A daemon that publishes there also runs its work on many traces there.
import { withChanges } from '../lib/address.js';
import { fetchTop, fetchTopFrom } from './analysis.js';
import { getJson } from './requests.js';

/** @import { Trace } from './traces.js' */

/** @type {boolean | undefined} */
let hasClickHouse;

/** @param {AbortSignal} signal */
export async function usesClickHouse(signal) {
  return (hasClickHouse ??= Boolean((await getJson('info', {}, signal)).clickhouse));
}

/**
 * Those that the selectors choose, of all servers, the most recently recorded first.
 * @param {URLSearchParams} selectors
 * @param {AbortSignal} signal
 * @returns {Promise<Trace[]>}
 */
export async function listPublished(selectors, signal) {
  return (await getJson('published', selectors, signal)).traces;
}

/**
 * Like fetchTop, for a trace that may be only in ClickHouse.
 * @param {string} trace its id
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 */
export async function fetchTopOfChosen(trace, query, signal) {
  if (!(await usesClickHouse(signal))) return fetchTop(trace, query, signal);
  return fetchTopFrom('top', withChanges({ together: '1', trace }, query), signal);
}
