// The files of one job's ranks in a watched directory form a run.
import assert from 'node:assert/strict';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { writeJob } from '../support/jobs.js';
import { assertFails, outputOf } from '../support/store.js';
import { READER, tokenFile } from '../support/tokens.js';
import { scratchDirectory } from '../support/traced.js';
import { until } from '../support/until.js';

const GEMM = `SELECT sum(dur) FROM slices WHERE name = 'gemm'`;
const gemmOf = (ranks) => ranks.reduce((sum, { gemm }) => sum + gemm, 0);

const watch = (t, directory, store, args = []) =>
  Api.start(t, ['--watch', directory, '--watch-quiet=0', ...args], store);

/** Waits until `count` files are in runs, and returns what the library lists. */
async function grouped(api, count) {
  await until(`${count} files are in runs`, async () => {
    const files = await api.list('limit=1000');
    const areReady = files.every(({ state }) => state === 'ready');
    return areReady && files.filter(({ run }) => run).length === count;
  });
  return api.list('runs=1');
}

async function ranksOf(api, { id }) {
  return (await api.list(`run=${id}`)).map(({ rank }) => rank).sort();
}

test('files are grouped by job and cycle, however they lie', async (t) => {
  const directory = scratchDirectory();
  const write = (pathOf, options) => writeJob(directory, pathOf, { ranks: 2, ...options });
  for (const [cycle, seed] of [1, 2, 2].entries()) {
    const pathOf = (rank) => `handler/${['oak', 'elm'][rank]}_4711.${cycle}0${rank}.pt.trace.json`;
    write(pathOf, { seed, clockError: (rank) => cycle * 300 + rank * 20 });
  }
  write((rank) => `by-rank/rank${rank}/iteration_10/trace.json`);
  write((rank) => rank % 2 && `by-host/node-${rank >> 1}/rank${rank}.json`, { ranks: 4 });
  for (const job of [0, 1]) {
    write((rank) => `numbered/${job}/rank${rank}.json`, { slowerPercent: job * 20 });
    write((rank) => `shared/job${job}_rank${rank}.json`);
    write((rank) => rank === job && `apart/job${job}/rank${rank}.json`);
    write((rank) => rank === job && `later/rank${rank}.json`, { clockError: () => job * 300 });
  }
  const api = await watch(t, directory);
  const describe = ({ name, ranks }) =>
    ranks ? `${name}: ${ranks.count} of ${ranks.world_size} from step ${ranks.first_step}` : name;
  const expected = [
    'apart/job0/rank0.json',
    'apart/job1/rank1.json',
    'by-host: 2 of 4 from step 1',
    'by-rank/iteration_10: 2 of 2 from step 1',
    'handler: 2 of 2 from step 1',
    'handler: 2 of 2 from step 2',
    'handler: 2 of 2 from step 2',
    'later/rank0.json',
    'later/rank1.json',
    'numbered/0: 2 of 2 from step 1',
    'numbered/1: 2 of 2 from step 1',
    'shared/job0: 2 of 2 from step 1',
    'shared/job1: 2 of 2 from step 1',
  ];
  assert.deepEqual((await grouped(api, 18)).map(describe).sort(), expected);

  await t.test('each file is still listed, and a selector counts its run instead', async () => {
    assert.deepEqual([(await api.list()).length, api.store.list().length], [22, 22]);
    assert.deepEqual((await api.list('since=2000-01-01')).map(describe).sort(), expected);
    assert.equal((await api.list('name=numbered/*')).length, 2);
    const names = (await api.list('name=numbered/*/rank0.json')).map(({ name }) => name);
    assert.deepEqual(names.sort(), ['numbered/0/rank0.json', 'numbered/1/rank0.json']);
    const each = await api.post('query?name=numbered/*', 'SELECT count(*) FROM sources');
    const counts = each.json.rows.map(([, name, , count]) => `${name}: ${count}`);
    assert.deepEqual(counts.sort(), ['numbered/0: 2', 'numbered/1: 2']);
    assertError(await api.get('traces?run=a&tag=b'), 400, 'bad_request');
  });
});

