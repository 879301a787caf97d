// The result of a query, as a table or as the chart that the address chooses.
import { navigate, readAddress } from '../lib/address.js';
import { display, div, element, failure, fill, hint, isShown, notice, span } from '../lib/dom.js';
import { clipped } from '../lib/format.js';
import { dropDown, SegmentedControl } from '../widgets/controls.js';
import { menuButton } from '../widgets/menu.js';
import { ResultChart, SERIES_COLORS } from './chart.js';
import { holdsSliceIds } from './links.js';
import { numericColumns, plotOf } from './plot.js';
import { resultGrid } from './results.js';

/** @import { QueryResult } from '../server/query.js' */
/** @import { ChartChoice } from './plot.js' */

const MAX_NAME_LENGTH = 40;
const KEYS = ['chart', 'chart_x', 'chart_y', 'chart_by'];

export class Output {
  #kinds = new SegmentedControl(
    'Show as',
    [
      ['', 'Table'],
      ['line', 'Line'],
      ['bar', 'Bars'],
    ],
    (kind) => navigate({ chart: kind || null }),
  );
  #x = dropDown('Horizontal axis', [], (name) => navigate({ chart_x: name }));
  #by = dropDown('A line for each', [], (name) => navigate({ chart_by: name || null }));
  #values = menuButton(['Values'], () => this.#valueMenu());
  #stage = div('view');
  #legend = element('ul', { class: 'series', 'aria-label': 'Series' });
  #omissions = element('p', { class: 'omitted', role: 'note' });
  /** The part of the address that was last shown. @type {string | null} */
  #state = null;
  #lifetime = new AbortController();
  #chart = new ResultChart(this.#lifetime.signal);
  #chartArea = div('view', div('caption', this.#legend, this.#omissions), this.#chart.element);
  #result;
  #names;
  #numeric;
  #grid;

  /** @param {QueryResult} result one that has columns */
  constructor(result) {
    this.#result = result;
    this.#numeric = numericColumns(result);
    this.#grid = resultGrid(result);
    // The address names columns, so that a choice outlasts an edit of the query.
    const names = (this.#names = result.columns.map((name, index, all) =>
      name && all.indexOf(name) === index ? name : `${name} (${index + 1})`,
    ));
    /** @param {string} prefix */
    const options = (prefix) =>
      names.map((name) => new Option(prefix + clipped(name, MAX_NAME_LENGTH), name));
    fill(this.#x, new Option('x: the row', ''), ...options('x: '));
    fill(this.#by, new Option('One line', ''), ...options('A line for each '));
    this.element = div(
      'view result',
      result.error ? failure(result.error.message) : null,
      div('toolbar', this.#kinds.element, this.#x, this.#values, this.#by),
      this.#stage,
    );
  }

  close() {
    this.#lifetime.abort();
  }

  update() {
    const state = JSON.stringify(KEYS.map((key) => readAddress().getAll(key)));
    if (state === this.#state) return;
    this.#state = state;
    const choice = this.#choice();
    const focused = document.activeElement;
    const hadFocus = focused && this.element.contains(focused);
    this.#kinds.show(choice?.kind ?? '');
    this.#x.hidden = this.#values.hidden = !choice;
    this.#by.hidden = choice?.kind !== 'line';
    display(this.#stage, choice ? this.#drawn(choice) : this.#grid);
    if (hadFocus && !isShown(focused)) this.#kinds.buttons[0].focus();
  }

  /** @param {ChartChoice} choice */
  #drawn(choice) {
    this.#x.value = this.#names[choice.x] ?? '';
    this.#by.value = this.#names[choice.by] ?? '';
    const plot = plotOf(this.#result, choice);
    if (plot.points.every(({ y }) => y === null)) {
      return notice('Nothing to draw', hint('A chart needs a column that has numbers.'));
    }
    const entries = plot.series.map((name, index) => {
      const swatch = span('swatch');
      swatch.style.background = SERIES_COLORS[index];
      return element('li', {}, swatch, clipped(name, MAX_NAME_LENGTH));
    });
    fill(this.#legend, ...entries);
    this.#omissions.textContent = plot.omissions.join(' ');
    this.#chart.show(plot);
    return this.#chartArea;
  }

  /**
   * A column that the address leaves open, or that the result lacks, is chosen by its kind.
   * @returns {ChartChoice | null}
   */
  #choice() {
    const address = readAddress();
    const kind = address.get('chart');
    if (kind !== 'line' && kind !== 'bar') return null;
    const { columns, origins } = this.#result;
    /** @param {string | null} name */
    const indexOf = (name) => this.#names.indexOf(name ?? '');
    const figures = this.#numeric.filter(
      (i) => !/(^|_)id$/.test(columns[i]) && !holdsSliceIds(columns[i], origins?.[i] ?? null),
    );
    const text = [...columns.keys()].find((index) => !this.#numeric.includes(index));
    const first = figures.length > 1 ? figures[0] : undefined;
    const time = figures.length > 1 ? figures.find((i) => columns[i] === 'ts') : undefined;
    const usualX = (kind === 'line' ? (time ?? first ?? text) : (text ?? first)) ?? -1;
    const askedX = address.get('chart_x');
    const x = askedX === '' || indexOf(askedX) >= 0 ? indexOf(askedX) : usualX;
    const asked = address.getAll('chart_y').map(indexOf);
    const ys = this.#numeric.filter((index) => asked.includes(index));
    const others = figures.filter((index) => index !== x && columns[index] !== 'ts');
    if (!ys.length) ys.push(...[...others, ...figures, ...this.#numeric].slice(0, 1));
    return { kind, x, ys, by: kind === 'line' ? indexOf(address.get('chart_by')) : -1 };
  }

  #valueMenu() {
    const ys = this.#choice()?.ys ?? [];
    if (!this.#numeric.length) return ['No column has numbers'];
    return this.#numeric.map((index) => {
      const isChecked = ys.includes(index);
      const next = isChecked ? ys.filter((other) => other !== index) : [...ys, index];
      const action = () => navigate({ chart_y: next.map((other) => this.#names[other]) });
      return { label: this.#names[index], isChecked, action };
    });
  }
}
