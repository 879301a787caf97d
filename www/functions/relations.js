// The callers, callees and lines of the chosen function.
import { withChanges } from '../lib/address.js';
import { div, element, hint } from '../lib/dom.js';
import { shownName } from '../lib/format.js';
import { exactPattern } from '../lib/patterns.js';
import { frameMenu } from '../selection/frame-menu.js';
import { locationOf } from '../selection/libraries.js';
import { fetchTop } from '../server/analysis.js';
import { Grid } from '../widgets/grid.js';
import { iconMenuButton, openMenu } from '../widgets/menu.js';
import { Pane } from '../widgets/pane.js';
import { barColumn, nameColumn } from './columns.js';

/** @import { Frame, Top, TopRow } from '../server/analysis.js' */
/** @import { TraceContext } from '../shell/workspace.js' */

const MAX_ROWS = '1000';

export class Relations {
  #context;
  #onChoose;

  /**
   * @param {TraceContext} context
   * @param {(frame: Frame) => void} onChoose
   */
  constructor(context, onChoose) {
    this.#context = context;
    this.#onChoose = onChoose;
    this.pane = new Pane('relations', context.closed);
  }

  /**
   * @param {Frame} frame
   * @param {URLSearchParams} query the query that returned the frame's row
   */
  show(frame, query) {
    const name = frame.name ?? '';
    const by = query.get('by') ?? 'function';
    const inFile = (by === 'function' && frame.file) || null;
    /**
     * @param {import('../lib/address.js').Changes} changes
     * @param {AbortSignal} signal
     */
    const top = (changes, signal) => {
      const common = { limit: MAX_ROWS, sort: 'total', search: null };
      return fetchTop(
        this.#context.trace.id,
        withChanges({ ...common, ...changes }, query),
        signal,
      );
    };
    this.pane.load(
      JSON.stringify([String(query), name, frame.file, frame.line]),
      (signal) =>
        Promise.all([
          top({ callers_of: name, in_file: inFile }, signal),
          top({ callees_of: name, in_file: inFile }, signal),
          inFile ? top({ by: 'line', search: exactPattern(name) }, signal) : null,
        ]),
      ([callers, callees, lines]) =>
        div(
          'sections',
          this.#heading(frame, by === 'function'),
          this.#neighbours('Callers', callers, 'Nothing calls it.'),
          this.#neighbours('Callees', callees, 'It calls nothing.'),
          lines && linesSection(frame, lines),
        ),
    );
  }

  /**
   * @param {Frame} frame
   * @param {boolean} isFunction false if rows are grouped by name, file or module
   */
  #heading(frame, isFunction) {
    return element(
      'header',
      {},
      element('h3', {}, shownName(frame.name)),
      isFunction && iconMenuButton('more', 'Actions', () => frameMenu(this.#context, frame)),
      isFunction && hint(locationOf(frame)),
    );
  }

  /**
   * @param {string} title
   * @param {Top} top
   * @param {string} ifNone
   */
  #neighbours(title, top, ifNone) {
    if (!top.rows.length) return element('p', { class: 'none hint' }, ifNone);
    /** @type {Grid<TopRow>} */
    const grid = new Grid(title, {
      open: (row) => this.#onChoose(row),
      menu: (row, at) => openMenu(frameMenu(this.#context, row), at),
    });
    return grid.show([nameColumn(title), barColumn('Total', 'total', top)], top.rows);
  }
}

/**
 * @param {Frame} frame
 * @param {Top} top the rows by line of all functions with that name
 */
function linesSection({ name, file }, top) {
  const rows = top.rows.filter((row) => row.name === name && row.file === file && row.line);
  if (!rows.length) return null;
  /** @type {import('./columns.js').Column[]} */
  const columns = [
    { title: 'Lines', width: 'minmax(60px, 1fr)', cell: ({ line }) => `Line ${line}` },
    barColumn('Self', 'self', top),
    barColumn('Total', 'total', top),
  ];
  rows.sort((a, b) => Number(a.line) - Number(b.line));
  return new Grid('Lines').show(columns, rows);
}
