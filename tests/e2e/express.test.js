// Small imports and rebuilds while long ones hold every slot. A FIFO is an import that never ends.
import assert from 'node:assert/strict';
import { renameSync, rmSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { Store } from '../support/store.js';
import { IN_TURN } from '../support/traced.js';
import { chromeTrace, scratchFifo, scratchFile, SMALL, ticks } from '../support/traces.js';
import { until } from '../support/until.js';

const COUNT = 'SELECT count(*) FROM slices';

async function metric(api, name) {
  const { text } = await api.get('/metrics');
  return Number(new RegExp(`^traced_${name} (.*)`, 'm').exec(text)[1]);
}

/** A zstd frame of `text`, and then of `blocks` times 128 KiB of spaces, in four bytes each. */
function withSpaces(text, blocks) {
  const head = (size, type, isLast) => Buffer.of(...[0, 8, 16].map((n) => (size * 8 + type * 2 + isLast) >> n));
  const spaces = Buffer.concat([head(1 << 17, 1, 0), Buffer.from(' ')]);
  const start = Buffer.from('28b52ffd0050', 'hex');
  const body = [head(text.length, 0, 0), Buffer.from(text), Buffer.alloc(4 * blocks, spaces)];
  return Buffer.concat([start, ...body, head(0, 0, 1)]);
}

test('while long imports hold every slot', async (t) => {
  const fifos = Array.from({ length: 4 }, () => scratchFifo());
  const api = await Api.start(t, ['--jobs=2', '--max-memory=128M', '--max-unpacked-size=0', ...fifos]);
  await until('they have begun', async () => (await metric(api, 'imports_running')) === 2);
  const { id } = await api.upload(SMALL);

  await t.test('a small merge is made', async () => {
    const merge = await api.post('merges?wait=1', JSON.stringify({ traces: [id, id] }));
    assert.equal(merge.json.counts.slices, 6);
  });

  await t.test('a small trace is rebuilt', async () => {
    rmSync(api.store.fileOf(id));
    assert.deepEqual(await api.rows(COUNT, id), [[3]]);
  });

  await t.test('a small file that unpacks to 250 GB gives way, and is not lost', async () => {
    const endless = (await api.post('traces', withSpaces('{"traceEvents":[', 2e6))).json;
    await api.untilState(endless.id, 'importing');
    assert.equal((await api.upload(chromeTrace(ticks(5)))).counts.slices, 5);
    await until('it has stopped', async () => (await metric(api, 'imports_running')) <= 3);
    await api.untilState(endless.id, 'importing');
    assert.equal(await metric(api, 'imports_failed_total'), 0);
    await api.send('DELETE', `traces/${endless.id}`);
    await until('it is cancelled', async () => (await metric(api, 'imports_running')) === 2);
  });
});

test('requests share a rebuild, which holds up no other', async (t) => {
  const api = await Api.start(t, ['--jobs=1']);
  const [slow, quick] = [await api.upload(SMALL), await api.upload(chromeTrace(ticks(5)))];
  const upload = join(api.store.path, 'uploads', slow.id);
  renameSync(scratchFifo(), upload);
  const writer = await open(upload, 'r+');
  for (const { id } of [slow, quick]) rmSync(api.store.fileOf(id));
  const answers = Promise.all([1, 2, 3].map(() => api.rows(COUNT, slow.id)));
  await until('it has begun', () => metric(api, 'imports_running'));
  assert.deepEqual(await api.rows(COUNT, quick.id), [[5]]);
  assert.deepEqual([await metric(api, 'imports_running'), await metric(api, 'imports_waiting')], [1, 0]);
  await writer.write(SMALL); // only once
  await writer.close();
  assert.deepEqual((await answers).flat(2), [3, 3, 3]);
});

test('a trace that is deleted while its rebuild is queued is not found', async (t) => {
  const store = new Store();
  const id = store.import(scratchFile(SMALL));
  rmSync(store.fileOf(id));
  const api = await Api.start(t, [...IN_TURN, scratchFifo()], store);
  await api.untilState('latest', 'importing');
  const reply = api.query(COUNT, id);
  await until('it is queued', () => metric(api, 'imports_waiting'));
  await api.send('DELETE', `traces/${id}`);
  assertError(await reply, 404, 'not_found');
});

test('a submitter who fills the queue does not lock out another', async (t) => {
  const tokens = ['flood', 'person'].map((name) => `${name}-0123456789abcdef`);
  const file = scratchFile(tokens.map((token) => `read-write ${token}\n`).join(''));
  const { daemon } = await Api.start(t, [...IN_TURN, '--max-queue=1', '--token-file', file, scratchFifo()]);
  const [flood, person] = tokens.map((token) => new Api(daemon, token));
  await flood.untilState('latest', 'importing');
  const statuses = [];
  for (const api of [flood, flood, person, person]) statuses.push((await api.post('traces', SMALL)).status);
  assert.deepEqual(statuses, [202, 429, 202, 429]);
});
