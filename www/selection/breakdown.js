// The top functions and the flame graph of a selection, side by side.
import { amend, changed, readAddress } from '../lib/address.js';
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
  /** Where the total is written. The owner places it. */
  summary = div('status');
  #query = new URLSearchParams();
  #traceId;
  #table;
  #graph;
  /** @type {Grid<TopRow>} */
  #grid;

  /**
   * @param {import('../shell/workspace.js').Opened} opened
   * @param {import('../flame/zoom-keys.js').GraphName} name
   */
  constructor(opened, name) {
    this.#traceId = opened.trace.id;
    this.#table = new Pane('top', opened.closed, () => fill(this.summary));
    this.#graph = new FlameGraph(opened, name);
    this.#grid = new Grid('Top functions', {
      menu: (row, at) => openMenu(frameMenu(opened, row, this.#query.get('metric')), at),
    });
    this.element = div('breakdown', this.#table.element, this.#graph.element);
  }

  /** @param {URLSearchParams} query */
  show(query) {
    this.#query = query;
    this.#graph.show(query);
    this.#loadTable();
  }

  #loadTable() {
    const sort = readAddress().get('sort') ?? 'self';
    const query = changed({ sort, limit: MAX_ROWS }, this.#query);
    this.#table.load(
      String(query),
      (signal) => fetchTop(this.#traceId, query, signal),
      (top) => {
        fill(this.summary, summaryLine(top));
        if (!top.rows.length) return nothingNotice(top);
        /** @type {import('../functions/columns.js').Sorting} */
        const sorting = { sort, onSort: (sort) => amend({ sort }) };
        const figures = figureColumns(top, sorting).slice(0, 2);
        return this.#grid.show([nameColumn('Function', sorting), ...figures], top.rows);
      },
    );
  }
}
