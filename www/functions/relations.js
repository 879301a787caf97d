// The callers, callees and lines of the chosen function.
import { withChanges } from '../lib/address.js';
import { div, element, hint } from '../lib/dom.js';
import { shownName } from '../lib/format.js';
import { identityText } from '../lib/patterns.js';
import { frameMenu } from '../selection/frame-menu.js';
import { locationOf } from '../selection/libraries.js';
import { fetchTop } from '../server/analysis.js';
import { showSource } from '../source/address.js';
import { button } from '../widgets/controls.js';
import { Grid } from '../widgets/grid.js';
import { iconMenuButton, openMenu } from '../widgets/menu.js';
import { Pane } from '../widgets/pane.js';
import { barColumn, nameColumn, pathSpan } from './columns.js';
import { frameOf } from './identity.js';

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
   * @param {import('../lib/patterns.js').Identity} identity of the chosen row
   * @param {URLSearchParams} query the query that returned that row
   */
  show(identity, query) {
    const frame = frameOf(identity);
    const by = query.get('by')?.replace('line', 'function') ?? 'function';
    const chosen = identityText(by === 'function' ? identity : { name: identity.name });
    /**
     * @param {import('../lib/address.js').Changes} changes
     * @param {AbortSignal} signal
     */
    const top = (changes, signal) => {
      const common = { by, limit: MAX_ROWS, sort: 'total', search: null };
      return fetchTop(
        this.#context.trace.id,
        withChanges({ ...common, ...changes }, query),
        signal,
      );
    };
    this.pane.load(
      JSON.stringify([String(query), chosen]),
      (signal) =>
        Promise.all([
          top({ callers_of: chosen }, signal),
          top({ callees_of: chosen }, signal),
          by === 'function' && frame.file ? top({ by: 'line', search: chosen }, signal) : null,
        ]),
      ([callers, callees, lines]) =>
        div(
          'sections',
          this.#heading(frame, by === 'function'),
          this.#neighbours('Callers', callers, by, 'Nothing calls it.'),
          this.#neighbours('Callees', callees, by, 'It calls nothing.'),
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
      isFunction && button('Source', () => showSource(frame), { title: 'V' }),
      isFunction && iconMenuButton('more', 'Actions', () => frameMenu(this.#context, frame)),
      isFunction && hint(locationOf(frame)),
    );
  }

  /**
   * @param {string} title
   * @param {Top} top
   * @param {string} by
   * @param {string} ifNone
   */
  #neighbours(title, top, by, ifNone) {
    if (!top.rows.length) return element('p', { class: 'none hint' }, ifNone);
    /** @type {Grid<TopRow>} */
    const grid = new Grid(title, {
      open: (row) => this.#onChoose(row),
      menu: (row, at) => openMenu(frameMenu(this.#context, row, by), at),
    });
    return grid.show([nameColumn(title, top.rows), barColumn('Total', 'total', top)], top.rows);
  }
}

/**
 * @param {Frame} frame
 * @param {Top} top its rows by line
 */
function linesSection({ file }, top) {
  const rows = top.rows.filter((row) => row.line);
  if (!rows.length) return null;
  /** @param {TopRow} row which may be of code that was inlined from another file */
  const cell = (row) => (row.file === file ? `Line ${row.line}` : pathSpan('', locationOf(row)));
  /** @type {import('./columns.js').Column[]} */
  const columns = [
    { title: 'Lines', width: 'minmax(60px, 1fr)', cell },
    barColumn('Self', 'self', top),
    barColumn('Total', 'total', top),
  ];
  /** @param {TopRow} row */
  const open = (row) => showSource(row, row);
  rows.sort(
    (a, b) => String(a.file).localeCompare(String(b.file)) || Number(a.line) - Number(b.line),
  );
  return new Grid('Lines', { open }).show(columns, rows);
}
