// Heavy requests take turns at the processor and at the daemon's memory.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { childrenOf, isSanitized, memoryMiB, statusOf } from '../support/process.js';
import { outputOf, Store } from '../support/store.js';
import { scratchFile, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const numbers = (count) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${count})`;
const counting = (count) => `${numbers(count)} SELECT count(*) FROM n`;
// SQLite cannot interrupt it.
const ONE_STEP = `SELECT trim(printf('%.500000c', 'a'), printf('%.500000c', 'b') || 'a')`;
const times = (count, make) => Array.from({ length: count }, make);

async function metric(api, name) {
  const { text } = await api.get('/metrics');
  return Number(new RegExp(`^traced_${name} (.*)$`, 'm').exec(text)[1]);
}

const untilMetric = (api, name, value) =>
  until(`${name} is ${value}`, async () => (await metric(api, name)) === value);

function startQuery(api, sql) {
  const request = api.open('POST', 'traces/latest/query');
  request.outgoing.end(sql);
  return request;
}

function nicenessOfThreads(pid) {
  return readdirSync(`/proc/${pid}/task`).map((thread) =>
    Number(readFileSync(`/proc/${pid}/task/${thread}/stat`, 'utf8').split(' ')[18]),
  );
}

test('the time limit counts only processor time', async (t) => {
  const store = new Store();
  const id = store.import(scratchFile(SMALL));
  const start = performance.now();
  outputOf(store.run(['query', id, counting(3e5)]));
  const limit = (2.5 * (performance.now() - start)) / 1000;
  const api = await Api.start(t, [`--query-timeout=${limit.toFixed(3)}`], store);
  const results = await Promise.all(times(8, () => api.rows(counting(3e5))));
  assert.deepEqual(results.flat(2), Array(8).fill(3e5));
});

test('with one slot', async (t) => {
  const api = await Api.start(t, ['--max-heavy-requests=1', '--query-timeout=0']);
  const { pid } = api.daemon.child;
  await api.upload(SMALL);

  await t.test('runaway queries take turns at a low priority, and shut out nothing', async () => {
    const runaways = times(3, () => startQuery(api, ONE_STEP));
    await untilMetric(api, 'heavy_requests_waiting', 2);
    const paused = await until('two are paused', () => {
      const stopped = childrenOf(pid).filter((child) => statusOf(child)?.state === 'T');
      return stopped.length === 2 && stopped;
    });
    await until('their threads have a lower priority', () =>
      paused.every((child) => new Set(nicenessOfThreads(child)).size === 2),
    );
    assert.equal(await metric(api, 'heavy_requests_running'), 1);
    assert.deepEqual(await api.rows('SELECT count(*) FROM slices'), [[3]]);
    assert.equal((await api.get('traces/latest/flamegraph')).status, 200);
    assert.deepEqual(await api.rows(counting(3e5)), [[3e5]]);
    await Promise.all(runaways.map(({ leave }) => leave()));
    await untilMetric(api, 'heavy_requests_waiting', 0);
    await untilMetric(api, 'heavy_requests_running', 0);
    assert.ok((await metric(api, 'slot_wait_seconds_total')) > 0);
  });

  await t.test('a client that stops reading loses its slot', async () => {
    const { outgoing, leave } = startQuery(api, `${numbers(-1)} SELECT i, zeroblob(99) FROM n`);
    const [response] = await once(outgoing, 'response');
    response.removeAllListeners('data');
    await untilMetric(api, 'heavy_requests_running', 1);
    response.pause();
    await untilMetric(api, 'heavy_requests_running', 0);
    await leave();
  });

  await t.test('imports run at a low priority', () =>
    until('some threads are lowered', () => new Set(nicenessOfThreads(pid)).size === 2),
  );
});

test('under a limit on memory', async (t) => {
  const LIMIT_MIB = 160;
  const api = await Api.start(t, [`--max-memory=${LIMIT_MIB}M`, '--query-timeout=0']);
  const { pid } = api.daemon.child;
  await api.upload(SMALL);
  // It holds 60 MiB while it counts.
  const hungry = (count) => `${numbers(count)}
    SELECT length(b), (SELECT count(*) FROM n) FROM (SELECT printf('%.*c', 3e7, 'x') AS b LIMIT 1)`;
  const totalMiB = () => [pid, ...childrenOf(pid)].reduce((sum, each) => sum + memoryMiB(each), 0);

  await t.test('large queries wait their turn, and small work does not', async () => {
    const holder = startQuery(api, hungry(-1));
    await until('it holds memory', async () => (await metric(api, 'memory_granted_bytes')) > 5e7);
    const leaver = startQuery(api, hungry(1));
    const waiters = times(4, () => api.rows(hungry(1)));
    await untilMetric(api, 'memory_waiting', 5);
    assert.ok(isSanitized(pid) || totalMiB() < LIMIT_MIB);
    assert.deepEqual(await api.rows('SELECT count(*) FROM slices'), [[3]]);
    await api.upload(SMALL.replace('save', 'else'));
    await leaver.leave();
    await untilMetric(api, 'memory_waiting', 4);
    await holder.leave();
    assert.deepEqual((await Promise.all(waiters)).flat(), Array(4).fill([3e7, 1]));
    await untilMetric(api, 'memory_granted_bytes', 0);
    assert.ok((await metric(api, 'memory_wait_seconds_total')) > 0);
    await until('the memory is back', () => isSanitized(pid) || totalMiB() < 30);
  });

  await t.test('a query that can never fit names the flag', async () => {
    const reply = await api.query('SELECT length(randomblob(15e7))');
    assert.match(assertError(reply, 422, 'over_limit'), /two thirds .*; --max-memory raises it/);
  });
});
