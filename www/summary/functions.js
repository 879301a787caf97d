// The functions that take most of the default metric, and those that allocate most.
import { hint } from '../lib/dom.js';
import { barColumn, nameColumn } from '../functions/columns.js';
import { addressOfFunction } from '../functions/identity.js';
import { memoryModes } from '../memory/modes.js';
import { fetchTop } from '../server/analysis.js';
import { sqlString } from '../server/query.js';
import { loadedSection } from './section.js';
import { linkedGrid } from './table.js';

/** @import { SummaryContext } from './view.js' */

const MAX_ROWS = '8';

/**
 * Null if the allocators are the same list.
 * @param {SummaryContext} context
 */
export function functionsSection(context) {
  const { trace, links } = context;
  const metric = trace.metrics.at(0)?.name;
  if (!metric || metric === memoryModes(trace).at(0)?.metric) return null;
  const views = { Functions: links.view('functions', {}) };
  return topSection(context, 'Top functions', metric, views);
}

/** @param {SummaryContext} context */
export function allocatorsSection(context) {
  const mode = memoryModes(context.trace).at(0);
  if (!mode) return null;
  const views = { Memory: context.links.view('memory', { memory: mode.name }) };
  return topSection(context, 'Top allocators', mode.metric, views);
}

/**
 * @param {SummaryContext} context
 * @param {string} title
 * @param {string} metric
 * @param {Record<string, string>} views
 */
function topSection({ trace, links, closed }, title, metric, views) {
  const options = { metric, limit: MAX_ROWS };
  const operands = Object.entries(options).map((option) => sqlString(option.join('=')));
  const sql = `SELECT name, file, self, total\nFROM top(${operands.join(', ')})`;
  const flame = { 'Flame graph': links.view('flame', { metric }) };
  return loadedSection(
    {
      title,
      remark: `By ${metric}`,
      links: { ...views, ...flame, SQL: links.view('sql', { sql }) },
    },
    closed,
    (signal) => fetchTop(trace.id, new URLSearchParams(options), signal),
    (top) => {
      if (!top.rows.length) return hint('No function has any of this metric.');
      const rows = top.rows.map((row) => ({
        ...row,
        href: links.view('functions', { metric, ...addressOfFunction(row) }),
      }));
      const figures = [barColumn('Self', 'self', top), barColumn('Total', 'total', top)];
      return linkedGrid(title, [nameColumn('Function', rows), ...figures], rows).element;
    },
  );
}
