// The order of ranks, selecting them, and selections that match nothing.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';

import { run, scratchDirectory, startDaemon } from '../support/traced.js';
import { scratchFile } from '../support/traces.js';
import { makeRanks } from './ranks.js';

const job = makeRanks({ ranks: 12, steps: 2, seed: 1 });
const LABELS = job.ranks.map((_, rank) => `rank ${rank}`);
const store = scratchDirectory();
const directory = scratchDirectory();
// Named by host and pid, in an order that is not that of the ranks.
const files = job.traces
  .map((trace, rank) =>
    scratchFile(JSON.stringify(trace), `host_${(rank * 5) % 12}.json`, directory),
  )
  .sort();

function traced(...args) {
  const { status, stdout, stderr } = run([...args, '--store', store]);
  return { status, stdout, stderr, rows: stdout.trim().split('\n').slice(1) };
}

function archiveOf(paths) {
  const archive = join(scratchDirectory(), 'ranks.tar');
  execFileSync('tar', ['cf', archive, ...paths.map((path) => path.slice(1))], { cwd: '/' });
  return archive;
}

function gemmOf(...ranks) {
  return ranks.reduce((sum, rank) => sum + job.ranks[rank].gemm, 0);
}

test('the sources of a directory, an archive or several files are in the order of their ranks', () => {
  for (const operands of [[directory], [archiveOf(files)], files]) {
    const sql = 'SELECT label FROM sources ORDER BY id';
    assert.deepEqual(traced('query', ...operands, sql, '--format', 'csv').rows, LABELS);
  }
});

test('--rank selects exactly, in top, exports and SQL', () => {
  const kernels = ['--category', 'kernel', '--focus', '^gemm$'];
  const top = traced('top', directory, '--rank', '1', ...kernels, '--format', 'csv');
  assert.deepEqual(top.rows, [`gemm,,${gemmOf(1)},${gemmOf(1)},2`]);
  const ranks = ['--rank', '1,3', '--rank', '10'];
  const folded = traced('export', directory, ...ranks, ...kernels, '--format', 'folded');
  assert.equal(folded.stdout, `gemm ${gemmOf(1, 3, 10)}\n`);
  const sql = `SELECT self FROM top('rank=0,1') WHERE name = 'gemm'`;
  assert.deepEqual(traced('query', directory, sql, '--format', 'csv').rows, [`${gemmOf(0, 1)}`]);
  for (const value of ['one', '1,', '-1', '0-3']) {
    const { status, stderr } = traced('top', directory, `--rank=${value}`);
    assert.equal(status, 2);
    assert.match(stderr, /rank must be a number, or several joined by commas/);
  }
});

test('a value that matches nothing is reported with what there is, and the status stays 0', () => {
  const threads = Array.from({ length: 90 }, (_, tid) => [
    { ph: 'X', name: 'work', cat: 'a,b', ts: 1, dur: 1, tid },
    {
      ph: 'M',
      name: 'thread_name',
      tid,
      args: { name: `\x1b[2J${'é'.repeat(tid ? 40 : 1)}${tid}` },
    },
  ]);
  const other = scratchFile(JSON.stringify(threads.flat()), 'other.json');
  const cases = [
    [[directory, '--rank', '12'], 'rank 12 matches nothing in the trace (ranks: 0 to 11)'],
    [
      [...files.slice(0, 2), '--rank', '0,98,99'],
      'rank 98 and 1 more match nothing in the trace (ranks: 0, 5)',
    ],
    [
      [directory, '--rank', '1', '--base', other],
      'rank 1 matches nothing in the base (ranks: none)',
    ],
    [
      [directory, '--rank', '0', '--source', 'host_5'],
      "source 'host_5' matches nothing in the selected part of the trace (sources: 'rank 0 (host_0.json)')",
    ],
    [[other, '--heap', 'cuda'], "heap 'cuda' matches nothing in the trace (heaps: none)"],
    [[other, '--category', 'c'], "category 'c' matches nothing in the trace (categories: 'a,b')"],
  ];
  for (const [args, message] of cases) {
    const { status, stderr } = traced('top', ...args, '--format', 'csv');
    assert.deepEqual([status, stderr.split('\n').at(-2)], [0, `traced: ${message}`]);
  }
  const { status, stderr } = traced('export', other, '--thread', 'main', '--format', 'chrome');
  assert.equal(status, 0);
  assert.match(
    stderr,
    /\ntraced: thread 'main' .*\(threads: '\\x1b\[2Jé0', '\\x1b\[2Jé+\.\.\.é+1', .* and 87 more\)\n$/,
  );
  assert.equal(
    traced('top', directory, '--rank', '1', '--thread', '7', '--format', 'csv').stderr,
    '',
  );
});

test('the routes select ranks, list their tracks in order, and say what matches nothing', async (t) => {
  // Each part has every other rank, so the merge cannot store them in order.
  const parts = [files.filter((_, i) => i % 2), files.filter((_, i) => !(i % 2))].map(archiveOf);
  const id = traced('merge', ...parts).stdout.trim();
  const { api } = await startDaemon(t, [], store);
  const get = async (path) => (await fetch(`${api}/traces/${id}/${path}`)).json();
  const labels = async (path) => [
    ...new Set((await get(path)).tracks.map((track) => track.source_label)),
  ];
  assert.deepEqual(await labels('tracks'), LABELS);
  assert.deepEqual(await labels('tracks?search=Rank 1'), ['rank 1']);
  assert.deepEqual(await labels('tracks?search=ank 1'), ['rank 1', 'rank 10', 'rank 11']);
  const flame = await get('flamegraph?rank=1&category=kernel&focus=^gemm$');
  assert.deepEqual([flame.total, flame.unmatched], [gemmOf(1), undefined]);
  // The second flame graph comes from the cache.
  for (const route of ['top', 'flamegraph', 'flamegraph', 'memory']) {
    const { unmatched } = await get(`${route}?rank=12`);
    assert.equal(unmatched, 'rank 12 matches nothing in the trace (ranks: 0 to 11)');
  }
});
