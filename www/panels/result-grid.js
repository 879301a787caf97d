// Shows the rows of a query as a table.
import { cellText } from '../server/query.js';
import { element } from '../lib/dom.js';
import { clipped } from '../lib/format.js';

/** @import { Cell } from '../server/query.js' */

const LONGEST_CELL = 2000;
const LONGEST_WITHOUT_TOOLTIP = 40;

/**
 * @param {string[]} columns
 * @param {Cell[][]} rows
 */
export function resultGrid(columns, rows) {
  const headings = columns.map((name, column) => {
    const sample = rows.find((row) => row[column] !== null)?.[column];
    return element('th', typeof sample === 'object' ? { class: 'number' } : {}, name);
  });
  return element(
    'table',
    { class: 'grid' },
    element('thead', {}, element('tr', {}, ...headings)),
    element('tbody', {}, ...rows.map((row) => element('tr', {}, ...row.map(gridCell)))),
  );
}

/** @param {Cell} cell */
function gridCell(cell) {
  if (cell === null) return element('td', { class: 'null' }, 'NULL');
  if (typeof cell !== 'string') return element('td', { class: 'number' }, cellText(cell));
  const text = clipped(cell, LONGEST_CELL);
  return element('td', text.length > LONGEST_WITHOUT_TOOLTIP ? { title: text } : {}, text);
}
