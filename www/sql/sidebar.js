// The examples and the tables, beside the editor.
import { div, element } from '../lib/dom.js';
import { button } from '../widgets/controls.js';

/** @typedef {{run(sql: string): void, insert(name: string): void}} Actions */

// A table belongs to the first group that matches its name.
const GROUPS = {
  Events: /^(slices|samples|allocations|counters|flows)$/,
  PyTorch: /^torch_/,
  'Perfetto’s names':
    /^(args|counter|flow|process|thread|(\w+_)?(slice|track|sample)|stack_profile_\w+)$/,
  'Other tables': /./,
};

/**
 * @param {import('./examples.js').Example[]} examples
 * @param {import('../server/schema.js').Schema} schema
 * @param {Actions} actions
 */
export function sidebar(examples, { tables, torchFeatures }, actions) {
  const names = Object.keys(tables).filter(
    (name) => torchFeatures.length || !GROUPS.PyTorch.test(name),
  );
  const patterns = Object.values(GROUPS);
  const groups = Object.entries(GROUPS).flatMap(([title, own]) => {
    const members = names.filter((name) => patterns.find((it) => it.test(name)) === own);
    const entries = members.map((name) => tableEntry(name, tables[name], actions));
    return members.length ? [element('h3', {}, title), ...entries] : [];
  });
  const starters = examples.map(({ title, sql }) => item(title, () => actions.run(sql)));
  return div(
    'sections',
    element('h3', {}, 'Examples'),
    element('ul', { 'aria-label': 'Examples' }, ...starters),
    ...groups,
  );
}

/**
 * @param {string} table
 * @param {string[]} columns
 * @param {Actions} actions
 */
function tableEntry(table, columns, { run, insert }) {
  const preview = item('Show some rows', () => run(`SELECT *\nFROM ${table}\nLIMIT 100`));
  const list = element('ul', {}, preview, ...columns.map((name) => item(name, () => insert(name))));
  return element('details', {}, element('summary', {}, table), list);
}

/**
 * @param {string} text
 * @param {() => void} action
 */
function item(text, action) {
  return element('li', {}, button(text, action));
}
