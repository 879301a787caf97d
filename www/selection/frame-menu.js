// The context menu of a function, shared by all views.
import { readAddress } from '../lib/address.js';
import { shownName } from '../lib/format.js';
import { identityText } from '../lib/patterns.js';
import { showSource } from '../source/address.js';
import { copy } from '../widgets/dialog.js';
import { addressOfFunction, identityOf } from '../functions/identity.js';
import { fileOf, lastPart, libraryOf } from './libraries.js';

/** @import { MenuItem } from '../widgets/menu.js' */

/**
 * @param {import('../shell/workspace.js').TraceContext} context
 * @param {import('../server/analysis.js').Frame} frame
 * @param {string} [by] the grouping of its row
 * @returns {MenuItem[]}
 */
export function frameMenu({ selection, contents }, frame, by = 'function') {
  const name = frame.name ?? '';
  // It is no function, so no pattern would match it.
  if (name === '(other categories)' && readAddress().has('category')) {
    const action = () => selection.change({ category: null });
    return [name, { label: 'Show all categories', action }];
  }
  if (name === '(other calls)' && !contents.hasStacks) return [name];
  const kind = by === 'line' ? 'function' : by;
  const identity = identityOf(frame);
  const own = identityText(kind === 'function' ? identity : { [kind]: identity[kind] });
  const file = kind === 'file' || kind === 'module' ? null : fileOf(frame);
  const library = kind === 'module' ? null : libraryOf(frame);
  /**
   * @param {string} label
   * @param {string} key
   * @param {string} pattern
   * @param {string} [detail]
   */
  const filter = (label, key, pattern, detail) => ({
    label,
    detail,
    action: () => selection.add(key, pattern),
  });
  /** @type {MenuItem[]} */
  const filters = [
    filter(`Hide this ${kind}`, 'hide', own),
    file !== null && filter('Hide its file', 'hide', file.pattern, lastPart(file.name)),
    library !== null && filter('Hide its library', 'hide', library.pattern, library.name),
    '',
    filter('Focus on its stacks', 'focus', own),
    filter('Start stacks from it', 'show_from', own),
    filter('Drop its stacks', 'ignore', own),
    filter('Drop what it calls', 'prune_from', own),
    recursionCommand(selection),
    '',
  ];
  const showCallers = () =>
    selection.follow({ view: 'functions', by: null, search: null, ...addressOfFunction(frame) });
  return [
    shownName(name),
    ...(contents.hasStacks || readAddress().get('view') === 'flame' ? filters : []),
    readAddress().get('view') !== 'functions' && {
      label: 'Show callers and callees',
      action: showCallers,
    },
    readAddress().get('view') !== 'flame' &&
      kind === 'function' && {
        label: 'Find it in the flame graph',
        action: () => selection.follow({ view: 'flame', search: own }),
      },
    kind === 'function' && {
      label: 'Show source',
      action: () => showSource(frame, by === 'line' ? frame : {}),
    },
    { label: 'Copy name', action: () => copy(name, 'Name') },
  ];
}

/** @param {import('./selection.js').Selection} selection */
export function recursionCommand(selection) {
  return {
    label: 'Collapse recursion',
    isChecked: selection.isOn('collapse_recursion'),
    action: () => selection.flip('collapse_recursion'),
  };
}
