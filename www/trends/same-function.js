// Follows one function through the tables of many runs, whose builds may move its line or its
// directory, without confusing it with others of its name.
import { lastPart, locationOf } from '../selection/libraries.js';

/** @import { Frame } from '../server/analysis.js' */

/**
 * For each table, the row of the wanted function, or why it has none.
 * @template {Frame} Row
 * @param {Frame} wanted what it leaves out is taken from the last table that has only one such row
 * @param {Row[][]} tables
 * @returns {(Row | string)[]}
 */
export function followFunction(wanted, tables) {
  const namesakes = tables.map((rows) => rows.filter(({ name }) => name === wanted.name));
  const isLocated = wanted.file !== undefined || wanted.module !== undefined;
  const target =
    (!isLocated && namesakes.filter((rows) => rows.length === 1).at(-1)?.[0]) || wanted;
  // A file that some run has beside the wanted one is not that file in another directory.
  const filesBeside = new Set(
    namesakes
      .filter((rows) => rows.some(({ file }) => file === target.file))
      .flatMap((rows) => rows.map(({ file }) => file)),
  );
  let matches = namesakes.map((rows) => {
    if (!target.file) return rows.filter((row) => !row.file && moduleOf(row) === moduleOf(target));
    const exact = rows.filter(({ file }) => file === target.file);
    if (exact.length) return exact;
    return rows.filter(({ file }) => !filesBeside.has(file) && endOf(file) === endOf(target.file));
  });
  // The module, line and column may change between builds, so they count only if they are needed.
  for (const keyOf of [moduleOf, lineOf, columnOf]) {
    if (!keyOf(target) || matches.every((rows) => new Set(rows.map(keyOf)).size < 2)) continue;
    matches = matches.map((rows) => rows.filter((row) => keyOf(row) === keyOf(target)));
  }
  return matches.map((rows, index) => {
    if (rows.length === 1) return rows[0];
    if (rows.length) return `${rows.length} functions have this name and file`;
    const others = namesakes[index].map((row) => locationOf(row) || 'no file');
    if (!others.length) return 'This function was not recorded';
    return `This name was only recorded elsewhere: ${others.join(', ')}`;
  });
}

/** @param {Frame} frame */
function moduleOf({ module }) {
  return module ? lastPart(module) : '';
}

/** @param {Frame} frame */
function lineOf({ line }) {
  return line ? String(line) : '';
}

/** @param {Frame} frame */
function columnOf({ start_column: column }) {
  return column ? String(column) : '';
}

/**
 * A file's name and the directory that holds it.
 * @param {Frame['file']} file
 */
function endOf(file) {
  return file?.split(/[/\\]/).slice(-2).join('/');
}
