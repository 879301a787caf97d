// The top functions and the flame graph of a selection, side by side.
import { amendAddress, withChanges, readAddress } from '../lib/address.js';
import { div, fill } from '../lib/dom.js';
import { FlameGraph } from '../flame/graph.js';
import { figureColumns, nameColumn } from '../functions/columns.js';
import { fetchTop } from '../server/analysis.js';
import { Grid } from '../widgets/grid.js';
import { openMenu } from '../widgets/menu.js';
import { Pane } from '../widgets/pane.js';
import { frameMenu } from './frame-menu.js';
import { nothingNotice, summaryLine } from './summary.js';

/** @import { TopRow } from '../server/analysis.js' */

const MAX_ROWS = '500';

export class Breakdown {
  /** The line with the total. The owner of the Breakdown adds it to the document. */
  summary = div('status');
  #traceId;
  #table;
  #graph;
  /** @type {Grid<TopRow>} */
  #grid;

  /**
   * @param {import('../shell/workspace.js').TraceContext} context
   * @param {import('../flame/zoom-keys.js').GraphName} name
   */
  constructor(context, name) {
    this.#traceId = context.trace.id;
    this.#table = new Pane('top', context.closed, () => fill(this.summary));
    this.#graph = new FlameGraph(context, name);
    this.#grid = new Grid('Top functions', {
      menu: (row, at) => openMenu(frameMenu(context, row), at),
    });
    this.element = div('breakdown', this.#table.element, this.#graph.element);
  }

  /**
   * @param {URLSearchParams} selected the selection's query
   * @param {'function' | 'line'} by what a row of the table is
   */
  show(selected, by = 'function') {
    this.#graph.show(selected);
    const sort = readAddress().get('sort') ?? 'self';
    const query = withChanges({ by, sort, limit: MAX_ROWS }, selected);
    this.#table.load(
      String(query),
      (signal) => fetchTop(this.#traceId, query, signal),
      (top) => {
        fill(this.summary, summaryLine(top));
        if (!top.rows.length) return nothingNotice(top);
        /** @type {import('../functions/columns.js').Sorting} */
        const sorting = { sort, onSort: (sort) => amendAddress({ sort }) };
        const figures = figureColumns(top, sorting).slice(0, 2);
        const title = by === 'line' ? 'Line' : 'Function';
        return this.#grid.show([nameColumn(title, top.rows, sorting), ...figures], top.rows);
      },
    );
  }
}
