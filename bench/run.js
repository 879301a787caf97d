// The benchmark; docs/performance.md explains it. `make bench` runs it, and may set
// GPU_TRACE, PERFETTO, HTA, BASELINE, PARTS, ROWS, ROUNDS, RANKS and DATA. Operands are real traces.
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { compareWithBaseline } from './baseline.js';
import { fleet } from './fleet.js';
import { native } from './native.js';
import { parquet } from './parquet.js';
import { PROFILES, writeProfile } from './profiles.js';
import { CALL_QUERIES, gpu, queries } from './queries.js';
import { manyRuns } from './runs.js';
import { sharing } from './sharing.js';
import { shapes, tenfold } from './shapes.js';
import { storeSize } from './store-size.js';
import {
  DATA,
  PERFETTO,
  ROUNDS,
  STORE,
  TRACED,
  checkTotals,
  emptyStore,
  generated,
  importAfresh,
  measure,
  medianSeconds,
  peakMib,
  percentile,
  repeatedGpuTrace,
  seconds,
  storedSize,
  table,
  timeRequest,
  times,
  traced,
  withDaemon,
} from './tools.js';
import { training } from './training.js';

/** @typedef {import('./tools.js').Input} Input */

/**
 * From starting the daemon on a file that it knows, to an answer that says "ready".
 * @param {string} path
 */
function secondStart(path) {
  const start = performance.now();
  return withDaemon([path], async (trace) => {
    const { state } = await (await fetch(trace)).json();
    if (state !== 'ready') throw new Error(`${path} is ${state} at the second start`);
    return { seconds: (performance.now() - start) / 1000 };
  });
}

const importTable = () =>
  table(
    ...['File', '`gzip -t`', 'Import', '× gzip', 'Peak MiB', 'Stored, × .gz', 'Second start'],
    ...['Perfetto, × gzip', 'Its peak MiB'],
  );

/**
 * The programs take turns, so that a slow minute of the machine slows each alike.
 * @param {Input} input
 * @param {number} rounds
 * @param {string | null} peer
 */
async function importCells(input, rounds, peer) {
  const [gzip, ours, starts, theirs] = times(4, () => /** @type {any[]} */ ([]));
  for (let round = 0; round < rounds; round++) {
    gzip.push(measure('gzip', '-t', input.path));
    ours.push(importAfresh(input));
    starts.push(await secondStart(input.path));
    if (peer && round < 3) theirs.push(measure(peer, '-Q', 'SELECT 1', input.path));
  }
  const stored = storedSize() / statSync(input.path).size;
  /** @param {{seconds: number}[]} runs */
  const ratio = (runs) => (medianSeconds(runs) / medianSeconds(gzip)).toFixed(2);
  return [
    ...[basename(input.path), seconds(medianSeconds(gzip)), seconds(medianSeconds(ours))],
    ...[ratio(ours), peakMib(ours), stored.toFixed(2), seconds(medianSeconds(starts))],
    ...(peer ? [ratio(theirs), peakMib(theirs)] : ['', '']),
  ];
}

/** @returns {Input[]} */
function importInputs() {
  const real = process.argv.slice(2).filter((path) => existsSync(path));
  return [
    ...real.map((path) => ({ path })),
    ...[repeatedGpuTrace(500) ?? []].flat(),
    generated('speedscope', 12.5e6),
    generated('functiontrace', 50e6),
    generated('chrome', 9e6),
  ];
}

async function imports() {
  const row = importTable();
  for (const input of importInputs()) {
    const peer = input.path.includes('speedscope') ? null : PERFETTO;
    row(...(await importCells(input, ROUNDS, peer)));
  }
}

function readers() {
  const row = table('Format', 'MB', 'Import', 'MB/s', 'Peak MiB');
  for (const name of Object.keys(PROFILES)) {
    const path = join(DATA, 'profile');
    writeProfile(name, path);
    execFileSync('sync', [path]); // or the first imports would share the disk with it
    const megabytes = statSync(path).size / 1e6;
    const runs = times(ROUNDS, () => importAfresh({ path }));
    const time = medianSeconds(runs);
    row(name, megabytes.toFixed(0), seconds(time), (megabytes / time).toFixed(0), peakMib(runs));
    rmSync(path);
  }
}

/**
 * Times requests for windows at every zoom, halving from the whole trace down to a microsecond.
 * @param {string} trace
 * @param {string} route
 * @param {number} windowsPerZoom
 */
