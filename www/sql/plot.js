// Turns the rows of a result into the points of a chart. It never makes up a value: a cell that is
// not a number has no point.
import { counted, exactTime, grouped } from '../lib/format.js';
import { cellText } from '../server/query.js';

/** @import { Cell, QueryResult } from '../server/query.js' */

/**
 * @typedef {object} ChartChoice Columns are indexes.
 * @property {'line' | 'bar'} kind
 * @property {number} x or -1 for the number of the row
 * @property {number[]} ys
 * @property {number} by the column that has a line for each of its values, or -1
 */

/**
 * @typedef {object} Axis Positions are offsets from `base`, since a double would round a timestamp.
 * @property {string} title
 * @property {bigint} base
 * @property {boolean} isTime
 */

/**
 * @typedef {object} PlotPoint
 * @property {number} x
 * @property {number | null} y
 * @property {number} series an index
 * @property {number} row an index
 * @property {number} column of `y`
 */

/**
 * @typedef {object} Plot
 * @property {ChartChoice['kind']} kind
 * @property {Axis} x
 * @property {Axis} y
 * @property {string[] | null} labels if `x` counts the rows, the label of each
 * @property {string[]} series their names
 * @property {PlotPoint[]} points in the order of `x`
 * @property {string[]} omissions sentences that say what is not drawn
 * @property {(point: PlotPoint) => string[]} describe
 */

const MAX_SERIES = 8;
const MAX_BAR_ROWS = 200;
/** Large values that are this many times further from 0 than from each other become offsets. */
const MIN_DISTANCE_FOR_BASE = 1000n;
/** Labels have room for the digits of numbers between these. */
const [MIN_PLAIN, MAX_PLAIN] = [1e-5, 1e8];
const TIME_COLUMN = /^(ts|(self_|min_|max_)?dur)$/;
const [PLAIN, WITH_EXPONENT] = /** @type {const} */ (['standard', 'engineering']).map(
  (notation) => new Intl.NumberFormat('en-US', { notation, maximumSignificantDigits: 12 }),
);

/** @param {Cell} cell */
const isNumber = (cell) => cell !== null && typeof cell === 'object';

/**
 * The indexes of the columns that have numbers.
 * @param {QueryResult} result
 */
export function numericColumns({ columns, rows }) {
  return [...columns.keys()].filter((index) => rows.some((row) => isNumber(row[index])));
}

/**
 * @param {QueryResult} result
 * @param {ChartChoice} choice
 * @returns {Plot}
 */
export function plotOf(result, choice) {
  const { kind, x, ys, by } = choice;
  const { columns } = result;
  const rows = kind === 'bar' ? result.rows.slice(0, MAX_BAR_ROWS) : result.rows;
  const isByRow = kind === 'bar' || !numericColumns(result).includes(x);
  const xAxis = axisOf(result, x < 0 ? [] : [x], !isByRow);
  const yAxis = axisOf(result, ys, kind === 'line');
  /** @param {number} row */
  const labelOf = (row) => (x < 0 ? String(row + 1) : shown(rows[row][x]));

  /** @type {Map<string, number>} */
  const indexes = new Map();
  /** @type {string[]} */
  const series = [];
  /** @type {PlotPoint[]} */
  const points = [];
  let unplaced = 0;
  for (const [row, cells] of rows.entries()) {
    const position = isByRow ? row : offsetOf(cells[x], xAxis);
    if (position === null) {
      unplaced++;
      continue;
    }
    for (const column of ys) {
      const key = JSON.stringify([column, cells[by]]);
      const index = indexes.get(key) ?? series.push(seriesName(columns, choice, cells, column)) - 1;
      indexes.set(key, index);
      if (index >= MAX_SERIES) continue;
      points.push({ x: position, y: offsetOf(cells[column], yAxis), series: index, row, column });
    }
  }
  const missing = points.filter(({ y }) => y === null).length;
  const all = `${result.isCut || result.error ? 'more than ' : ''}${grouped(result.rows.length)}`;
  const omissions = [
    rows.length < result.rows.length
      ? `Only the first ${grouped(rows.length)} of ${all} rows are drawn.`
      : (result.isCut || result.error) &&
        `The result is incomplete: it stops after ${counted(rows.length, 'row')}.`,
    series.length > MAX_SERIES &&
      `Only the first ${MAX_SERIES} of ${grouped(series.length)} series are drawn.`,
    unplaced && `Left out: ${counted(unplaced, 'row')} whose ${columns[x]} is NULL or text.`,
    missing && `Left out: ${counted(missing, 'value')} of NULL or text.`,
  ];
  return {
    kind,
    x: xAxis,
    y: yAxis,
    labels: isByRow ? [...rows.keys()].map(labelOf) : null,
    series: series.slice(0, MAX_SERIES),
    points: points.sort((a, b) => a.x - b.x),
    omissions: omissions.flatMap((sentence) => sentence || []),
    describe: ({ row, column }) => [
      `${columns[column]}: ${shown(rows[row][column])}`,
      `${xAxis.title}: ${labelOf(row)}`,
      ...(by < 0 ? [] : [`${columns[by]}: ${shown(rows[row][by])}`]),
    ],
  };
}

