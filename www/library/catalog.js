// The page's copy of the trace list, kept fresh by polling. A run stands for its files in it.
import { readAddress } from '../lib/address.js';
import { messageOf } from '../lib/format.js';
import { findTraces, isPending, listTraces, readRevision } from '../server/traces.js';

/** @import { Trace } from '../server/traces.js' */

const BUSY_POLL_MS = 200;
const IDLE_POLL_MS = 2000;
// A long list is fetched only when it has changed, and then less often.
const LONG_LIST = 1000;
const MIN_POLL_MS_PER_TRACE = 1;

/** @typedef {{file: Trace | undefined, version: string}} Lookup */

export class Catalog {
  /** @type {Trace[] | null} Newest first; null until the first reply. */
  traces = null;
  /** @type {string | null} Why the last poll failed. */
  error = null;
  /** How often this page has added, changed or deleted a trace. */
  edits = 0;
  /** @type {Map<string, Lookup>} By each id in the address that is not in `traces`. */
  #lookups = new Map();
  #onChange;
  #timer = 0;
  #polls = 0;
  /** @type {string | null} Of a long list. */
  #revision = null;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    document.addEventListener('visibilitychange', () => document.hidden || this.refresh());
  }

  /**
   * A listed trace, or a run's file that the address names.
   * @param {string | null} id
   */
  find(id) {
    return this.traces?.find((trace) => trace.id === id) ?? this.#lookups.get(id ?? '')?.file;
  }

  /** Whether the address names a trace that only the next poll can find. */
  needsLookup() {
    return unlistedIds(this.traces ?? []).some((id) => !this.#lookups.has(id));
  }

  /**
   * Lists a trace that was just added or changed, ahead of the next poll.
   * @param {Trace} trace
   */
  put(trace) {
    /** @type {Trace[]} */
    const traces = this.traces ?? [];
    const isListed = traces.some(({ id }) => id === trace.id);
    const replaced = traces.map((old) => (old.id === trace.id ? trace : old));
    this.#updateOptimistically(isListed || trace.run ? replaced : [trace, ...traces]);
  }

  /** @param {string} id of a trace that was just deleted */
  forget(id) {
    this.#updateOptimistically(this.traces?.filter((trace) => trace.id !== id) ?? []);
  }

  /** @param {Trace[]} traces */
  #updateOptimistically(traces) {
    this.traces = traces;
    this.#revision = null;
    this.edits++;
    this.refresh();
    this.#onChange();
  }

  async refresh() {
    clearTimeout(this.#timer);
    const poll = ++this.#polls;
    let traces = this.traces;
    let lookups = this.#lookups;
    let error = null;
    let revision = null;
    try {
      if (traces && traces.length > LONG_LIST) revision = await readRevision();
      if (!traces || !revision || revision !== this.#revision) traces = await listTraces();
      lookups = await this.#lookUp(traces);
    } catch (reason) {
      error = messageOf(reason);
      revision = null;
    }
    // Drop a reply that a newer poll has superseded: it may lack an upload or list a deleted trace.
    if (poll !== this.#polls) return;
    const fetched = traces === this.traces ? 0 : (traces?.length ?? 0);
    this.traces = traces;
    this.#revision = revision;
    this.#lookups = lookups;
    this.error = error;
    if (!document.hidden) {
      const delay = !error && traces?.some(isPending) ? BUSY_POLL_MS : IDLE_POLL_MS;
      const pause = fetched * MIN_POLL_MS_PER_TRACE;
      this.#timer = setTimeout(() => this.refresh(), Math.max(delay, pause));
    }
    this.#onChange();
  }

  /**
   * A file is fetched again only once its run has changed, or a trace was edited.
   * @param {Trace[]} traces
   */
  async #lookUp(traces) {
    /** @param {Trace | undefined} file */
    const versionOf = (file) =>
      `${this.edits} ${traces.find(({ id }) => id === file?.run)?.ranks?.version}`;
    /** @type {Map<string, Lookup>} */
    const lookups = new Map();
    for (const id of unlistedIds(traces)) {
      const old = this.#lookups.get(id);
      const file =
        old && old.version === versionOf(old.file)
          ? old.file
          : (await findTraces({ search: id })).find((trace) => trace.id === id && trace.run);
      lookups.set(id, { file, version: versionOf(file) });
    }
    return lookups;
  }
}

/**
 * The ids in the address that may be those of a run's files.
 * @param {Trace[]} traces
 */
function unlistedIds(traces) {
  const ids = ['trace', 'base'].map((key) => readAddress().get(key) ?? '');
  const hasRuns = traces.some(({ ranks }) => ranks);
  return ids.filter((id) => hasRuns && id && !traces.some((trace) => trace.id === id));
}
