// The page's copy of the trace list, kept fresh by polling.
import { messageOf } from '../lib/format.js';
import { isPending, listTraces } from '../server/traces.js';

/** @import { Trace } from '../server/traces.js' */

const BUSY_POLL_MS = 200;
const IDLE_POLL_MS = 2000;

export class Catalog {
  /** @type {Trace[] | null} Newest first; null until the first reply. */
  traces = null;
  /** @type {string | null} Why the last poll failed. */
  error = null;
  #onChange;
  #timer = 0;
  #polls = 0;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    document.addEventListener('visibilitychange', () => document.hidden || this.refresh());
  }

  /**
   * Lists a trace that was just added or changed, ahead of the next poll.
   * @param {Trace} trace
   */
  put(trace) {
    /** @type {Trace[]} */
    const traces = this.traces ?? [];
    const isListed = traces.some(({ id }) => id === trace.id);
    this.#updateOptimistically(
      isListed ? traces.map((old) => (old.id === trace.id ? trace : old)) : [trace, ...traces],
    );
  }

  /** @param {string} id of a trace that was just deleted */
  forget(id) {
    this.#updateOptimistically(this.traces?.filter((trace) => trace.id !== id) ?? []);
  }

  /** @param {Trace[]} traces */
  #updateOptimistically(traces) {
    this.traces = traces;
    this.refresh();
    this.#onChange();
  }

  async refresh() {
    clearTimeout(this.#timer);
    const poll = ++this.#polls;
    let traces = this.traces;
    let error = null;
    try {
      traces = await listTraces();
    } catch (reason) {
      error = messageOf(reason);
    }
    // Drop a reply that a newer poll has superseded: it may lack an upload or list a deleted trace.
    if (poll !== this.#polls) return;
    this.traces = traces;
    this.error = error;
    if (!document.hidden) {
      const delay = !error && traces?.some(isPending) ? BUSY_POLL_MS : IDLE_POLL_MS;
      this.#timer = setTimeout(() => this.refresh(), delay);
    }
    this.#onChange();
  }
}
