// Measures each chosen trace, and finds the steps among the values.
import { withChanges } from '../lib/address.js';
import { capitalized, counted } from '../lib/format.js';
import { fetchEachTop, queryEachForRow } from '../server/each.js';
import { cellText } from '../server/query.js';
import { findSegments } from './change-points.js';
import { joinNumbered, namePattern } from './numbered.js';
import { followFunction } from './same-function.js';

/** @import { Summary } from '../server/analysis.js' */
/** @import { ChosenTrace } from '../server/each.js' */
/** @import { Trace } from '../server/traces.js' */
/** @import { Segment } from './change-points.js' */
/** @import { Measure } from './measure.js' */

/**
 * @typedef {object} Figure
 * @property {number} value
 * @property {string} digits the value as the server wrote it
 * @property {number} [stepCount] for step time, over all ranks
 * @property {import('../server/analysis.js').Frame} [frame] the function, as this trace has it
 */

/** @typedef {ChosenTrace & Figure} Point */
/** @typedef {ChosenTrace & {reason: string}} Omission A trace without the figure. */

/**
 * @typedef {object} Step A change of level between two neighbouring points.
 * @property {Point} last of the old level
 * @property {Point} first of the new level
 * @property {number} before the old level
 * @property {number} after the new level
 */

/**
 * @typedef {object} Series Its lists are oldest first.
 * @property {Measure} measure
 * @property {(Point | Omission)[]} runs
 * @property {Point[]} points
 * @property {Omission[]} omissions
 * @property {Segment[]} segments of `points`
 * @property {Step[]} steps
 */

const STEP_TIME = 'SELECT median(dur), count(*) FROM torch_steps';
const NO_STEPS = 'No profiler steps were recorded';

/**
 * @param {URLSearchParams} selectors
 * @param {Measure} measure
 * @param {Trace[] | null} published the chosen traces, newest first, if they are in ClickHouse
 * @param {AbortSignal} signal
 * @returns {Promise<Series>}
 */
export async function fetchSeries(selectors, measure, published, signal) {
  const runs = await measureRuns(selectors, measure, published, signal);
  const points = runs.filter((run) => 'value' in run);
  const omissions = runs.filter((run) => 'reason' in run);
  const segments = findSegments(points.map(({ value }) => value));
  const steps = segments.slice(1).map(({ start, median }, index) => ({
    last: points[start - 1],
    first: points[start],
    before: segments[index].median,
    after: median,
  }));
  return { measure, runs, points, omissions, segments, steps };
}

/**
 * @param {URLSearchParams} selectors
 * @param {Measure} measure
 * @param {Trace[] | null} published
 * @param {AbortSignal} signal
 */
async function measureRuns(selectors, measure, published, signal) {
  const { kind } = measure;
  if (kind !== 'step' && kind !== 'query') return measureByTop(selectors, measure, signal);
  if (!published) return measureByQuery(selectors, measure, signal);
  const traces = [...published].reverse();
  if (kind === 'step') {
    return traces.map((trace) => {
      const { step_count: stepCount, median_step: median } = trace;
      return runOf(trace, stepCount ? { ...figureOf(median ?? 0), stepCount } : NO_STEPS);
    });
  }
  // The query is in SQLite's dialect, and may read any event.
  const measured = await measureByQuery(selectors, measure, signal);
  const byId = new Map(measured.map((run) => [run.id, run]));
  const reason = 'A query runs only on the traces that this server holds';
  return traces.map((trace) => byId.get(trace.id) ?? runOf(trace, reason));
}

/**
 * @param {URLSearchParams} selectors
 * @param {Measure} measure
 * @param {AbortSignal} signal
 */
async function measureByTop(selectors, { kind, metric, at, unit, frame, cost }, signal) {
  const options = withChanges(
    {
      metric,
      at,
      search: frame && namePattern(frame.name),
      limit: frame ? '0' : '1',
    },
    selectors,
  );
  const traces = await fetchEachTop(options, signal);
  const tables = traces.map(({ rows }) =>
    frame?.name?.endsWith('#*') ? joinNumbered(rows) : rows,
  );
  const matches = frame ? followFunction(frame, tables) : [];
  return traces.map((trace, index) => {
    if (trace.unit !== unit) return runOf(trace, `Its ${metric} is in ${unitsOf(trace, unit)}`);
    if (kind !== 'function') return runOf(trace, figureOf(trace.total));
    const match = matches[index] ?? 'No function was recorded';
    if (typeof match === 'string') return runOf(trace, match);
    const value = match[cost];
    if (value === null) return runOf(trace, `Its ${cost} cost was not recorded`);
    return runOf(trace, { ...figureOf(value), frame: match });
  });
}

/**
 * @param {Summary} summary
 * @param {string | null} wanted
 */
function unitsOf({ unit }, wanted) {
  return `${unit ?? 'no unit'}, and the newest trace’s in ${wanted ?? 'no unit'}`;
}

/**
 * @param {URLSearchParams} selectors
 * @param {Measure} measure
 * @param {AbortSignal} signal
 */
async function measureByQuery(selectors, { kind, sql }, signal) {
  const traces = await queryEachForRow(selectors, kind === 'step' ? STEP_TIME : sql, signal);
  return traces.map((trace) => {
    const [cell = null, count = null] = trace.cells;
    if (trace.rowCount !== 1) {
      return runOf(trace, `The query gave ${counted(trace.rowCount, 'row')}, and must give one`);
    }
    if (cell === null) {
      return runOf(trace, kind === 'step' ? NO_STEPS : 'The value is NULL or infinite');
    }
    const digits = cellText(cell).replace(/\.0$/, '');
    if (typeof cell === 'string' || !Number.isFinite(Number(digits))) {
      return runOf(trace, `The query’s first column is not a number: ${cellText(cell)}`);
    }
    const stepCount = kind === 'step' ? Number(cellText(count)) : undefined;
    return runOf(trace, { value: Number(digits), digits, stepCount });
  });
}

/** @param {number} value */
function figureOf(value) {
  return { value, digits: String(value) };
}

/**
 * @param {ChosenTrace} trace
 * @param {Figure | string} outcome its figure, or why it has none. Its own error overrides either
 * @returns {Point | Omission}
 */
function runOf({ id, name, recorded, tags, error }, outcome) {
  const trace = { id, name, recorded, tags, error };
  const result = error ? capitalized(error.message) : outcome;
  return typeof result === 'string' ? { ...trace, reason: result } : { ...trace, ...result };
}