async function timeWindows(trace, route, windowsPerZoom) {
  const { start, end } = await (await fetch(trace)).json();
  const whole = Number(BigInt(end) - BigInt(start));
  const results = [];
  for (let span = whole; span >= 1000; span /= 2) {
    for (let i = 0; i < windowsPerZoom; i++) {
      const width = Math.round(span * (1 - i / (2 * windowsPerZoom)));
      const share = ((results.length + 1) * 0.618034) % 1; // spread evenly, in no order
      const from = BigInt(start) + BigInt(Math.round((whole - width) * share));
      const url = `${trace}/${route}&start=${from}&end=${from + BigInt(width)}`;
      results.push(1000 * (await timeRequest(url)).seconds);
    }
  }
  return [0.5, 0.95, 1].map((share) => `${percentile(results, share).toFixed(0)} ms`);
}

/** Small and large take turns, so that a slow minute of the machine slows both alike. */
function growth() {
  const row = table('Ten times as much as', 'Takes, × as long');
  for (const [kind, calls] of Object.entries({ chrome: 9e6, speedscope: 12.5e6 })) {
    const [small, big] = [generated(kind, calls), generated(kind, 10 * calls)];
    const rounds = times(Math.min(ROUNDS, 3), () => ({
      before: times(3, () => importAfresh(small)),
      after: importAfresh(big),
    }));
    const before = medianSeconds(rounds.flatMap((round) => round.before));
    const after = medianSeconds(rounds.map((round) => round.after));
    row(basename(small.path), (after / before).toFixed(1));
  }
}

async function large() {
  const speedscope = generated('speedscope', 125e6);
  const inputs = [generated('unique', 10e6), speedscope];
  const importRow = importTable();
  for (const input of inputs) importRow(...(await importCells(input, 1, null)));

  const row = table(`On ${basename(speedscope.path)}`, 'Median', '95th percentile', 'Slowest');
  const { id } = await withDaemon([], async (trace) => {
    row('Timeline, 2,000 pixels', ...(await timeWindows(trace, 'slices?width=2000', 8)));
    row('Filtered flame graph', ...(await timeWindows(trace, 'flamegraph?hide=function_1', 4)));
    return (await fetch(trace)).json();
  });
  console.log();
  const page = fileURLToPath(new URL('page.js', import.meta.url));
  execFileSync(process.execPath, [page, TRACED, STORE, id], { stdio: 'inherit' });
}

function merge() {
  const inputs = times(100, (i) => generated('speedscope', 1.3e6, { seed: i + 1, plain: true }));
  const output = join(DATA, 'all.json');
  emptyStore();
  const run = traced('merge', ...inputs.map(({ path }) => path), '-o', output);
  const parts = inputs.map(({ totals }) => (totals.match(/\d+/g) ?? []).map(BigInt));
  const totals = [0, 1].map((i) => parts.reduce((sum, part) => sum + part[i], 0n)).join(',');
  checkTotals('latest', totals);
  checkTotals(output, totals);
  const gigabytes = inputs.reduce((sum, { path }) => sum + statSync(path).size, 0) / 1e9;
  const row = table('Merge to one file, totals checked', 'Time', 'Peak MiB');
  row(`100 speedscope files, ${gigabytes.toFixed(1)} GB`, seconds(run.seconds), peakMib([run]));
  for (const path of [output, ...inputs.map((input) => input.path)]) rmSync(path);
}

function baseline() {
  if (!process.env.BASELINE) return;
  const paths = importInputs().map(({ path }) => path);
  compareWithBaseline(process.env.BASELINE, paths, [
    ...CALL_QUERIES.map((sql) => ['query', 'latest', sql]),
    ['top', 'latest', '--hide', 'function_1', '--focus', 'function_2'],
    ['export', 'latest', '--format', 'chrome', '-o', '/dev/null'],
    ['export', 'latest', '--format', 'speedscope', '-o', '/dev/null'],
  ]);
}

/** @type {Record<string, () => unknown>} */
const PARTS = {
  imports,
  queries,
  gpu,
  shapes,
  tenfold,
  readers,
  native,
  growth,
  large,
  merge,
  parquet: () => parquet(importInputs()),
  training,
  runs: manyRuns,
  sharing,
  fleet,
  store: storeSize,
  baseline,
};
await fetch('data:,'); // loads Node's client before anything is timed
for (const name of process.env.PARTS?.match(/\w+/g) ?? Object.keys(PARTS)) {
  if (!PARTS[name]) throw new Error(`PARTS may name ${Object.keys(PARTS).join(', ')}`);
  await PARTS[name]();
}
emptyStore();
