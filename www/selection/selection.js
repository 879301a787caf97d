// The selection: the metric, range and filters of docs/analysis.md. They are stored in the address
// under the API's parameter names.
import {
  navigate,
  readAddress,
  readInterval,
  recordInAddress,
  undo,
  valuesOf,
  withChanges,
} from '../lib/address.js';
import { zoomKeys } from '../flame/zoom-keys.js';
import { memoryModes } from '../memory/modes.js';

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
const KEYS = [...FILTER_KEYS, 'metric', 'at', 'base', 'normalize'];

/**
 * @typedef {object} Measure What is added up.
 * @property {string} metric
 * @property {'peak'} [at] for the bytes that are live at the highest point of the range
 */

export class Selection {
  #metrics;
  #memoryModes;

  /** @param {import('../server/traces.js').Trace} trace */
  constructor(trace) {
    this.#metrics = trace.metrics.map(({ name }) => name);
    this.#memoryModes = memoryModes(trace);
  }

  /** Call this after each change of the address. */
  update() {
    // A link to the memory view may name a mode instead of a measure.
    const mode = this.#memoryModes.find(({ name }) => name === readAddress().get('memory'));
    if (mode && isMemoryView()) recordInAddress({ ...addressOf(mode), memory: null });
  }

  /**
   * The selection as request parameters, with `changes` applied. Every view and download asks with
   * these.
   * @param {Changes} [changes]
   */
  query(changes = {}) {
    const { metric, at } = this.measure;
    return withChanges({
      ...valuesOf(KEYS),
      // Without a metric, an export holds all that its format can.
      metric: at || isMemoryView() || readAddress().has('metric') ? metric : null,
      at: at && !('metric' in changes) ? 'range-peak' : null,
      ...changes,
    });
  }

  /** @returns {Measure[]} */
  get measures() {
    return this.#metrics.flatMap((metric) => [
      { metric },
      ...this.#memoryModes.filter((mode) => mode.at && mode.metric === metric),
    ]);
  }

  /**
   * The measure on screen. The memory view replaces one that is not of memory by its first.
   * @returns {Measure}
   */
  get measure() {
    const isAtPeak = readAddress().get('at') === 'peak';
    const implied = this.#memoryModes.find(({ at }) => at && isAtPeak)?.metric;
    const metric = readAddress().get('metric') ?? implied;
    const modes = this.#memoryModes.filter((mode) => mode.metric === metric);
    return (
      modes.find(({ at }) => Boolean(at) === isAtPeak) ??
      (isMemoryView() ? this.#memoryModes.at(0) : null) ?? { metric: metric ?? this.#metrics[0] }
    );
  }

  get metric() {
    return this.measure.metric;
  }

  get range() {
    return readInterval('start', 'end');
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
    const zoom = Object.fromEntries(zoomKeys().map((key) => [key, null]));
    navigate({ ...changes, ...zoom }, { isUndoable: true });
  }

  /** @param {string} title as by measureTitle */
  setMeasure(title) {
    const measure = this.measures.find((measure) => measureTitle(measure) === title);
    if (measure) this.change(addressOf(measure));
  }

  /**
   * Goes to another view, which then adds up the same as this one.
   * @param {Changes} changes
   */
  follow(changes) {
    const { measure } = this;
    if (measure.metric === (readAddress().get('metric') ?? this.#metrics[0])) navigate(changes);
    else this.change({ ...changes, ...addressOf(measure) });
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
    undo([...KEYS, 'invert', 'trace', ...zoomKeys()]);
  }
}

/** @param {Measure} measure */
export function measureTitle({ metric, at }) {
  return at ? `${metric} at the peak` : metric;
}

/** @param {Measure} measure */
function addressOf({ metric, at }) {
  return { metric, at: at ?? null };
}

function isMemoryView() {
  return readAddress().get('view') === 'memory';
}
