// The columns shared by all tables of functions.
import { element, span } from '../lib/dom.js';
import { amount, grouped, share, shownName, signedAmount } from '../lib/format.js';
import { locationOf, shortLocations, startsWithPath } from '../selection/libraries.js';

/** @import { Top, TopRow } from '../server/analysis.js' */
/** @typedef {import('../widgets/grid.js').Column<TopRow>} Column */
/** @typedef {{sort: string, onSort: (sort: string) => void}} Sorting */

/**
 * Text that is cut at its front if there is no room.
 * @param {string} className
 * @param {string} path
 */
export function pathSpan(className, path) {
  return span(`path ${className}`, element('bdi', {}, path));
}

/**
 * @param {string} title
 * @param {TopRow[]} rows
 * @param {Sorting} [sorting]
 * @returns {Column}
 */
export function nameColumn(title, rows, sorting) {
  const shortLocation = shortLocations(rows);
  /** @param {TopRow} row */
  const cell = (row) => {
    const name = shownName(row.name);
    const source = row.file === row.name || row.module === row.name ? '' : locationOf(row);
    const remark = source && shortLocation(row);
    // Some profilers write the location into the name.
    const isRepeated = name
      .replace(/\((\d+)\): /, ':$1 ')
      .split(/[\s()/\\]/)
      .includes(remark);
    return element(
      'span',
      { class: 'function', title: `${name}\n${source}`.trim() },
      startsWithPath(name) ? pathSpan('', name) : span('', name),
      remark && !isRepeated ? pathSpan('hint', remark) : null,
    );
  };
  return { title, width: 'minmax(160px, 1fr)', cell, ...sortedBy('name', sorting) };
}

/**
 * The Self and Total columns, then before and after in a comparison, then Count if any row has one.
 * @param {Top} top
 * @param {Sorting} [sorting]
 * @returns {Column[]}
 */
export function figureColumns(top, sorting) {
  const figures = [
    barColumn('Self', 'self', top, sorting),
    barColumn('Total', 'total', top, sorting),
  ];
  const isChange = top.base_total !== undefined;
  if (isChange) {
    const side = sorting?.sort === 'total' ? 'total' : 'self';
    const title = side === 'total' ? 'Total' : 'Self';
    figures.push(
      plainColumn(`${title} before`, (row) => amount(row[`base_${side}`] ?? 0, top.unit)),
      plainColumn(`${title} after`, (row) => amount(row[`new_${side}`] ?? 0, top.unit)),
    );
  }
  if (top.rows.some(({ count }) => count !== null)) {
    const format = isChange ? signedAmount : amount;
    const column = plainColumn('Count', ({ count }) => format(count ?? 0, 'count'));
    figures.push({ ...column, ...sortedBy('count', sorting) });
  }
  return figures;
}

/**
 * A column of figures drawn over bars. A bar shows the share of the total, or in a comparison the
 * share of the largest change.
 * @param {string} title
 * @param {'self' | 'total'} key
 * @param {Top} top
 * @param {Sorting} [sorting]
 * @returns {Column}
 */
export function barColumn(title, key, { rows, unit, total, base_total: base }, sorting) {
  const isChange = base !== undefined;
  const largest = rows.reduce((most, row) => Math.max(most, Math.abs(row[key] ?? 0)), 0);
  const whole = (isChange ? largest : Math.abs(total)) || 1;
  /** @param {TopRow} row */
  const cell = (row) => {
    const value = row[key];
    if (value === null) return span('hint', '–');
    const kind = !isChange ? '' : value > 0 ? 'growth' : 'shrinkage';
    const node = element(
      'span',
      { class: `figure ${kind}`, title: `${grouped(value)} ${unit ?? ''}` },
      span(value ? 'value' : 'value hint', (isChange ? signedAmount : amount)(value, unit)),
      !isChange && span('share hint', value ? share(value, total) : ''),
    );
    node.style.setProperty('--fraction', String(Math.min(Math.abs(value) / whole, 1)));
    return node;
  };
  return {
    title: isChange ? `${title} change` : title,
    width: isChange ? '120px' : '146px',
    isNumeric: true,
    cell,
    ...sortedBy(key, sorting),
  };
}

/**
 * @param {string} title
 * @param {(row: TopRow) => string} cell
 * @returns {Column}
 */
function plainColumn(title, cell) {
  return { title, width: '96px', isNumeric: true, cell };
}

/**
 * @param {string} key
 * @param {Sorting} [sorting]
 * @returns {Pick<Column, 'sort' | 'order'>}
 */
function sortedBy(key, sorting) {
  if (!sorting) return {};
  const order = key === 'name' ? 'ascending' : 'descending';
  return { sort: () => sorting.onSort(key), order: sorting.sort === key ? order : undefined };
}
