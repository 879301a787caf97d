import assert from 'node:assert/strict';
import { appendFileSync, existsSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { openFiles } from '../support/process.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { chromeTrace, scratchFifo, scratchFile, SMALL, ticks } from '../support/traces.js';
import { until } from '../support/until.js';

const COUNT = 'SELECT count(*) FROM slices';

/** A store with three traces imported by path, of 1, 2 and 3 slices. */
function storeWithFiles() {
  const store = new Store();
  const files = [1, 2, 3].map((count) => scratchFile(chromeTrace(ticks(count))));
  const ids = files.map((file) => store.import(file));
  return { store, files, ids, each: store.size() / 3 };
}

function startWithLimit(t, store, bytes) {
  return Api.start(t, ['--max-store-size', String(Math.round(bytes))], store);
}

function padded(bytes) {
  return SMALL.padEnd(bytes);
}

function evictedOf(api, ids) {
  return Promise.all(ids.map(async (id) => (await api.read(`traces/${id}`)).evicted));
}

function untilEvicted(api, ids, wanted) {
  return until(`evicted is ${wanted}`, async () => String(await evictedOf(api, ids)) === String(wanted));
}

test('the least recently used trace is evicted, and rebuilt when it is asked for', async (t) => {
  const { store, ids, each } = storeWithFiles();
  store.rows(ids[0], COUNT);
  const api = await startWithLimit(t, store, 2.5 * each);
  await untilEvicted(api, ids, [false, true, false]);
  assert.ok(store.size() <= 2.5 * each);

  const tagged = (await api.send('PATCH', `traces/${ids[1]}`, '{"tags": ["kept"]}')).json;
  assert.deepEqual([tagged.state, tagged.counts.slices], ['ready', 2]);
  const answers = await Promise.all(Array.from({ length: 4 }, () => api.rows(COUNT, ids[1])));
  assert.deepEqual(answers.flat(2), [2, 2, 2, 2]);
  assert.deepEqual(await api.read(`traces/${ids[1]}`), { ...tagged, evicted: false });
  await untilEvicted(api, ids, [false, false, true]);
});

test('evicted traces', async (t) => {
  const { store, files, ids } = storeWithFiles();
  const api = await startWithLimit(t, store, 1);
  await untilEvicted(api, ids, [true, true, false]);
  await api.daemon.stop();

  await t.test('outlast the catalog', () => {
    const before = store.list();
    rmSync(join(store.path, 'catalog.db'));
    assert.deepEqual(store.list(), before);
    assert.match(outputOf(store.run(['check'])), /ok[^]*evicted[^]*evicted/);
  });

  await t.test('keep their id for their file, and serve the command line', () => {
    assert.equal(store.import(files[0]), ids[0]);
    assert.equal(outputOf(store.run(['query', '--format=csv', ids[0], ids[2], COUNT])).at(-2), '4');
  });

  await t.test('are not rebuilt from a file that has changed', () => {
    writeFileSync(files[1], SMALL);
    assertFails(store.run(['query', ids[1], COUNT]), /evicted.*has changed/);
    assertFails(store.run(['check', ids[1]]), /not sound: 1/);
  });
});

test('an upload makes room by evicting', async (t) => {
  const { store, ids, each } = storeWithFiles();
  const api = await startWithLimit(t, store, 3.5 * each);
  assert.equal((await api.post('traces', padded(each))).status, 202);
  assert.equal((await evictedOf(api, ids))[0], true);
});

test('what cannot be rebuilt is not evicted, and uploads are refused instead', async (t) => {
  const { store, files, ids, each } = storeWithFiles();
  rmSync(files[0]);
  writeFileSync(files[1], SMALL);
  const api = await startWithLimit(t, store, 4.5 * each);
  const upload = await api.upload(SMALL);

  const refusal = await api.post('traces', padded(2 * each));
  assert.match(assertError(refusal, 507, 'disk_full'), /limit of .*--max-store-size/);
  const merge = await api.post('merges', JSON.stringify({ traces: ids }));
  assert.match(assertError(merge, 507, 'disk_full'), /--max-store-size/);
  assert.deepEqual(await evictedOf(api, ids), [false, false, false], 'evicting would not help');

  const { outgoing, reply } = api.open('POST', 'traces');
  outgoing.write(padded(2 * each)); // of no announced size
  assertError(await reply, 507, 'disk_full');
  assert.deepEqual(await evictedOf(api, [ids[0], ids[1], upload.id]), [false, false, false]);

  await api.send('DELETE', `traces/${upload.id}`);
  assert.equal((await api.post('traces', padded(2 * each))).status, 202);
});

test('an upload is charged what has arrived', async (t) => {
  const api = await startWithLimit(t, undefined, 1 << 20);
  async function begin(announced, sent) {
    const before = api.store.size();
    const upload = api.open('POST', 'traces', { 'Content-Length': announced });
    upload.outgoing.write('x'.repeat(sent));
    await until('it has arrived', () => api.store.size() === before + sent);
    return upload;
  }

  await t.test('so a slow one does not keep others out', async () => {
    const slow = await begin(1_000_000, 1000);
    const { id } = await api.upload(padded(120_000));
    await slow.leave();
    await api.send('DELETE', `traces/${id}`);
    await until('the store is empty', () => !api.store.size());
  });

  await t.test('but one that can never fit is refused before its body', async () => {
    const { outgoing, reply } = api.open('POST', 'traces', { 'Content-Length': 2 << 20 });
    outgoing.flushHeaders();
    assert.match(assertError(await reply, 507, 'disk_full'), /larger than the store's limit/);
  });

  await t.test('and of two that do not fit together, one is told why', async () => {
    const [first, second] = [await begin(700_000, 500_000), await begin(700_000, 500_000)];
    first.outgoing.write('x'.repeat(60_000));
    assert.match(assertError(await first.reply, 507, 'disk_full'), /other uploads.*try again/);
    second.outgoing.end('x'.repeat(200_000));
    assert.equal((await second.reply).status, 202);
    assert.match(assertError(await api.post('traces', padded(700_000)), 507, 'disk_full'), /delete/);
  });
});

test('the running totals and the revision follow every change', async (t) => {
  const { store, ids, each } = storeWithFiles();
  let api = await Api.start(t, [], store);
  async function assertTotals(after) {
    const { text } = await api.get('/metrics');
    const totals = [/^traced_store_bytes (.*)/m, /^traced_traces\{state="ready"\} (.*)/m];
    const actual = totals.map((pattern) => Number(pattern.exec(text)[1]));
    assert.deepEqual(actual, [store.size(), (await api.list()).length], after);
  }
  const revision = async () => (await api.get('traces?limit=1')).headers['traces-revision'];
  const twins = [await api.upload(SMALL)];
  const changes = {
    'an identical upload': async () => twins.push(await api.upload(SMALL)),
    'a new tag': () => api.send('PATCH', `traces/${twins[0].id}`, '{"tags": ["longer"]}'),
    'the loss of one twin': () => api.send('DELETE', `traces/${twins[0].id}`),
    'an import by another process': () => store.import(scratchFile(SMALL)),
    'a cache entry': () => store.rows(scratchFile(SMALL), COUNT),
    'a removal by another process': () => outputOf(store.run(['rm', twins[1].id])),
    'a removal by hand': () => rmSync(store.fileOf(ids[0])),
    'a rebuild': () => api.rows(COUNT, ids[0]),
    'a check of a file that has grown': () => {
      appendFileSync(store.fileOf(ids[1]), 'more');
      store.run(['check']);
    },
    'a kill, and eviction': async () => {
      await api.daemon.stop('SIGKILL');
      api = await startWithLimit(t, store, 1.5 * each);
      await until('traces are evicted', () => store.size() <= 1.5 * each);
    },
  };
  for (const [name, change] of Object.entries(changes)) {
    const before = await revision();
    await change();
    await assertTotals(name);
    assert.notEqual(await revision(), before, name);
    assert.equal(await revision(), await revision());
  }
});

test('a trace is not evicted while a query reads it', async (t) => {
  const { store, ids, each } = storeWithFiles();
  const endless = 'WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n';
  const { child } = store.start(t, ['query', '--format=csv', ids[0], endless]);
  await new Promise((resolve) => child.stdout.once('data', resolve));
  child.stdout.pause();
  for (const id of ids.slice(1)) store.rows(id, COUNT);
  await untilEvicted(await startWithLimit(t, store, 2.5 * each), ids, [false, true, false]);
});

test('a trace that is deleted while it is rebuilt is not found, and stays deleted', async (t) => {
  const api = await Api.start(t);
  const { id } = await api.upload(SMALL);
  // The rebuilding then waits for this test to write.
  const upload = join(api.store.path, 'uploads', id);
  renameSync(scratchFifo(), upload);
  const writer = await open(upload, 'r+');
  rmSync(api.store.fileOf(id));
  const reply = api.query(COUNT, id);
  await until('it has begun', () => openFiles(api.daemon.child.pid).some((f) => f.endsWith(id)));
  await api.send('DELETE', `traces/${id}`);
  await writer.write(SMALL);
  await writer.close();
  assertError(await reply, 404, 'not_found');
  api.store.assertEmpty();
});

test('cache is evicted whole', async (t) => {
  const store = new Store();
  store.rows(scratchFile(SMALL), COUNT);
  const id = store.import(scratchFile(SMALL));
  await startWithLimit(t, store, 1);
  await until('only the listed trace is left', () => store.files().every((f) => f.includes(id)));
});

test('--retain deletes old traces, and only with a unit', async (t) => {
  const file = scratchFile(SMALL);
  const patient = await Api.start(t, ['--retain', '1d', file]);
  const { store } = patient;
  await patient.upload(SMALL);
  await patient.untilState((await patient.post('traces', 'no trace')).json.id, 'failed');
  await patient.daemon.stop();
  await (await Api.start(t, ['--retain', '1d'], store)).daemon.stop();
  assert.equal(store.list().length, 3);

  assertFails(store.run(['--httpd', '--retain', '30']), /needs an age with its unit/, 2);
  const api = await Api.start(t, ['--retain', '0.001s'], store);
  await until('they are gone', async () => !(await api.list()).length);
  store.assertEmpty();
  assert.ok(existsSync(file));
});
