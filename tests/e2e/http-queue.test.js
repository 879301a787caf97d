import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { IN_TURN, scratchDirectory } from '../support/traced.js';
import { scratchFifo, scratchFile, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

/** A daemon whose worker waits on a FIFO, so that whatever is sent to it stays queued. */
async function startBusy(t) {
  const api = await Api.start(t, [...IN_TURN, scratchFifo()]);
  return { api, busy: await api.untilState('latest', 'importing') };
}

test('files on the command line are imported, and only once', async (t) => {
  const file = scratchFile(SMALL, 'run.json');
  const first = await Api.start(t, [file]);
  assert.match(first.daemon.url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  const trace = await first.untilState('latest', 'ready');
  assert.equal(trace.name, 'run.json');
  await first.daemon.stop();
  const second = await Api.start(t, [file], first.store);
  assert.deepEqual(await second.list(), [trace]);
});

test('a missing file or a taken port stops the daemon from starting', async (t) => {
  const store = new Store();
  assertFails(store.run(['--httpd', '--http-port=0', 'missing']), /missing: .*No such file/);
  const { port } = new URL((await Api.start(t)).daemon.url);
  assertFails(store.run(['--httpd', '--http-port', port]), /--http-port .*in use/);
});

test('a trace on its way has no contents yet', async (t) => {
  const { api, busy } = await startBusy(t);
  const queued = (await api.post('traces', SMALL)).json;
  assert.deepEqual([queued.state, queued.progress], ['queued', 0]);
  for (const { id, format, start, end, counts, error } of [busy, queued]) {
    assert.deepEqual([format, start, end, counts, error], [null, null, null, null, null]);
    for (const route of ['query?sql=SELECT+1', 'tracks', 'slices', 'counters']) {
      assertError(await api.get(`traces/${id}/${route}`), 409, 'not_ready');
    }
  }
});

for (const [how, remove] of Object.entries({
  DELETE: async (api, id) => assert.equal((await api.send('DELETE', `traces/${id}`)).status, 200),
  'traced rm': (api, id) => outputOf(api.store.run(['rm', id])),
})) {
  test(`${how} cancels a running and a queued import`, async (t) => {
    const { api, busy } = await startBusy(t);
    await remove(api, (await api.post('traces', SMALL)).json.id);
    await remove(api, busy.id);
    const next = await api.upload(SMALL);
    assert.deepEqual(await api.list(), [next]);
    await remove(api, next.id);
    api.store.assertEmpty();
  });
}

test('a client that waits is told of the cancellation', async (t) => {
  const { api } = await startBusy(t);
  const waiting = api.post('traces?wait=1&name=waiting', SMALL);
  await until('the upload is stored', () => api.store.files().some((f) => /uploads\/\w+$/.test(f)));
  await api.send('DELETE', 'traces/latest');
  assertError(await waiting, 409, 'cancelled');
});

for (const signal of ['SIGKILL', 'SIGTERM']) {
  test(`an acknowledged upload survives ${signal}`, async (t) => {
    const { api } = await startBusy(t);
    const { id } = (await api.post('traces?name=kept', SMALL)).json;
    await api.daemon.stop(signal);
    assert.deepEqual(api.store.ids(), [id]);
    const next = await Api.start(t, [], api.store);
    const { name, counts } = await next.untilState(id, 'ready');
    assert.deepEqual([name, counts.slices], ['kept', 3]);
  });
}

test('an acknowledged ?path= import or merge is resumed too, or fails with its reason', async (t) => {
  const store = new Store();
  const [kept, removed] = [SMALL, SMALL].map((text) => store.import(scratchFile(text)));
  const directory = scratchDirectory();
  const [same, changed] = ['same', 'changed'].map((name) => scratchFile(SMALL, name, directory));
  const api = await Api.start(t, [...IN_TURN, '--allow-path', directory, scratchFifo()], store);
  const submit = async (path, body) => (await api.post(path, JSON.stringify(body))).json.id;
  const ids = [
    await submit(`traces?tag=a&path=${same}`),
    await submit('merges', { traces: [kept, kept], name: 'twice' }),
    await submit(`traces?path=${changed}`),
    await submit('merges', { traces: [kept, removed] }),
  ];
  await api.daemon.stop('SIGKILL');
  scratchFile(`${SMALL} `, 'changed', directory);
  outputOf(store.run(['rm', removed]));

  const next = await Api.start(t, [], store);
  const file = await next.untilState(ids[0], 'ready');
  assert.deepEqual([file.name, file.tags, file.counts.slices], ['same', ['a'], 3]);
  const merge = await next.untilState(ids[1], 'ready');
  assert.deepEqual([merge.name, merge.counts.slices], ['twice', 6]);
  assert.match((await next.untilState(ids[2], 'failed')).error.message, /changed has changed/);
  assert.match((await next.untilState(ids[3], 'failed')).error.message, /no trace has the id/);
});

test('an acknowledged upload survives the loss of the catalog', async (t) => {
  const { api } = await startBusy(t);
  const { id } = (await api.post('traces', SMALL)).json;
  await api.daemon.stop();
  rmSync(join(api.store.path, 'catalog.db'));
  const next = await Api.start(t, [], api.store);
  assert.equal((await next.untilState(id, 'ready')).counts.slices, 3);
});

test('a slow file does not hold up the next', async (t) => {
  const api = await Api.start(t, [scratchFifo()]);
  const slow = await api.untilState('latest', 'importing');
  assert.equal((await api.upload(SMALL)).state, 'ready');
  assert.equal((await api.read(`traces/${slow.id}`)).state, 'importing');
});
