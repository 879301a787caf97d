// The stored traces.
import { withChanges } from '../lib/address.js';
import { send } from './client.js';
import { textRows } from './query.js';
import { getJson, sendJson } from './requests.js';

/**
 * @typedef {object} Trace
 * @property {string} id
 * @property {string} name
 * @property {string[]} tags
 * @property {{size: number, sha256: string} | null} upload null unless the trace was uploaded
 * @property {boolean} evicted whether it has to be imported again before it can be read
 * @property {string | null} format
 * @property {string} created
 * @property {string} recorded
 * @property {'queued' | 'importing' | 'ready' | 'failed'} state
 * @property {number} progress
 * @property {{code: string, message: string} | null} error
 * @property {string | null} start
 * @property {string | null} end
 * @property {Record<string, number> | null} counts
 * @property {{name: string, unit: string | null}[]} metrics the default first
 * @property {{kind: string, count: number, first_offset: ?number, message: string}[]} warnings
 * @property {BareModule[]} missing_symbols the costliest first
 * @property {string | null} run the id of the run that this file is in
 * @property {number | null} rank its rank there
 * @property {Ranks | null} ranks null unless it is a run
 * @property {number} [step_count] only a trace in ClickHouse has this and `median_step`
 * @property {number | null} [median_step]
 */

/**
 * @typedef {object} BareModule One that has frames without a symbol.
 * @property {string} file
 * @property {string | null} build_id
 * @property {number} addresses
 * @property {string | null} metric what the shares are of
 * @property {number} self_share
 * @property {number} total_share
 */

/**
 * @typedef {object} Ranks
 * @property {number} count
 * @property {number | null} world_size
 * @property {number | null} first_step
 * @property {number | null} last_step
 * @property {number} version rises when the run's files change
 */

/**
 * @typedef {object} Contents What a ready trace holds, beyond its counts.
 * @property {boolean} hasStacks false if any source has only a call graph
 * @property {string[]} ranks their numbers, ascending
 * @property {string[]} sources the names of those that no rank tells from the others
 * @property {string[]} sharedLabels those that several sources have
 * @property {string[]} threads their names or tids, without repeats
 * @property {string[]} heaps
 * @property {string[]} categories of frames, sorted
 */

const MAX_NAMES = 500;
const MAX_RANKS = 4096;

/**
 * All traces, or those that the selectors choose, newest first. A run stands for its files.
 * @param {URLSearchParams} [selectors]
 * @param {AbortSignal} [signal]
 */
export async function listTraces(selectors, signal) {
  /** @type {Trace[]} */
  const traces = [];
  let cursor = null;
  do {
    const query = withChanges({ runs: '1', limit: '1000', cursor }, selectors);
    /** @type {{traces: Trace[], next: string | null}} */
    const page = await getJson('traces', query, signal);
    traces.push(...page.traces);
    cursor = page.next;
  } while (cursor !== null);
  return traces;
}

/** A text that changes whenever the list of traces does; null if a proxy has dropped it. */
export async function readRevision() {
  const response = await send('traces', { query: { limit: '1' } });
  await response.text();
  return response.headers.get('Traces-Revision');
}

/**
 * In order of rank.
 * @param {string} run
 */
export async function listRunFiles(run) {
  const files = await listTraces(new URLSearchParams({ run }));
  return files.sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
}

/**
 * The newest traces that match, with the files of runs among them.
 * @param {{search: string, tag?: string[]}} query
 * @returns {Promise<Trace[]>}
 */
export async function findTraces(query) {
  return (await getJson('traces', query)).traces;
}

/**
 * @param {string} id
 * @param {AbortSignal} [signal]
 * @returns {Promise<Trace>}
 */
export function getTrace(id, signal) {
  return getJson(`traces/${id}`, {}, signal);
}

/**
 * Resolves once the server has the trace ready to be read. For a run, that is its merge.
 * @param {string} id
 * @param {AbortSignal} signal
 */
export function prepareTrace(id, signal) {
  return textRows(id, 'SELECT 1', signal);
}

/** @param {string} id */
export function deleteTrace(id) {
  return sendJson('DELETE', `traces/${id}`);
}

/**
 * @param {string} id
 * @param {{name?: string, add_tags?: string[], remove_tags?: string[]}} changes
 * @returns {Promise<Trace>}
 */
export function changeTrace(id, changes) {
  return sendJson('PATCH', `traces/${id}`, changes);
}

/** @param {Trace} trace an upload */
export function originalPath(trace) {
  return `traces/${trace.id}/original`;
}

/**
 * @param {string[]} traces their ids
 * @param {string} name
 * @returns {Promise<Trace>}
 */
export function mergeTraces(traces, name) {
  return sendJson('POST', 'merges', { traces, name });
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 * @returns {Promise<Contents>}
 */
export async function readContents(id, signal) {
  const shared = 'label FROM sources GROUP BY label HAVING count(*) > 1';
  const isRank = `label GLOB 'rank [0-9]*'`;
  const lists = {
    callGraphs: 'source_id FROM function_totals',
    ranks: `CAST(substr(label, 6) AS INTEGER) FROM sources WHERE ${isRank} ORDER BY 2`,
    sources: `name FROM sources WHERE (${isRank}) IS NOT 1 OR label IN (SELECT ${shared})`,
    sharedLabels: shared,
    threads: `coalesce(nullif(name, ''), tid) FROM threads`,
    heaps: 'name FROM heaps',
    categories: 'category FROM frames',
  };
  /** @param {string} list */
  const limit = (list) => (['ranks', 'sharedLabels'].includes(list) ? MAX_RANKS : MAX_NAMES);
  const sql = Object.entries(lists)
    .map(
      ([list, what]) => `SELECT * FROM (SELECT DISTINCT '${list}', ${what} LIMIT ${limit(list)})`,
    )
    .join(' UNION ALL ');
  const rows = await textRows(id, sql, signal);
  const [callGraphs, ranks, sources, sharedLabels, threads, heaps, joined] = Object.keys(lists).map(
    (list) => rows.flatMap(([kind, name]) => (kind === list && name ? [name] : [])),
  );
  // Chrome joins the categories of an event with commas.
  const parts = joined.flatMap((category) => category.split(',').map((part) => part.trim()));
  const categories = [...new Set(parts)].filter(Boolean).sort();
  sources.sort(new Intl.Collator('en', { numeric: true }).compare);
  return {
    hasStacks: !callGraphs.length,
    ranks,
    sources,
    sharedLabels,
    threads,
    heaps,
    categories,
  };
}

/**
 * A merge may have stacks even if some sources do not, since those can be filtered out.
 * @param {Contents} contents
 */
export function mayHaveStacks({ hasStacks, ranks, sources }) {
  return hasStacks || ranks.length + sources.length > 1;
}

/** @param {Trace} trace */
export function isPending(trace) {
  return trace.state === 'queued' || trace.state === 'importing';
}

/**
 * The first and last timestamp.
 * @param {Trace} trace
 */
export function boundsOf(trace) {
  return { first: BigInt(trace.start ?? 0), last: BigInt(trace.end ?? 0) };
}

/**
 * @param {Trace} trace
 * @param {string} name
 */
export function hasMetric(trace, name) {
  return trace.metrics.some((metric) => metric.name === name);
}