/**
 * @param {number} offset
 * @param {Axis} axis
 */
export function tickLabel(offset, { base, isTime }) {
  const size = Math.abs(offset);
  const format = size >= MAX_PLAIN || (size && size < MIN_PLAIN) ? WITH_EXPONENT : PLAIN;
  const isWholeTime = isTime && size && Number.isInteger(offset);
  const text = isWholeTime ? exactTime(BigInt(offset)) : format.format(offset).toLowerCase();
  return `${base && offset >= 0 ? '+' : ''}${text.replace('-', '−')}`;
}

/** @param {Axis} axis */
export function axisTitle({ title, base }) {
  return base ? `${title}, from ${base}` : title;
}

/** @param {Cell} cell */
function shown(cell) {
  return cell === null ? 'NULL' : cellText(cell);
}

/**
 * @param {string[]} columns
 * @param {ChartChoice} choice
 * @param {Cell[]} cells
 * @param {number} column
 */
function seriesName(columns, { ys, by }, cells, column) {
  if (by < 0) return columns[column];
  return ys.length > 1 ? `${columns[column]}, ${shown(cells[by])}` : shown(cells[by]);
}

/**
 * @param {QueryResult} result
 * @param {number[]} indexes of its columns
 * @param {boolean} mayHaveBase
 * @returns {Axis}
 */
function axisOf({ columns, origins, rows }, indexes, mayHaveBase) {
  const cells = mayHaveBase ? indexes.flatMap((index) => rows.map((row) => row[index])) : [];
  return {
    title: indexes.map((index) => columns[index]).join(', ') || 'Row',
    base: baseOf(cells.filter(isNumber).map(wholePart)),
    isTime: indexes.every((index) => TIME_COLUMN.test(origins?.[index]?.column ?? '')),
  };
}

/** @param {{digits: string}} number */
function wholePart({ digits }) {
  return BigInt(/^-?\d+$/.test(digits) ? digits : Math.trunc(Number(digits)));
}

/**
 * A round number just below `values`, or 0 if they can be told apart without one.
 * @param {bigint[]} values
 */
function baseOf(values) {
  const lowest = values.reduce((a, b) => (b < a ? b : a), values[0] ?? 0n);
  const span = values.reduce((a, b) => (b > a ? b : a), lowest) - lowest;
  const distance = lowest < 0n ? -lowest : lowest;
  if (distance < MAX_PLAIN || distance <= MIN_DISTANCE_FOR_BASE * span) return 0n;
  const period = 10n ** BigInt(String(span).length);
  return lowest - (((lowest % period) + period) % period);
}

/**
 * @param {Cell} cell
 * @param {Axis} axis
 */
function offsetOf(cell, { base }) {
  if (!isNumber(cell)) return null;
  return Number(wholePart(cell) - base) + (Number(cell.digits) % 1);
}
