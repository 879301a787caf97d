// Stacked bars of times, as a table. The legend gives the exact figures of the row that is pointed
// at. If the rows do not all fit, a chart above the table shows them side by side.
import { div, element, fill, span } from '../lib/dom.js';
import { sum } from '../lib/numbers.js';
import { ColumnChart } from './column-chart.js';
import { follow } from './links.js';
import { exactDuration, linkedGrid, textColumn, timeColumn } from './table.js';

/**
 * @typedef {object} Figure
 * @property {string} title
 * @property {string} [color] a CSS variable, if the figure is a part of the bar
 */

/**
 * @typedef {object} Bar
 * @property {string} label
 * @property {string} href
 * @property {number[]} values one for each figure
 * @property {number[]} lengths one for each figure that has a colour
 * @property {string} [remark]
 */

// As many as a table shows without scrolling; see summary.css.
const MAX_ROWS_WITHOUT_CHART = 8;

export class Bars {
  #legend = element('div', { class: 'key', role: 'status' });
  #figures;
  #bars;
  #grid;
  #chart;

  /**
   * @param {string} noun what a bar stands for
   * @param {Figure[]} figures
   * @param {Bar[]} bars at least one
   * @param {AbortSignal} closed
   */
  constructor(noun, figures, bars, closed) {
    this.#figures = figures;
    this.#bars = bars;
    const colors = figures.flatMap(({ color }) => color ?? []);
    const longest = bars.reduce((most, bar) => Math.max(most, sum(bar.lengths)), 1);
    const labelLength = bars.reduce((most, { label }) => Math.max(most, label.length), 0);
    /** @type {import('../widgets/grid.js').Column<Bar>[]} */
    const columns = [
      textColumn(noun, `min(${labelLength + 5}ch, 260px)`, ({ label }) => label),
      { title: '', width: 'minmax(96px, 1fr)', cell: (bar) => this.#stack(bar, colors, longest) },
      ...figures.map(({ title }, i) =>
        timeColumn(title, (/** @type {Bar} */ bar) => bar.values[i]),
      ),
    ];
    this.#grid = linkedGrid(`${noun}s`, columns, bars, (bar) => this.#point(bar));
    this.#chart =
      bars.length > MAX_ROWS_WITHOUT_CHART
        ? new ColumnChart(`${noun}s side by side`, { bars, colors, longest }, closed, {
            describe: (bar) => this.#describe(bar),
            point: (bar) => this.select(bar),
            open: ({ href }) => follow(href),
          })
        : null;
    this.element = div('bars', this.#legend, this.#chart?.element ?? null, this.#grid.element);
    this.#point(bars[0]);
  }

  /** @param {Bar} bar */
  select(bar) {
    this.#grid.select(this.#bars.indexOf(bar));
    this.#point(bar);
  }

  /** @param {Bar} bar */
  #point(bar) {
    this.#chart?.show(bar);
    const entries = this.#figures.map(({ title, color }, i) =>
      div(
        '',
        span('hint', color ? colored('swatch', color) : null, title),
        exactDuration(bar.values[i]),
      ),
    );
    const name = div('name', element('strong', {}, bar.label), span('hint', bar.remark ?? ''));
    fill(this.#legend, name, ...entries);
  }

  /** @param {Bar} bar */
  #describe({ label, values }) {
    return [label, ...this.#figures.map(({ title }, i) => `${title}: ${exactDuration(values[i])}`)];
  }

  /**
   * @param {Bar} bar
   * @param {string[]} colors
   * @param {number} longest
   */
  #stack(bar, colors, longest) {
    const parts = bar.lengths.map((length, i) => {
      const part = colored('', colors[i]);
      part.style.width = `${(100 * length) / longest}%`;
      return part;
    });
    const node = div('stack', ...parts);
    node.addEventListener('pointermove', () => this.#point(bar));
    return node;
  }
}

/**
 * @param {string} className
 * @param {string} color
 */
function colored(className, color) {
  const node = span(className);
  node.style.background = `var(${color})`;
  return node;
}
