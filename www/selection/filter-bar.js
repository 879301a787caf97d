// Shows the active filters as chips, with controls to add, remove and undo them.
import { canUndo, readAddress } from '../lib/address.js';
import { div, element, fill, span } from '../lib/dom.js';
import { clipped, exactTime, shortTime, shownName } from '../lib/format.js';
import { bindPageKeys } from '../lib/keys.js';
import { parseIdentity, readable } from '../lib/patterns.js';
import { boundsOf, mayHaveStacks } from '../server/traces.js';
import { button, dropDown, iconButton } from '../widgets/controls.js';
import { icon } from '../widgets/icons.js';
import { menuButton } from '../widgets/menu.js';
import { compareMenu, filterMenu } from './filter-menu.js';
import { lastPart, startsWithPath } from './libraries.js';
import { EXACT_FILTERS, FILTER_KEYS, measureTitle, PATTERN_FILTERS } from './selection.js';

/** @import { TraceContext } from '../shell/workspace.js' */

const MAX_CHIP_LENGTH = 48;

export class FilterBar {
  #chips = element('ul', { class: 'chips', 'aria-label': 'Filters' });
  #shown = '';
  #context;
  #metric;
  #undo;

  /**
   * @param {TraceContext} context
   * @param {{hasMetric?: boolean, estimatesStacks?: boolean}} options `hasMetric` is false if the
   *   view chooses the metric. A view that estimates stacks can filter any trace
   */
  constructor(context, { hasMetric = true, estimatesStacks = false } = {}) {
    const { trace, selection, closed } = (this.#context = context);
    this.#metric = dropDown(
      'Metric',
      selection.measures.map(measureTitle).map((title) => [title, title]),
      (title) => selection.setMeasure(title),
    );
    this.#metric.hidden = !hasMetric || trace.metrics.length < 2;
    this.#undo = iconButton('undo', 'Undo (Ctrl+Z)', () => selection.undo());
    this.element = div(
      'filter-bar',
      this.#metric,
      (estimatesStacks || mayHaveStacks(context.contents)) &&
        menuButton([icon('filter'), 'Filter'], () => filterMenu(context)),
      menuButton(['Compare'], () => compareMenu(context)),
      this.#chips,
      this.#undo,
    );
    bindPageKeys(this.element, closed, {
      'Mod+z': () => selection.undo(),
      r: () => selection.flip('collapse_recursion'),
    });
  }

  update() {
    const { selection } = this.#context;
    const query = selection.query();
    this.#metric.value = measureTitle(selection.measure);
    this.#undo.hidden = !canUndo();
    if (String(query) === this.#shown) return;
    this.#shown = String(query);
    const filters = [...this.#rangeChips(), ...this.#filterChips()];
    const clear = () => selection.change(Object.fromEntries(FILTER_KEYS.map((key) => [key, null])));
    fill(
      this.#chips,
      ...this.#comparisonChips(),
      ...filters,
      filters.length > 1 && element('li', {}, button('Clear all', clear, { class: 'quiet' })),
    );
  }

  #filterChips() {
    const { selection } = this.#context;
    const chips = Object.entries({ ...EXACT_FILTERS, ...PATTERN_FILTERS }).flatMap(([key, kind]) =>
      readAddress()
        .getAll(key)
        .map((value) => {
          const text = key in EXACT_FILTERS ? value : valueText(value);
          const node = chip(kind, text, () => selection.remove(key, value));
          if (parseIdentity(value)) node.title = value;
          return node;
        }),
    );
    if (!selection.isOn('collapse_recursion')) return chips;
    return [...chips, chip('Recursion', 'collapsed', () => selection.flip('collapse_recursion'))];
  }

  #rangeChips() {
    const { trace, selection } = this.#context;
    if (!readAddress().has('start') && !readAddress().has('end')) return [];
    const clear = () => selection.setRange(null);
    const { range } = selection;
    if (!range) return [chip('Range', 'as in the address', clear)];
    const offset = range.start - boundsOf(trace).first;
    const node = chip(
      'Range',
      `${shortTime(range.end - range.start)} at ${shortTime(offset)}`,
      clear,
    );
    node.title = `${exactTime(range.end - range.start)} from timestamp ${range.start}`;
    return [node];
  }

  #comparisonChips() {
    const { trace, selection, catalog } = this.#context;
    const base = readAddress().get('base');
    if (!base) return [];
    const other = catalog.find(base);
    const name = other?.name ?? base;
    const swap = () => {
      // The range is on the clock of the trace that is shown.
      const { range } = selection;
      const shift = other ? boundsOf(other).first - boundsOf(trace).first : 0n;
      selection.setRange(range && { start: range.start + shift, end: range.end + shift }, {
        trace: base,
        base: trace.id,
      });
    };
    const normalize = button('Normalize', () => selection.flip('normalize'), {
      class: 'quiet',
      title: 'Scale this trace to the total of the other',
      'aria-pressed': String(selection.isOn('normalize')),
    });
    return [
      chip('Change from', name, () => selection.change({ base: null, normalize: null })),
      element('li', {}, button('Swap', swap, { class: 'quiet' }), normalize),
    ];
  }
}

/**
 * A pattern or an identity in short, such as "run app.js:6" or "worker, tid 7".
 * @param {string} value
 */
function valueText(value) {
  const identity = parseIdentity(value);
  if (!identity) return readable(value);
  const { name, file, module, line } = identity;
  const ids = ['tid', 'pid', 'id'].flatMap((id) => (identity[id] ? `${id} ${identity[id]}` : []));
  if (name === undefined) return file || module || ids.join(', ') || '(none)';
  const path = lastPart(file || module || '');
  const location = name.includes(path) ? '' : ` ${path}${line ? `:${line}` : ''}`;
  return [shownName(name) + location, ...ids].join(', ');
}

/**
 * @param {string} kind
 * @param {string} text
 * @param {() => void} remove
 */
function chip(kind, text, remove) {
  // The end of a path says more than its start.
  const isLongPath = text.length > MAX_CHIP_LENGTH && startsWithPath(text);
  const shown = isLongPath ? `…${text.slice(-MAX_CHIP_LENGTH)}` : clipped(text, MAX_CHIP_LENGTH);
  return element(
    'li',
    { class: 'chip', title: text },
    span('hint', kind),
    ' ',
    shown,
    iconButton('close', `Remove: ${kind} ${text}`, remove),
  );
}