test('a run is the merge of its files as they are now', async (t) => {
  const directory = scratchDirectory();
  const write = (ranks, options) =>
    writeJob(directory, (rank) => ranks.includes(rank) && `job/rank${rank}.json`, { ...options });
  const job = write([0, 1]);
  let api = await watch(t, directory);
  const { store } = api;
  const [run] = await grouped(api, 2);
  const other = store.import(join(directory, 'job/rank0.json'));
  async function assertGemm(ranks) {
    assert.deepEqual(store.rows(run.id, GEMM), [[gemmOf(ranks)]]);
    assert.deepEqual(await api.rows(GEMM, run.id), [[gemmOf(ranks)]]);
  }
  const withOther = () => outputOf(store.run(['query', '--format=csv', run.id, other, GEMM]));

  await t.test('is merged on demand, and described rightly before', async () => {
    assert.ok(run.evicted && !existsSync(store.fileOf(run.id)));
    await assertGemm(job.ranks.slice(0, 2));
    assert.deepEqual(await api.read(`traces/${run.id}`), { ...run, evicted: false, progress: 1 });
    assert.deepEqual(store.list().map((file) => file.run), [run.id, run.id]);
  });

  await t.test('takes in a late rank, which no cache hides', async () => {
    const flame = async () => (await api.get(`traces/${run.id}/flamegraph`)).text;
    const before = [await flame(), withOther()];
    write([2]);
    await grouped(api, 3);
    assert.notEqual(await flame(), before[0]);
    assert.notEqual(withOther(), before[1]);
    await assertGemm(job.ranks.slice(0, 3));
  });

  await t.test('and its files are not each other’s base by a label', async () => {
    const file = await api.read(`traces/${other}`);
    for (const [trace, base] of [[run, file], [file, run]]) {
      const query = new URLSearchParams({ base: `name:${base.name}` });
      const { error } = (await api.get(`traces/${trace.id}/top?${query}`)).json;
      assert.match(error.message, /other than the one compared/);
    }
  });

  await t.test('keeps its id, name and tags over a restart and the loss of the catalog', async () => {
    await api.send('PATCH', `traces/${run.id}`, '{"name": "bert", "tags": ["main"]}');
    await api.daemon.stop();
    for (const end of ['', '-wal', '-shm']) rmSync(join(store.path, `catalog.db${end}`), { force: true });
    write([3]);
    api = await watch(t, directory, store, ['--token-file', tokenFile()]);
    api.token = READER;
    const [{ id, name, tags }, ...others] = await grouped(api, 4);
    assert.deepEqual([id, name, tags, others], [run.id, 'bert', ['main'], []]);
    assert.deepEqual(await api.rows(GEMM, 'tag:main'), [[gemmOf(job.ranks)]]);
  });

  await t.test('replaces a rewritten file, and loses a deleted one', async () => {
    const slower = write([0], { slowerPercent: 50 });
    await until('it is replaced', async () => (await api.read(`traces/${other}`)).run === null);
    outputOf(store.run(['rm', other, 'name:job/rank3.json']));
    assert.deepEqual(await ranksOf(api, run), [0, 1, 2]);
    await assertGemm([slower.ranks[0], job.ranks[1], job.ranks[2]]);
  });

  await t.test('is repaired by check', async () => {
    writeFileSync(store.fileOf(run.id), 'damage');
    assertFails(store.run(['check', run.id]), /not sound: 1/);
    assert.match(outputOf(store.run(['check', '--repair', run.id])), /repaired/);
  });

  await t.test('is removed with its files', async () => {
    outputOf(store.run(['rm', '--tag=main', '--yes']));
    assert.deepEqual(await api.list('runs=1'), []);
    assert.ok(existsSync(join(directory, 'job/rank1.json')));
  });
});

test('a run is evicted, rebuilt and expired like other traces', async (t) => {
  const directory = scratchDirectory();
  const jobs = ['a', 'b'].map((name, seed) =>
    writeJob(directory, (rank) => `${name}/rank${rank}.json`, { ranks: 2, seed }),
  );
  const api = await watch(t, directory);
  const { store } = api;
  await grouped(api, 4);
  const runs = await Promise.all(['a', 'b'].map((name) => api.read(`traces/name:${name}`)));
  for (const { id } of runs) await api.rows(GEMM, id);
  await api.daemon.stop();

  const small = await Api.start(t, ['--max-store-size=1'], store);
  await until('it is evicted', () => !existsSync(store.fileOf(runs[0].id)));
  await small.daemon.stop();
  assert.match(outputOf(store.run(['check', runs[0].id])), /evicted/);
  rmSync(join(directory, 'a/rank1.json'));
  assertFails(store.run(['query', runs[0].id, GEMM]), /cannot merge the run: a\/rank1.json/);
  outputOf(store.run(['rm', 'name:a/rank1.json']));
  assert.deepEqual(store.rows(runs[0].id, GEMM), [[jobs[0].ranks[0].gemm]]);
  outputOf(store.run(['rm', 'name:a/rank0.json']));
  assertFails(store.run(['query', runs[0].id, GEMM]), /no trace has the id/);

  const expiring = await Api.start(t, ['--retain=1s'], store);
  await until('all is gone', async () => !(await expiring.list('runs=1')).length);
  await expiring.daemon.stop();
  store.assertEmpty();
});
