// The table of stored traces.
import { linkTo } from '../lib/address.js';
import { element, fill, span } from '../lib/dom.js';
import { amount, shortDate } from '../lib/format.js';
import { mayWrite } from '../server/session.js';
import { isPending, originalPath } from '../server/traces.js';
import { iconButton } from '../widgets/controls.js';
import { download } from '../widgets/download.js';
import { columnHeader } from '../widgets/grid.js';
import { editTags, rename } from './actions.js';
import { confirmDeletion, deleteTraces } from './deletion.js';
import {
  describeLength,
  describeState,
  evictedButton,
  importProgress,
  lengthOf,
  warningsButton,
} from './describe.js';
import { tagButton } from './tags.js';

/** @import { Trace } from '../server/traces.js' */

const NAMES = new Intl.Collator(undefined, { numeric: true });

/** @param {Trace} trace */
const sizeOf = ({ counts }) => (counts ? counts.slices + counts.samples + counts.allocations : 0);

/**
 * @param {Trace} a
 * @param {Trace} b
 */
export const byRecording = (a, b) => Date.parse(a.recorded) - Date.parse(b.recorded);

/** @type {Record<string, {title: string, compare(a: Trace, b: Trace): number, isText?: true}>} */
const ORDERS = {
  name: { title: 'Name', compare: (a, b) => NAMES.compare(a.name, b.name), isText: true },
  format: {
    title: 'Format',
    compare: (a, b) => NAMES.compare(a.format ?? '', b.format ?? ''),
    isText: true,
  },
  size: { title: 'Contents', compare: (a, b) => sizeOf(b) - sizeOf(a) },
  length: { title: 'Length', compare: (a, b) => Number(lengthOf(b) - lengthOf(a)) },
  recorded: { title: 'Recorded', compare: (a, b) => byRecording(b, a) },
  // The server lists the newest first.
  added: { title: 'Added', compare: () => 0 },
};

/**
 * @param {Trace[]} traces
 * @param {string} sort a key of ORDERS; a leading minus reverses the order
 */
export function sorted(traces, sort) {
  const result = [...traces].sort((ORDERS[sort.replace('-', '')] ?? ORDERS.added).compare);
  return sort.startsWith('-') ? result.reverse() : result;
}

