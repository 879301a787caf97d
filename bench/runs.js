// Times queries and analyses over many stored runs: copies of GPU_TRACE, each of which is a little
// slower than the one before.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

import {
  DATA,
  GPU_TRACE,
  ROUNDS,
  emptyStore,
  medianSeconds,
  peakMib,
  seconds,
  table,
  times,
  traced,
} from './tools.js';

const RUNS = 1000;
const RUNS_IN_IMPORT = 50;
const STEP_TIMES = 'SELECT * FROM torch_step_times';
const MEDIANS = 'SELECT rank, median(median_dur) FROM results GROUP BY rank';

/** @type {[string, string, ...string[]][]} */
const COMMANDS = [
  ['`top --each`', 'top', '--each'],
  ['`top --each --preset pytorch`', 'top', '--each', '--preset', 'pytorch'],
  ['`query --each` of `torch_step_times`', 'query', '--each', STEP_TIMES],
  ['The same, `--then` their median', 'query', '--each', STEP_TIMES, '--then', MEDIANS],
  ['`top --together`', 'top', '--together'],
  ['`export --together`, as pprof', 'export', '--together', '--format=pprof', '-o', '/dev/null'],
];

/**
 * @param {any} trace
 * @param {number} factor by which all its times are stretched
 */
function stretched(trace, factor) {
  /** @type {{ph: string, ts: number, dur?: number}[]} */
  const events = trace.traceEvents;
  const start = events.reduce((first, { ts = Infinity }) => Math.min(first, ts), Infinity);
  /** @param {number} ts */
  const moved = (ts) => start + Math.round((ts - start) * factor);
  const traceEvents = events.map(({ ts, dur, ...rest }) => ({
    ...rest,
    ts: moved(ts),
    dur: dur === undefined ? undefined : moved(ts + dur) - moved(ts),
  }));
  return JSON.stringify({ ...trace, traceEvents });
}

function storeRuns() {
  const trace = JSON.parse(gunzipSync(readFileSync(GPU_TRACE)).toString());
  const folder = join(DATA, 'runs');
  emptyStore();
  for (let first = 0; first < RUNS; first += RUNS_IN_IMPORT) {
    mkdirSync(folder, { recursive: true });
    const paths = times(RUNS_IN_IMPORT, (i) => join(folder, `run-${first + i}.json`));
    paths.forEach((path, i) => writeFileSync(path, stretched(trace, 1 + (first + i) / RUNS)));
    traced('import', ...paths);
    rmSync(folder, { recursive: true });
  }
}

/** The sum of the runs' figures must be that of `--together`. */
function checkSum() {
  /** @param {string} flag */
  const selfOfAll = (flag) => {
    const { columns, rows } = JSON.parse(traced('top', flag, '--limit=0', '--format=json').stdout);
    const self = columns.indexOf('self');
    return rows.reduce(
      (/** @type {number} */ sum, /** @type {number[]} */ row) => sum + row[self],
      0,
    );
  };
  const [each, together] = [selfOfAll('--each'), selfOfAll('--together')];
  if (!each || each !== together) throw new Error(`--each gives ${each}, --together ${together}`);
}

export function manyRuns() {
  if (!existsSync(GPU_TRACE)) return;
  storeRuns();
  checkSum();
  const row = table('Over 1,000 stored runs', 'Time', 'Peak MiB', 'Over 100 of them', 'Peak MiB');
  for (const [title, command, ...args] of COMMANDS) {
    const cells = [RUNS, RUNS / 10].flatMap((count) => {
      const rounds = times(ROUNDS, () => traced(command, ...args, `--last=${count}`));
      return [seconds(medianSeconds(rounds)), peakMib(rounds)];
    });
    row(title, ...cells);
  }
}
