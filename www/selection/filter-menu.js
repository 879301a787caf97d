// The menus that add to the selection: presets, categories, ranks, threads and patterns, and a trace
// to compare with.
import { div, hint } from '../lib/dom.js';
import { grouped } from '../lib/format.js';
import { exactPattern, identityText } from '../lib/patterns.js';
import { dropDown } from '../widgets/controls.js';
import { ask, textField } from '../widgets/dialog.js';
import { recursionCommand } from './frame-menu.js';
import { PATTERN_FILTERS } from './selection.js';

/** @import { TraceContext } from '../shell/workspace.js' */
/** @import { MenuItem } from '../widgets/menu.js' */
/** @import { Selection } from './selection.js' */

const MAX_TRACES = 30;

/**
 * @param {TraceContext} context
 * @returns {MenuItem[]}
 */
export function filterMenu({ selection, contents, presets }) {
  /**
   * @param {string} key
   * @param {string} value
   * @param {string} label
   * @param {string} [detail]
   */
  const toggle = (key, value, label, detail) => {
    const isChecked = selection.has(key, value);
    const action = () => (isChecked ? selection.remove(key, value) : selection.add(key, value));
    return { label, detail, isChecked, action };
  };
  /**
   * @param {string} title
   * @param {string} key
   * @param {string[]} names
   */
  const group = (title, key, names) => {
    const toggles = names.map((name) =>
      toggle(key, valueFor(key, name), key === 'rank' ? `rank ${name}` : name),
    );
    // One source is still a choice beside ranks, and so is one rank beside other sources.
    const choices =
      key === 'rank' || key === 'source'
        ? contents.ranks.length + contents.sources.length
        : names.length;
    return names.length && choices > 1 ? ['', title, ...toggles] : [];
  };
  return [
    { label: 'By a pattern…', action: () => askForPattern(selection) },
    recursionCommand(selection),
    '',
    'Presets',
    ...presets.map(({ name, description }) => toggle('preset', name, name, description)),
    ...group('Categories', 'category', contents.categories),
    ...group('Ranks', 'rank', contents.ranks),
    ...group('Sources', 'source', contents.sources),
    ...group('Heaps', 'heap', contents.heaps),
    ...group('Threads', 'thread', contents.threads),
  ];
}

/**
 * The value of an option that selects what has this name.
 * @param {string} key
 * @param {string} name
 */
function valueFor(key, name) {
  // A pattern would also select every thread of a process with that name.
  if (key === 'thread') return identityText({ name });
  return key in PATTERN_FILTERS ? exactPattern(name) : name;
}

/**
 * @param {TraceContext} context
 * @returns {MenuItem[]}
 */
export function compareMenu({ trace, selection, catalog }) {
  const { metric } = selection;
  const unit = trace.metrics.find(({ name }) => name === metric)?.unit;
  const others = (catalog.traces ?? []).filter(
    ({ id, metrics }) =>
      id !== trace.id && metrics.some((other) => other.name === metric && other.unit === unit),
  );
  const choices = others.slice(0, MAX_TRACES).map(({ id, name, created }) => ({
    label: name,
    detail: new Date(created).toLocaleString(),
    isChecked: selection.has('base', id),
    action: () => selection.change({ base: selection.has('base', id) ? null : id }),
  }));
  if (!others.length) return [`No other trace has “${metric}”`];
  const rest = others.length - choices.length;
  return [
    'Show the change from',
    ...choices,
    rest > 0 && `To compare with one of ${grouped(rest)} more, tick both in the library`,
  ];
}

/** @param {Selection} selection */
async function askForPattern(selection) {
  const kind = dropDown('Kind of filter', Object.entries(PATTERN_FILTERS), () => field.focus());
  const field = textField('Regular expression');
  const help = hint('Frames match by their name, file or module, as in pprof.');
  if (await ask('Filter by a pattern', 'Add', div('fields', kind, field), help)) {
    selection.add(kind.value, field.value);
  }
}
