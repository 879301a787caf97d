import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { fixture, scratchFile, SMALL } from '../support/traces.js';

const ALL = 'SELECT name, ts, dur, args FROM slices';
const ROWS = [
  ['step', 10_000, 100_000, '{"batch":7}'],
  ['load', 20_000, 30_000, '{}'],
  ['save', 60_000, 40_000, '{}'],
];
const USER_VERSION_OFFSET = 60;

/** Gives the exit status, and each trace's result by its name. */
function check(store, ...args) {
  const { status, stdout, stderr } = store.run(['check', '--format=json', ...args]);
  assert.doesNotMatch(stderr, /Sanitizer|runtime error/);
  const results = JSON.parse(stdout).rows.map(([, name, result]) => [name, result]);
  return { status, ...Object.fromEntries(results) };
}

function edit(file, change) {
  const bytes = readFileSync(file);
  change(bytes);
  writeFileSync(file, bytes);
  return bytes;
}

/** One trace from a file, one from a pipe and one from an upload. */
async function fillStore(t) {
  const api = await Api.start(t);
  const { store } = api;
  const file = store.import(scratchFile(SMALL, 'file'));
  const pipe = store.import('-', { input: SMALL });
  await api.send('PATCH', `traces/${pipe}`, '{"name": "pipe"}');
  const upload = (await api.upload(SMALL, 'upload')).id;
  return { api, store, file, pipe, upload };
}

const SOUND = { status: 0, file: 'ok', pipe: 'ok', upload: 'ok' };

test('a changed byte is found, and repaired where there is an original', async (t) => {
  const { api, store, file, pipe, upload } = await fillStore(t);
  assert.deepEqual(check(store), SOUND);
  await api.rows(ALL, upload);
  // A name, which nothing but the checksum protects.
  for (const id of [file, pipe, upload]) {
    edit(store.fileOf(id), (bytes) => bytes.write('x', bytes.indexOf('save')));
  }
  assert.deepEqual(check(store, file), { status: 1, file: 'damaged' });
  const repaired = { status: 1, file: 'repaired', pipe: 'damaged', upload: 'repaired' };
  assert.deepEqual(check(store, '--repair'), repaired);
  assert.deepEqual(check(store), { ...SOUND, status: 1, pipe: 'damaged' });
  for (const id of [file, upload]) assert.deepEqual(await api.rows(ALL, id), ROWS);
});

test('a changed or lost upload is found', async (t) => {
  const { store, upload } = await fillStore(t);
  const original = join(store.path, 'uploads', upload);
  edit(original, (bytes) => bytes.write('x'));
  assert.deepEqual(check(store, '--repair'), { ...SOUND, status: 1, upload: 'damaged' });
  rmSync(original);
  assert.deepEqual(check(store), { ...SOUND, status: 1, upload: 'damaged' });
});

test('a lost sidecar is written again', async (t) => {
  const { store, pipe } = await fillStore(t);
  rmSync(join(store.path, 'traces', `${pipe}.json`));
  assert.deepEqual(check(store), { ...SOUND, pipe: 'repaired' });
  assert.deepEqual(check(store), SOUND);
});

test('a damaged catalog is rebuilt, once no daemon uses it', async (t) => {
  const { api, store } = await fillStore(t);
  const before = store.list();
  const catalog = join(store.path, 'catalog.db');
  execFileSync('sqlite3', [catalog, 'PRAGMA wal_checkpoint(TRUNCATE)']);
  edit(catalog, (bytes) => bytes.fill(0xff, 4096, 8192));
  assertFails(store.run(['check']), /stop the daemon/);
  await api.daemon.stop();
  for (const damage of [() => {}, (bytes) => bytes.fill(0xff)]) {
    edit(catalog, damage);
    assertFails(store.run(['list']), /damaged/);
    assert.deepEqual(check(store), SOUND);
    assert.deepEqual(store.list(), before);
  }
});

test("another store's files can be copied in", async (t) => {
  const { store } = await fillStore(t);
  const other = new Store();
  other.list();
  for (const part of ['traces', 'uploads']) {
    cpSync(join(store.path, part), join(other.path, part), { recursive: true });
  }
  assert.deepEqual(check(other), SOUND);
});

