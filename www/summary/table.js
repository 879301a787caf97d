// The summary's tables, whose rows lead to other views.
import { element, span } from '../lib/dom.js';
import { amount, exactTime, grouped, share, shownName } from '../lib/format.js';
import { Grid } from '../widgets/grid.js';
import { anchor, follow } from './links.js';

/** @import { Column } from '../widgets/grid.js' */

/**
 * @template {{href: string}} Row
 * @param {string} label
 * @param {Column<Row>[]} columns the cells of the first become links
 * @param {Row[]} rows
 * @param {(row: Row) => void} [select]
 */
export function linkedGrid(label, [first, ...others], rows, select) {
  /** @type {Grid<Row>} */
  const grid = new Grid(label, { select, open: ({ href }) => follow(href) });
  /** @param {Row} row */
  const cell = (row) => {
    const link = anchor(row.href, first.cell(row));
    link.tabIndex = -1; // the grid's own keys reach it
    return link;
  };
  grid.show([{ ...first, cell }, ...others], rows);
  return grid;
}

/** @param {number} ns */
export const exactDuration = (ns) => exactTime(BigInt(Math.round(ns)));

/**
 * @template Row
 * @param {string} title
 * @param {string} width
 * @param {(row: Row) => string} text
 * @returns {Column<Row>}
 */
export function textColumn(title, width, text) {
  /** @param {Row} row */
  const cell = (row) => {
    const shown = shownName(text(row));
    return element('span', { title: shown }, shown);
  };
  return { title, width, cell };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number} count
 * @returns {Column<Row>}
 */
export function countColumn(title, count) {
  return { title, width: '80px', isNumeric: true, cell: (row) => grouped(count(row)) };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | null} time
 * @returns {Column<Row>}
 */
export function timeColumn(title, time) {
  /** @param {Row} row */
  const cell = (row) => {
    const ns = time(row);
    if (ns === null) return span('hint', '–');
    return element('span', { title: exactDuration(ns), class: ns ? '' : 'hint' }, amount(ns, 'ns'));
  };
  // Wide enough for a time of four digits, and for the title, which wraps if it must.
  const longestWord = Math.max(...title.split(' ').map(({ length }) => length));
  const least = Math.max(78, longestWord * 8.5 + 12);
  const most = Math.max(92, title.length * 8.5 + 24);
  return { title, width: `minmax(${least}px, ${most}px)`, isNumeric: true, cell };
}

/**
 * Times with their shares of `whole`, drawn over bars as in the tables of functions.
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number} time
 * @param {number} whole
 * @returns {Column<Row>}
 */
export function shareColumn(title, time, whole) {
  /** @param {Row} row */
  const cell = (row) => {
    const ns = time(row);
    const node = element(
      'span',
      { class: 'figure', title: exactDuration(ns) },
      span('value', amount(ns, 'ns')),
      span('share hint', share(ns, whole)),
    );
    node.style.setProperty('--fraction', String(whole && ns / whole));
    return node;
  };
  return { title, width: '146px', isNumeric: true, cell };
}