export class TraceTable {
  #head = element('div', { role: 'row', class: 'head' });
  element = element('div', { role: 'table', class: 'traces', 'aria-label': 'Traces' }, this.#head);
  /** @type {Set<string>} */
  checked = new Set();
  /** @type {Map<string, {node: HTMLElement, box: HTMLInputElement, shown: string}>} */
  #rows = new Map();
  #sort = '';
  #catalog;
  #runFiles;
  #listener;

  /**
   * @param {import('./catalog.js').Catalog} catalog
   * @param {import('./run-files.js').RunFiles} runFiles
   * @param {{check(): void, sort(sort: string): void}} listener
   */
  constructor(catalog, runFiles, listener) {
    this.#runFiles = runFiles;
    this.#catalog = catalog;
    this.#listener = listener;
  }

  /**
   * Updates rows in place, so that a poll neither steals the focus nor swallows a click.
   * @param {Trace[]} traces with the files of each expanded run after it
   * @param {string} sort
   */
  show(traces, sort) {
    if (sort !== this.#sort) this.#showHead(sort);
    const ids = new Set(traces.map((trace) => trace.id));
    for (const [id, { node }] of this.#rows) {
      if (ids.has(id)) continue;
      node.remove();
      this.#rows.delete(id);
    }
    let next = this.#head.nextElementSibling;
    for (const trace of traces) {
      const node = this.#rowOf(trace);
      node.classList.toggle('file', ids.has(trace.run ?? ''));
      if (node === next) next = next.nextElementSibling;
      else this.element.insertBefore(node, next);
    }
  }

  /** @param {string} sort */
  #showHead(sort) {
    this.#sort = sort;
    const headers = Object.entries(ORDERS).map(([key, { title, isText }]) => {
      const isSorted = sort.replace('-', '') === key;
      const order = Boolean(isText) === (sort === key) ? 'ascending' : 'descending';
      const onSort = () => this.#listener.sort(sort === key ? `-${key}` : key);
      return columnHeader({ title, sort: onSort, order: isSorted ? order : undefined });
    });
    fill(this.#head, columnHeader({ title: '' }), ...headers, columnHeader({ title: '' }));
  }

  /** @param {Trace} trace */
  #rowOf(trace) {
    const row = this.#rows.get(trace.id) ?? this.#addRow(trace.id);
    // A change of progress alone must not rebuild the row, which would replace its Cancel button.
    const shown = JSON.stringify([{ ...trace, progress: 0 }, mayWrite()]);
    if (shown !== row.shown) fill(row.node, ...this.#cells(trace, row.box));
    if (isPending(trace)) row.node.querySelector('.state')?.replaceWith(stateCell(trace));
    row.shown = shown;
    row.box.checked = this.checked.has(trace.id);
    const isExpanded = String(this.#runFiles.isExpanded(trace));
    row.node.querySelector('.expander')?.setAttribute('aria-expanded', isExpanded);
    return row.node;
  }

  /** @param {string} id */
  #addRow(id) {
    const box = element('input', { type: 'checkbox' });
    box.addEventListener('change', () => {
      if (!this.checked.delete(id)) this.checked.add(id);
      this.#listener.check();
    });
    const row = { node: element('div', { role: 'row' }), box, shown: '' };
    this.#rows.set(id, row);
    return row;
  }

  /**
   * @param {Trace} trace
   * @param {HTMLInputElement} box
   */
  #cells(trace, box) {
    const { id, name, tags, format, recorded, created } = trace;
    box.ariaLabel = `Select ${name}`;
    return [
      cell('', box),
      cell(
        'name',
        this.#expander(trace),
        element('a', { href: linkTo({ trace: id }), title: name }, name),
        warningsButton(trace),
        evictedButton(trace),
        ...tags.map(tagButton),
      ),
      cell('', format && span('label-box', format)),
      stateCell(trace),
      cell('hint', describeLength(trace)),
      cell('recorded hint', shortDate(recorded)),
      cell('hint', shortDate(created)),
      cell('actions', originalButton(trace), ...(mayWrite() ? this.#changeButtons(trace) : [])),
    ];
  }

  /** @param {Trace} trace */
  #expander(trace) {
    if (!trace.ranks) return null;
    const node = iconButton('next', `Files of ${trace.name}`, () => this.#runFiles.toggle(trace));
    node.classList.add('expander');
    return node;
  }

  /** @param {Trace} trace */
  #changeButtons(trace) {
    const catalog = this.#catalog;
    const { name } = trace;
    const isReady = trace.state === 'ready';
    const removal = `${isPending(trace) ? 'Cancel the import of' : 'Delete'} ${name}`;
    const remove = async () => (await confirmDeletion([trace])) && deleteTraces(catalog, [trace]);
    return [
      isReady && iconButton('tag', `Edit the tags of ${name}`, () => editTags(catalog, trace)),
      isReady && iconButton('edit', `Rename ${name}`, () => rename(catalog, trace)),
      iconButton(isPending(trace) ? 'close' : 'trash', removal, remove),
    ];
  }
}

/** @param {Trace} trace */
function originalButton(trace) {
  if (!trace.upload) return null;
  const label = `Download ${trace.name} as uploaded (${amount(trace.upload.size, 'bytes')})`;
  return iconButton('download', label, () => download(originalPath(trace)));
}

/** @param {Trace} trace */
function stateCell(trace) {
  const className = trace.state === 'failed' ? 'state failure' : 'state hint';
  return cell(className, describeState(trace), isPending(trace) && importProgress(trace));
}

/**
 * @param {string} className
 * @param {import('../lib/dom.js').Child[]} children
 */
function cell(className, ...children) {
  return element('div', { role: 'cell', class: className }, ...children);
}
