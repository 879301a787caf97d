// The selection: the metric, range and filters of docs/analysis.md. They are stored in the address
// under the API's parameter names.
import { withChanges, navigate, readAddress, readInterval } from '../lib/address.js';
import { zoomKeys } from '../flame/zoom-keys.js';

/** @import { Changes, Interval } from '../lib/address.js' */

/** The options that take a pattern, with their titles on the page. */
export const PATTERN_FILTERS = {
  hide: 'Hide',
  focus: 'Focus',
  ignore: 'Drop',
  show: 'Show only',
  show_from: 'Start from',
  prune_from: 'Prune from',
  thread: 'Thread',
  source: 'Source',
  heap: 'Heap',
};

/** The options that take an exact value. */
export const EXACT_FILTERS = { preset: 'Preset', rank: 'Rank', category: 'Category' };

export const FILTER_KEYS = [
  ...Object.keys(PATTERN_FILTERS),
  ...Object.keys(EXACT_FILTERS),
  ...['collapse_recursion', 'start', 'end'],
];
const KEYS = [...FILTER_KEYS, 'metric', 'base', 'normalize'];

export class Selection {
  /** @type {URLSearchParams[]} The undo history. The last entry is the current selection. */
  #history = [];

  #defaultMetric;

  /** @param {import('../server/traces.js').Trace} trace */
  constructor({ metrics }) {
    this.#defaultMetric = metrics[0]?.name;
  }

  /** Call this after each change of the address. */
  update() {
    const query = this.query();
    if (String(query) !== String(this.#history.at(-1))) this.#history.push(query);
  }

  /**
   * The selection as request parameters, with `changes` applied.
   * @param {Changes} [changes]
   */
  query(changes = {}) {
    return withChanges({ ...valuesIn(readAddress()), ...changes });
  }

  get metric() {
    return readAddress().get('metric') ?? this.#defaultMetric;
  }

  get range() {
    return readInterval('start', 'end');
  }

  get canUndo() {
    return this.#history.length > 1;
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  has(key, value) {
    return readAddress().getAll(key).includes(value);
  }

  /** @param {string} key of a switch */
  isOn(key) {
    return !['0', 'false', null].includes(readAddress().get(key));
  }

  /** @param {Changes} changes */
  change(changes) {
    // Box ids are not valid across selections, so the flame graphs' zoom is reset.
    navigate({ ...changes, ...Object.fromEntries(zoomKeys().map((key) => [key, null])) });
  }

  /**
   * @param {Interval | null} range
   * @param {Changes} [more] other changes to make in the same history entry
   */
  setRange(range, more) {
    this.change({ start: range && String(range.start), end: range && String(range.end), ...more });
  }

  /** @param {string} key of a switch */
  flip(key) {
    this.change({ [key]: this.isOn(key) ? null : '1' });
  }

  /**
   * @param {string} key of an option that may be repeated
   * @param {string} value
   */
  add(key, value) {
    if (!this.has(key, value)) this.change({ [key]: [...readAddress().getAll(key), value] });
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  remove(key, value) {
    const values = readAddress().getAll(key);
    this.change({ [key]: values.filter((other) => other !== value) });
  }

  undo() {
    if (!this.canUndo) return;
    this.#history.pop();
    this.change(valuesIn(this.#history[this.#history.length - 1]));
  }
}

/** @param {URLSearchParams} address */
function valuesIn(address) {
  return Object.fromEntries(KEYS.map((key) => [key, address.getAll(key)]));
}
