// Names that end in a counter, such as "ProfilerStep#5", stand for one piece of code. The server
// joins them as "ProfilerStep#*" only if they have no match in the other trace.
import { exactPattern } from '../lib/patterns.js';

/** @import { TopRow } from '../server/analysis.js' */

const FIGURES = /** @type {const} */ (['self', 'total', 'base_self', 'new_self']);

/**
 * Adds up the rows that differ only in their counter, under a name that ends in "#*".
 * @param {TopRow[]} rows
 */
export function joinNumbered(rows) {
  /** @type {Map<string, TopRow>} */
  const joined = new Map();
  const others = [];
  for (const row of rows) {
    const name = row.name?.replace(/#\d+$/, '#*');
    if (!name?.endsWith('#*')) {
      others.push(row);
      continue;
    }
    const key = JSON.stringify([name, row.file, row.module, row.line]);
    const earlier = joined.get(key);
    const sums = { ...row, name };
    for (const figure of FIGURES) {
      if (earlier?.[figure]) sums[figure] = earlier[figure] + (row[figure] ?? 0);
    }
    joined.set(key, sums);
  }
  return [...others, ...joined.values()];
}

/**
 * Matches exactly this name, or any counter in place of a final "#*".
 * @param {string | null} name
 */
export function namePattern(name) {
  return exactPattern(name ?? '').replace(/#\\\*\$$/, () => '#(\\d+|\\*)$');
}