test('a damaged trace does not keep the catalog from being rebuilt', async (t) => {
  const { api, store, pipe, upload } = await fillStore(t);
  await api.daemon.stop();
  const whole = readFileSync(store.fileOf(pipe));
  for (const id of [pipe, upload]) writeFileSync(store.fileOf(id), 'lost');
  rmSync(join(store.path, 'catalog.db'));
  assert.deepEqual(check(store), { status: 1, file: 'ok', pipe: 'damaged', upload: 'damaged' });
  writeFileSync(store.fileOf(pipe), whole);
  assert.deepEqual(check(store, '--repair'), { ...SOUND, pipe: 'repaired', upload: 'repaired' });
  for (const id of [pipe, upload]) assert.deepEqual(store.rows(id, ALL), ROWS);
});

test("a newer traced's trace is refused untouched", async (t) => {
  const { api, store, file, upload } = await fillStore(t);
  const newer = edit(store.fileOf(upload), (bytes) => bytes.writeUInt32BE(99, USER_VERSION_OFFSET));
  assert.match(assertError(await api.query(ALL, upload), 422, 'bad_input'), /newer traced/);
  assert.deepEqual(await api.rows(ALL, file), ROWS);
  await api.daemon.stop();
  rmSync(join(store.path, 'catalog.db'));
  await (await Api.start(t, [], store)).daemon.stop();
  assert.deepEqual(check(store, '--repair'), { ...SOUND, status: 1, upload: 'newer' });
  assert.deepEqual(readFileSync(store.fileOf(upload)), newer);
});

test("a newer traced's catalog is refused untouched", () => {
  const store = new Store();
  store.import(scratchFile(SMALL));
  const catalog = join(store.path, 'catalog.db');
  const newer = edit(catalog, (bytes) => bytes.writeUInt32BE(99, USER_VERSION_OFFSET));
  for (const command of ['list', 'check', '--httpd']) {
    assertFails(store.run([command]), /belongs to a newer traced/);
  }
  assert.deepEqual(readFileSync(catalog), newer);
});

for (const loses of [false, true]) {
  test(`a store of the first release opens whole, ${loses ? 'without' : 'with'} its catalog`, async (t) => {
    const store = new Store();
    execFileSync('tar', ['--no-same-owner', '-xzf', fixture('store-1.tar.gz'), '-C', store.path]);
    if (loses) rmSync(join(store.path, 'catalog.db'));
    const api = await Api.start(t, [], store);
    await api.untilState('latest', 'ready');
    const traces = await api.list();
    const names = ['queued', ...(loses ? [] : ['failed']), 'renamed', 'small.json'];
    assert.deepEqual(traces.map((trace) => trace.name), names);
    for (const { id } of traces.filter((trace) => trace.name !== 'failed')) {
      assert.deepEqual(await api.rows(ALL, id), ROWS);
    }
    const { id, upload } = traces.at(-2);
    assert.deepEqual(upload, { size: SMALL.length, sha256: null });
    assert.equal((await api.get(`traces/${id}/original`)).text, SMALL);
    assert.deepEqual((await api.send('PATCH', `traces/${id}`, '{"tags":["a"]}')).json.tags, ['a']);
    outputOf(store.run(['check']));
  });
}

test('a store with catalog version 2 opens whole', async (t) => {
  const store = new Store();
  execFileSync('tar', ['--no-same-owner', '-xzf', fixture('store-2.tar.gz'), '-C', store.path]);
  const api = await Api.start(t, [], store);
  await api.untilState('latest', 'ready');
  const [queued, failed, tagged] = await api.list();
  assert.deepEqual([queued.name, failed.state], ['queued', 'failed']);
  assert.deepEqual(tagged.tags, ['main', 'commit=1']);
  for (const { id } of [queued, tagged]) {
    assert.deepEqual(await api.rows(ALL, id), ROWS);
    assert.equal((await api.get(`traces/${id}/original`)).text, SMALL);
  }
  outputOf(store.run(['check']));
});

test('a NUL in the name of a metric costs the trace neither its summary nor its sidecar', () => {
  // A pprof file with the sample type "a\0b", whose only sample has an undefined location.
  const profile = '\x0a\x04\x08\x01\x10\x02\x12\x04\x08\x09\x10\x05\x32\0\x32\x03a\0b\x32\x05count';
  const file = scratchFile(profile);
  const store = new Store();
  assert.equal(store.run(['import', file]).status, 0);
  const [{ format, warnings }] = store.list();
  assert.deepEqual([format, warnings], ['pprof', 1]);
  assert.match(store.run(['import', '--strict', file]).stderr, /--strict forbids/);
  assert.doesNotMatch(outputOf(store.run(['check'])), /repaired/);
});
