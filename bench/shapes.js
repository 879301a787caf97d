// Times traces with millions of stacks or names, with very many tracks, and with next to nothing.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import {
  DATA,
  PERFETTO,
  ROUNDS,
  emptyStore,
  importAfresh,
  measure,
  medianSeconds,
  peakMib,
  seconds,
  shaped,
  storedSize,
  table,
  timeRequest,
  times,
  traced,
  withDaemon,
} from './tools.js';

/** @type {[string, number][]} */
const SHAPES = [
  ['requests', 100e3],
  ['stacks', 5e6],
  ['folded', 700e3],
  ['names', 2e6],
];

/**
 * Draws the flame graph as the page does, and returns the slowest of a few zooms into its boxes.
 * @param {string} trace
 */
async function timeZoom(trace) {
  const { boxes } = JSON.parse((await timeRequest(`${trace}/flamegraph`)).text);
  let slowest = 0;
  for (const share of [0.01, 0.5, 0.99]) {
    const { id } = boxes[Math.floor(share * boxes.length)];
    slowest = Math.max(slowest, (await timeRequest(`${trace}/flamegraph?zoom=${id}`)).seconds);
  }
  return slowest;
}

/**
 * @param {string} shape
 * @param {number} count
 */
async function shapeCells(shape, count) {
  const input = shaped(shape, count);
  const lookup =
    shape === 'folded'
      ? `SELECT * FROM stack_samples WHERE id = ${count / 2}`
      : `SELECT * FROM slices WHERE id = ${count / 2}`;
  const rounds = times(ROUNDS, () => [
    measure('gzip', '-t', input.path),
    importAfresh(input),
    traced('top', 'latest'),
    traced('export', 'latest', '--format', 'svg'),
    traced('query', 'latest', lookup),
  ]);
  const [gzip, imports, top, flame, one] = times(5, (i) => rounds.map((round) => round[i]));
  const peer = PERFETTO ? [measure(PERFETTO, '-Q', 'SELECT 1', input.path)] : null;
  /** @param {import('./tools.js').Run[]} runs */
  const cell = (runs) =>
    `${(medianSeconds(runs) / medianSeconds(gzip)).toFixed(2)} in ${peakMib(runs)} MiB`;
  return [
    ...[seconds(medianSeconds(gzip)), cell(imports), cell(top), cell(flame)],
    (storedSize() / statSync(input.path).size).toFixed(2),
    ...[seconds(medianSeconds(one)), seconds(await withDaemon([], timeZoom))],
    peer ? cell(peer) : '',
  ];
}

const PAGES_OF_TRACKS = [
  'tracks?limit=500',
  'tracks?limit=500&cursor=90000',
  'tracks?limit=500&search=777',
  'tracks',
];

async function tracks() {
  importAfresh(shaped('threads', 100e3));
  const row = table('On 100,000 tracks', 'Time', 'KB');
  await withDaemon([], async (trace) => {
    for (const route of PAGES_OF_TRACKS) {
      const reply = await timeRequest(`${trace}/${route}`);
      row(`\`/${route}\``, seconds(reply.seconds), (reply.text.length / 1000).toFixed(0));
    }
  });
}

export async function shapes() {
  const row = table(
    ...['Shape', '`gzip -t`', 'Import, × gzip', '`top`, × gzip', 'Flame graph, × gzip'],
    ...['Stored, × .gz', 'One event', 'Zoom', "Perfetto's import, × gzip"],
  );
  for (const [shape, count] of SHAPES) {
    row(`\`${shape} ${count}\``, ...(await shapeCells(shape, count)));
  }
  await tracks();

  const path = join(DATA, 'two-lines.folded');
  writeFileSync(path, 'main;read 1\nmain;write 2\n');
  importAfresh({ path });
  table('Smallest trace', 'Stored KiB')('Two lines', (storedSize() / 1024).toFixed(0));
}

/** Ten times the shapes, imported and shown by a daemon with its default limits. */
export async function tenfold() {
  const row = table('In the daemon', 'Import', '`top`', 'Flame graph', 'Zoom');
  for (const [shape, count] of SHAPES) {
    const { path } = shaped(shape, 10 * count);
    emptyStore();
    const start = performance.now();
    await withDaemon([path], async (trace) => {
      await untilReady(trace);
      const imported = (performance.now() - start) / 1000;
      const top = await timeRequest(`${trace}/top?limit=100`);
      const flame = await timeRequest(`${trace}/flamegraph`);
      const cells = [imported, top.seconds, flame.seconds, await timeZoom(trace)];
      row(`\`${shape} ${10 * count}\``, ...cells.map(seconds));
    });
  }
}

/** @param {string} trace */
async function untilReady(trace) {
  for (;;) {
    const { state, error } = JSON.parse((await timeRequest(trace)).text);
    if (state === 'ready') return;
    if (state === 'failed') throw new Error(`${trace}: ${JSON.stringify(error)}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
