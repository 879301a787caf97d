// The functions view: a table of costs, beside the callers and callees of the selected function.
import { amendAddress, navigate, readAddress } from '../lib/address.js';
import { div, element, fill, hint, notice } from '../lib/dom.js';
import { counted, grouped } from '../lib/format.js';
import { bindPageKeys } from '../lib/keys.js';
import { searchPattern } from '../lib/patterns.js';
import { FilterBar } from '../selection/filter-bar.js';
import { frameMenu } from '../selection/frame-menu.js';
import { locationOf } from '../selection/libraries.js';
import { nothingNotice, summaryLine } from '../selection/summary.js';
import { fetchTop } from '../server/analysis.js';
import { showSource } from '../source/address.js';
import { dropDown, SearchBox } from '../widgets/controls.js';
import { Grid } from '../widgets/grid.js';
import { openMenu } from '../widgets/menu.js';
import { NO_STACKS, Pane } from '../widgets/pane.js';
import { figureColumns, nameColumn } from './columns.js';
import { addressOfFunction, functionInAddress, identityOf, isFunction } from './identity.js';
import { Relations } from './relations.js';

/** @import { Top, TopRow } from '../server/analysis.js' */

const MAX_ROWS = '10000';
/** @type {Record<string, string>} */
const GROUPINGS = {
  function: 'Function',
  line: 'Line',
  name: 'Name',
  file: 'File',
  module: 'Module',
};

export class FunctionsView {
  #search = new SearchBox('Find functions', (search) => amendAddress({ search }));
  #status = div('status-bar');
  #grouping = dropDown(
    'Group by',
    Object.keys(GROUPINGS).map((by) => [by, `By ${by}`]),
    (by) => navigate({ by, ...addressOfFunction(null) }),
  );
  /** @type {{query: URLSearchParams, top: Top} | null} */
  #loaded = null;
  #context;
  #filters;
  #table;
  #relations;
  /** @type {Grid<TopRow>} */
  #grid;

  /** @param {import('../shell/workspace.js').TraceContext} context */
  constructor(context) {
    this.#context = context;
    this.#filters = new FilterBar(context);
    this.#table = new Pane('top', context.closed, () => this.#forget());
    this.#relations = new Relations(context, (frame) =>
      navigate({ ...addressOfFunction(frame), search: null }),
    );
    this.#grid = new Grid('Functions', {
      select: (row) => {
        const line = this.#shownGrouping === 'line' ? locationOf(row) : null;
        amendAddress({ ...addressOfFunction(row), at_line: line });
      },
      menu: (row, at) => openMenu(frameMenu(context, row, this.#shownGrouping), at),
    });
    this.element = div(
      'view functions',
      div('toolbar', this.#filters.element, this.#grouping, this.#search.element),
      !context.contents.hasStacks && element('p', { class: 'remark' }, NO_STACKS),
      div('split', this.#table.element, this.#relations.pane.element),
      this.#status,
    );
    bindPageKeys(this.element, context.closed, {
      ...this.#search.shortcuts,
      v: () => this.#showSource(),
    });
  }

  update() {
    const address = readAddress();
    const query = this.#context.selection.query({
      by: address.get('by') ?? 'function',
      sort: address.get('sort') ?? 'self',
      search: searchPattern(address.get('search')),
      limit: MAX_ROWS,
    });
    this.#filters.update();
    this.#search.show(address.get('search'));
    this.#grouping.value = query.get('by') ?? '';
    if (String(query) === String(this.#loaded?.query)) this.#showChosen();
    this.#table.load(
      String(query),
      (signal) => fetchTop(this.#context.trace.id, query, signal),
      (top) => this.#render(query, top),
    );
  }

  get #shownGrouping() {
    return this.#loaded?.query.get('by') ?? 'function';
  }

  #showSource() {
    const rows = this.#loaded?.top.rows ?? [];
    const wanted = functionInAddress();
    const row = rows[Math.max(wanted ? indexOf(wanted, rows) : 0, 0)];
    if (row && this.#shownGrouping === 'function') showSource(row);
    else if (row && this.#shownGrouping === 'line') showSource(row, row);
  }

  #forget() {
    this.#loaded = null;
    this.#relations.pane.element.hidden = true;
    fill(this.#status);
  }

  /**
   * @param {URLSearchParams} query
   * @param {Top} top
   */
  #render(query, top) {
    this.#loaded = { query, top };
    const title = GROUPINGS[query.get('by') ?? ''] ?? 'Function';
    const size = counted(top.row_count, title.toLowerCase());
    const isCut = top.rows.length < top.row_count;
    const extent = isCut ? `The first ${grouped(top.rows.length)} of ${size}` : size;

    fill(this.#status, summaryLine(top), hint(extent));
    /** @type {import('./columns.js').Sorting} */
    const sorting = { sort: query.get('sort') ?? '', onSort: (sort) => navigate({ sort }) };
    const columns = [nameColumn(title, top.rows, sorting), ...figureColumns(top, sorting)];
    const table = this.#grid.show(columns, top.rows);
    // Wait until the table is in the document, so that it can scroll to the row.
    queueMicrotask(() => this.#showChosen());
    if (top.rows.length) return table;
    return query.has('search') && (top.total || top.base_total)
      ? notice('Nothing matches the search')
      : nothingNotice(top);
  }

  #showChosen() {
    if (!this.#loaded) return;
    const { query, top } = this.#loaded;
    const wanted = functionInAddress();
    const index = wanted ? indexOf(wanted, top.rows) : -1;
    const mayLieBeyond = index < 0 && wanted !== null && top.rows.length < top.row_count;
    const row = top.rows.at(Math.max(index, 0));
    const chosen = mayLieBeyond ? wanted : row && identityOf(row);
    this.#grid.select(mayLieBeyond ? -1 : Math.max(index, 0));
    this.#relations.pane.element.hidden = !chosen;
    if (chosen) this.#relations.show(chosen, query);
  }
}

/**
 * The row of a function: that of the line in the address if there is one, or else its first.
 * @param {import('../lib/patterns.js').Identity} wanted
 * @param {TopRow[]} rows
 */
function indexOf(wanted, rows) {
  const line = readAddress().get('at_line');
  const index = rows.findIndex((row) => locationOf(row) === line && isFunction(row, wanted));
  return index < 0 ? rows.findIndex((row) => isFunction(row, wanted)) : index;
}
