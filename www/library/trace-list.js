// The list of stored traces in the sidebar.
import { traceLink } from '../lib/address.js';
import { element, iconButton } from '../lib/dom.js';
import { counted } from '../lib/format.js';
import { isPending } from './catalog.js';
import { describeTrace } from './describe.js';

/** @import { Trace } from '../server/client.js' */

export class TraceList {
  element = element('ul', { class: 'entries', 'aria-label': 'Traces' });
  /** @type {Map<string, TraceEntry>} */
  #entries = new Map();
  #onRemove;

  /** @param {(trace: Trace) => void} onRemove */
  constructor(onRemove) {
    this.#onRemove = onRemove;
  }

  /**
   * Entries are updated in place, so that a poll takes away neither the focus nor a click.
   * @param {Trace[]} traces
   * @param {string | null} currentId
   */
  show(traces, currentId) {
    const ids = new Set(traces.map((trace) => trace.id));
    for (const [id, entry] of this.#entries) {
      if (ids.has(id)) continue;
      entry.element.remove();
      this.#entries.delete(id);
    }
    let next = this.element.firstElementChild;
    for (const trace of traces) {
      const entry = this.#entries.get(trace.id) ?? new TraceEntry(trace, this.#onRemove);
      this.#entries.set(trace.id, entry);
      entry.show(trace, trace.id === currentId);
      if (entry.element === next) next = next.nextElementSibling;
      else this.element.insertBefore(entry.element, next);
    }
  }
}

class TraceEntry {
  #name = element('span', { class: 'name' });
  #state = element('span');
  #warnings = element('span', { class: 'state warning' });
  #progress = element('progress', { 'aria-label': 'Import progress' });
  #link = element('a', {}, this.#name, this.#state, this.#warnings, this.#progress);
  #shown = '';
  #trace;
  #remove;

  /**
   * @param {Trace} trace
   * @param {(trace: Trace) => void} onRemove
   */
  constructor(trace, onRemove) {
    this.#trace = trace;
    this.#link.href = traceLink(trace.id);
    this.#remove = iconButton('×', 'Delete', () => onRemove(this.#trace));
    this.element = element('li', {}, this.#link, this.#remove);
  }

  /**
   * @param {Trace} trace
   * @param {boolean} isCurrent
   */
  show(trace, isCurrent) {
    const shown = JSON.stringify([trace, isCurrent]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#trace = trace;
    this.#link.ariaCurrent = String(isCurrent);
    this.#link.title = `${trace.name}\nAdded ${new Date(trace.created).toLocaleString()}`;
    this.#name.textContent = trace.name;
    this.#state.textContent = describeTrace(trace);
    this.#state.className = trace.state === 'failed' ? 'state failure' : 'state';
    this.#warnings.textContent = counted(trace.warnings.length, 'warning');
    this.#warnings.hidden = !trace.warnings.length;
    this.#progress.value = trace.progress;
    this.#progress.hidden = !isPending(trace);
    this.#remove.title = `${isPending(trace) ? 'Cancel the import of' : 'Delete'} ${trace.name}`;
    this.#remove.ariaLabel = this.#remove.title;
  }
}
