// The controls that choose what is plotted.
import { figureColumns, nameColumn } from '../functions/columns.js';
import { addressOfFunction } from '../functions/identity.js';
import { navigate, withChanges } from '../lib/address.js';
import { display, div, fill, hint, notice, span } from '../lib/dom.js';
import { shownName } from '../lib/format.js';
import { bindFocusKeys } from '../lib/keys.js';
import { searchPattern } from '../lib/patterns.js';
import { lastPart, locationOf } from '../selection/libraries.js';
import { fetchTopOfChosen } from '../server/published.js';
import { hasMetric } from '../server/traces.js';
import { Editor } from '../sql/editor.js';
import { button, dropDown, SearchBox, SegmentedControl } from '../widgets/controls.js';
import { openDialog } from '../widgets/dialog.js';
import { Grid } from '../widgets/grid.js';
import { icon } from '../widgets/icons.js';
import { Pane } from '../widgets/pane.js';
import { KINDS } from './measure.js';

/** @import { TopRow } from '../server/analysis.js' */
/** @import { Trace } from '../server/traces.js' */
/** @import { Measure } from './measure.js' */

const MAX_FUNCTIONS = '200';

export class MeasureBar {
  #kinds = new SegmentedControl('What to plot', Object.entries(KINDS), (plot) =>
    navigate({ plot }),
  );
  #metrics = dropDown('Metric', [], (metric) => navigate({ metric, at: null }));
  #function = button([], () => this.#pickFunction(), { class: 'pick', title: 'Choose a function' });
  #costs = new SegmentedControl(
    'Cost',
    Object.entries({ self: 'Self', total: 'With callees' }),
    (cost) => navigate({ cost }),
  );
  #units = dropDown(
    'Unit',
    Object.entries({ '': 'A number', ns: 'Nanoseconds', bytes: 'Bytes' }),
    (unit) => navigate({ unit: unit || null }),
  );
  #run = button([icon('run'), 'Run'], () => this.#submit(), { title: 'Ctrl+Enter' });
  #queryHint = hint('It runs on each trace, and must give one row that starts with a number.');
  /** @type {Editor | null} Made on first use, since it loads CodeMirror. */
  #editor = null;
  #sql = '';
  /** @type {{trace: Trace, metric: string, at: string | null} | null} For the picker. */
  #source = null;

  element = div(
    'filter-bar',
    this.#kinds.element,
    this.#metrics,
    this.#function,
    this.#costs.element,
    this.#units,
    this.#run,
    this.#queryHint,
  );
  /** Holds the query's editor. */
  queryArea = div('query');

  /**
   * @param {Measure} measure
   * @param {Trace[]} traces the chosen ones, the most recently recorded first
   */
  show({ kind, metric, at, unit, frame, cost, sql }, traces) {
    const names = new Set([...traces.flatMap(({ metrics }) => metrics.map((m) => m.name)), metric]);
    const trace = traces.find((trace) => hasMetric(trace, metric));
    this.#source = trace ? { trace, metric, at } : null;
    this.#kinds.show(kind);
    fill(this.#metrics, ...[...names].map((name) => new Option(name))).value = metric;
    this.#metrics.hidden = kind !== 'total' && kind !== 'function';

    const location = frame && lastPart(locationOf(frame));
    const name = span('', frame ? shownName(frame.name) : 'Choose a function');
    fill(this.#function, icon('search'), name, location ? span('hint', location) : null);
    this.#function.disabled = !trace;
    this.#costs.show(cost);
    for (const node of [this.#function, this.#costs.element]) node.hidden = kind !== 'function';

    const queryParts = [this.#units, this.#run, this.#queryHint, this.queryArea];
    for (const node of queryParts) node.hidden = kind !== 'query';
    if (kind !== 'query') return;
    this.#units.value = unit ?? '';
    this.#editor ??= new Editor('trends', { run: () => this.#submit() });
    display(this.queryArea, this.#editor.element);
    if (sql !== this.#sql) this.#editor.show((this.#sql = sql));
  }

  #submit() {
    if (!this.#editor) return;
    this.#editor.markAsRun(this.#editor.text);
    navigate({ sql: this.#editor.text });
  }

  #pickFunction() {
    if (!this.#source) return;
    const { trace, metric, at } = this.#source;
    const lifetime = new AbortController();
    const pane = new Pane('function-list', lifetime.signal);
    /** @type {TopRow[]} */
    let rows = [];
    /** @param {TopRow} row */
    const choose = (row) => {
      dialog.close();
      navigate(addressOfFunction(row));
    };
    /** @type {Grid<TopRow>} */
    const grid = new Grid('Functions', { open: choose });
    /** @param {string | null} text */
    const list = (text) => {
      const query = withChanges({ metric, at, search: searchPattern(text), limit: MAX_FUNCTIONS });
      pane.load(
        String(query),
        (signal) => {
          rows = [];
          return fetchTopOfChosen(trace.id, query, signal);
        },
        (top) => {
          rows = top.rows;
          const columns = [nameColumn('Function', top.rows), ...figureColumns(top).slice(0, 2)];
          return rows.length ? grid.show(columns, rows) : notice('No such function');
        },
      );
    };
    const search = new SearchBox('Find functions', list, async () => {
      await pane.loaded;
      if (rows.length) choose(rows[0]);
    });
    bindFocusKeys(search.input, {
      Escape: () => dialog.close(),
      ArrowDown: () => {
        grid.element.focus();
        grid.select(0);
      },
    });
    const dialog = openDialog(`Functions of ${trace.name}`, search.element, pane.element);
    dialog.addEventListener('close', () => lifetime.abort());
    search.input.focus();
    list(null);
  }
}
