// The rows and columns of one source file in the panel.
import { barColumn } from '../functions/columns.js';
import { span } from '../lib/dom.js';
import { clipped } from '../lib/format.js';

/** @import { Annotation } from '../server/annotation.js' */

/**
 * @typedef {object} Line
 * @property {number} line
 * @property {string | null} text
 * @property {number} self
 * @property {number} total
 */

const MAX_LINE_LENGTH = 1000;
const TAB_WIDTH = 4;
// Control characters, and those that reorder the text around them.
// eslint-disable-next-line no-control-regex
const INVISIBLE = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** @param {Pick<Line, 'self' | 'total'>} line */
export const hasCost = ({ self, total }) => self !== 0 || total !== 0;

/**
 * Every line of the file's text, and those with a cost that the text lacks.
 * @param {Annotation} annotation
 * @param {string | null} file
 * @returns {Line[]}
 */
export function linesOf({ files, rows }, file) {
  const texts = files.find((other) => other.file === file)?.text ?? [];
  /** @type {Line[]} */
  const lines = texts.map((text, index) => ({ line: index + 1, text, self: 0, total: 0 }));
  for (const { file: rowFile, line, text, self, total } of rows) {
    if (rowFile !== file || !line) continue;
    lines[line <= texts.length ? line - 1 : lines.length] = { line, text, self, total };
  }
  return lines;
}

/**
 * The index of the line with the largest total, and of those the largest self.
 * @param {Line[]} lines
 */
export function hottestIndex(lines) {
  /** @param {Line} a @param {Line} b */
  const lead = (a, b) =>
    Math.abs(a.total) - Math.abs(b.total) || Math.abs(a.self) - Math.abs(b.self);
  return lines.reduce((best, line, index) => (lead(line, lines[best]) > 0 ? index : best), 0);
}

/** @param {string} text */
function visible(text) {
  return clipped(text, MAX_LINE_LENGTH).replace(INVISIBLE, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, '0')}`;
  });
}

/**
 * @param {Annotation} annotation
 * @param {Line[]} lines
 * @returns {import('../widgets/grid.js').Column<Line>[]}
 */
export function lineColumns({ metric, unit, total, removed, stackless }, lines) {
  const top = { metric, unit, total, removed, stackless, rows: [], row_count: 0 };
  /** @param {string} title @param {'self' | 'total'} key */
  const figures = (title, key) => {
    const { cell, width } = barColumn(title, key, top);
    /** @param {Line} line */
    const figure = (line) => line[key] !== 0 && cell({ ...line, name: null, count: null });
    return { title, width, isNumeric: true, cell: figure };
  };
  const hottest = Math.abs(lines[hottestIndex(lines)].total) || 1;
  /** @param {Line} line */
  const code = (line) => {
    const node = span('code', visible(line.text ?? ''));
    node.style.setProperty('--heat', String(Math.abs(line.total) / hottest));
    return node;
  };
  /** @param {string} text */
  const widthOf = (text) => visible(text).replaceAll('\t', ' '.repeat(TAB_WIDTH)).length;
  const longest = lines.reduce((most, { text }) => Math.max(most, widthOf(text ?? '')), 0);
  return [
    figures('Self', 'self'),
    figures('Total', 'total'),
    { title: 'Line', width: '72px', isNumeric: true, cell: ({ line }) => span('hint', `${line}`) },
    { title: 'Source', width: `minmax(calc(${longest + 4} * 0.6em), 1fr)`, cell: code },
  ];
}
