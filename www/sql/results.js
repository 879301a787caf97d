// Shows the rows of a query.

import { element, span } from '../lib/dom.js';
import { clipped } from '../lib/format.js';
import { clamp } from '../lib/numbers.js';
import { cellText } from '../server/query.js';
import { addressOfSlice } from '../timeline/items.js';
import { stateLink } from '../widgets/controls.js';
import { copy } from '../widgets/dialog.js';
import { Grid } from '../widgets/grid.js';
import { openMenu } from '../widgets/menu.js';
import { holdsSliceIds } from './links.js';

/** @import { Cell } from '../server/query.js' */

const MAX_CELL_LENGTH = 2000;
const MEASURED_ROWS = 200;
const MAX_COLUMN_WIDTH = 70;
const CHARACTER_WIDTH = 7.3;
const MIN_TEXT_WIDTH = 200;
const CELL_PADDING = 26;

/** @param {import('../server/query.js').QueryResult} result */
export function resultGrid({ columns, origins, rows }) {
  const sample = rows.slice(0, MEASURED_ROWS);
  /** @type {Grid<Cell[]>} */
  const grid = new Grid('Result', {
    hasCellCursor: true,
    menu(row, at) {
      const items = columns.map((name, index) => {
        const text = cellText(row[index]);
        return { label: name, detail: text, action: () => copy(text, 'Value') };
      });
      openMenu(['Copy', ...items], at);
    },
  });
  const gridColumns = columns.map((title, index) => {
    const cells = sample.map((row) => row[index]);
    const length = Math.max(title.length, ...cells.map((cell) => cellText(cell).length));
    const width = Math.ceil(clamp(length, 6, MAX_COLUMN_WIDTH) * CHARACTER_WIDTH) + CELL_PADDING;
    const isNumeric = typeof cells.find((cell) => cell !== null) === 'object';
    const isLink = holdsSliceIds(title, origins?.[index] ?? null);
    return {
      title,
      // Text columns may shrink, so that the numbers beside them stay visible.
      width: `minmax(${isNumeric ? width : Math.min(width, MIN_TEXT_WIDTH)}px, ${width}px)`,
      isNumeric,
      cell: (/** @type {Cell[]} */ row) => cellContent(row[index], isLink),
    };
  });
  return grid.show(gridColumns, rows);
}

/**
 * @param {Cell} cell
 * @param {boolean} isLink
 */
function cellContent(cell, isLink) {
  if (cell === null) return span('hint', 'NULL');
  if (typeof cell === 'string') {
    const text = clipped(cell, MAX_CELL_LENGTH);
    return element('span', { title: text }, text);
  }
  if (!isLink || !/^[1-9]\d*$/.test(cell.digits)) return cell.digits;
  const slice = addressOfSlice({ id: Number(cell.digits) });
  const changes = { view: 'timeline', ...slice, from: null, to: null };
  return stateLink(cell.digits, changes, 'Show on the timeline');
}
