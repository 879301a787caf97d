// The context menu of a function, shared by all views.
import { readAddress } from '../lib/address.js';
import { shownName } from '../lib/format.js';
import { exactPattern } from '../lib/patterns.js';
import { copy } from '../widgets/dialog.js';
import { addressOfFunction } from '../functions/identity.js';
import { fileOf, lastPart, libraryOf } from './libraries.js';

/** @import { MenuItem } from '../widgets/menu.js' */

/**
 * @param {import('../shell/workspace.js').TraceContext} context
 * @param {import('../server/analysis.js').Frame} frame
 * @returns {MenuItem[]}
 */
export function frameMenu({ selection, contents }, frame) {
  const name = frame.name ?? '';
  // It is no function, so no pattern would match it.
  if (name === '(other categories)' && readAddress().has('category')) {
    const action = () => selection.change({ category: null });
    return [name, { label: 'Show all categories', action }];
  }
  const file = fileOf(frame);
  const library = libraryOf(frame);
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
    filter('Hide this function', 'hide', exactPattern(name)),
    file !== null && filter('Hide its file', 'hide', file.pattern, lastPart(file.name)),
    library !== null && filter('Hide its library', 'hide', library.pattern, library.name),
    '',
    filter('Focus on its stacks', 'focus', exactPattern(name)),
    filter('Start stacks from it', 'show_from', exactPattern(name)),
    filter('Drop its stacks', 'ignore', exactPattern(name)),
    filter('Drop what it calls', 'prune_from', exactPattern(name)),
    recursionCommand(selection),
    '',
  ];
  const showCallers = () =>
    selection.follow({ view: 'functions', by: null, search: null, ...addressOfFunction(frame) });
  return [
    shownName(name),
    ...(contents.hasStacks ? filters : []),
    readAddress().get('view') !== 'functions' && {
      label: 'Show callers and callees',
      action: showCallers,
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
