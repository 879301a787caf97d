import assert from 'node:assert/strict';
import {
  closeSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync, gzipSync } from 'node:zlib';

import { assertFails, ID, outputOf, Store } from '../support/store.js';
import { EXAMPLE } from '../support/traced.js';
import { CUT_SHORT, fixture, scratchFifo, scratchFile, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

function countSlices(file) {
  const json = JSON.parse(gunzipSync(readFileSync(file)));
  return (json.traceEvents ?? json).filter((event) => 'XBbiI'.includes(event.ph)).length;
}

test('real recordings import with all their slices, and each prints its id', () => {
  const names = ['clang', 'cmake', 'node-trace', 'py-spy-chrometrace', 'viztracer'];
  const files = [EXAMPLE, ...names.map((name) => fixture(`${name}.json.gz`))];
  const store = new Store();
  const ids = outputOf(store.run(['import', ...files])).match(/.+/g);
  for (const id of ids) assert.match(id, ID);
  assert.deepEqual(
    store.list().map(({ id, format, state, slices }) => [id, format, state, slices]),
    files.map((file, i) => [ids[i], 'chrome', 'ready', countSlices(file)]).reverse(),
  );
});

test('- is standard input', () => {
  const store = new Store();
  const id = store.import('-', { input: gzipSync(SMALL) });
  assert.deepEqual(store.rows(id, 'SELECT count(*) FROM slices'), [[3]]);
});

test('a FIFO is read when its writer comes', async (t) => {
  const store = new Store();
  const fifo = scratchFifo();
  const { ended } = store.start(t, ['import', fifo]);
  await until('the import begins', () => store.list()[0]?.state === 'importing');
  const writer = openSync(fifo, 'r+'); // unlike 'w', this cannot block
  writeFileSync(writer, SMALL);
  closeSync(writer);
  const id = outputOf(await ended).trim();
  assert.deepEqual(store.rows(id, 'SELECT count(*) FROM slices'), [[3]]);
});

test('files are imported side by side, and their ids come in order', async (t) => {
  const store = new Store();
  const fifo = scratchFifo();
  const { ended } = store.start(t, ['import', fifo, scratchFile(SMALL, 'quick.json')]);
  await until('the second file is ready', () => store.list()[0]?.state === 'ready');
  const writer = openSync(fifo, 'r+');
  writeFileSync(writer, SMALL);
  closeSync(writer);
  const ids = outputOf(await ended)
    .trim()
    .split('\n');
  assert.deepEqual(ids, store.ids().reverse());
  assert.equal(store.list()[0].name, 'quick.json');
});

test('the cache of a file that is gone is cleared away', () => {
  const store = new Store();
  const gone = scratchFile(SMALL);
  store.rows(gone, 'SELECT 1');
  const cached = store.files();
  rmSync(gone);
  store.rows(scratchFile(SMALL), 'SELECT 1');
  assert.equal(store.files().length, cached.length);
  assert.ok(store.files().every((file) => !cached.includes(file)));
});

test('a repair is a warning on standard error, each time the file is opened', () => {
  const store = new Store();
  const file = scratchFile(CUT_SHORT);
  for (let i = 0; i < 2; i++) {
    const result = store.run(['import', file]);
    assert.match(outputOf(result).trim(), ID);
    assert.match(result.stderr, /trace\.json: warning: .*cut short.*at byte \d+/);
  }
  assert.deepEqual(store.rows(file, 'SELECT name FROM slices'), [['step'], ['load']]);
});

test('--strict refuses a repair, also one made by an earlier import', () => {
  const store = new Store();
  const file = scratchFile(CUT_SHORT);
  assertFails(store.run(['import', '--strict', file]), /--strict .*cut short/);
  store.assertEmpty();

  const id = store.import(file);
  assertFails(store.run(['import', '--strict', file]), /--strict/);
  assertFails(store.run(['query', '--strict', id, 'SELECT 1']), /--strict/);
  assert.deepEqual(store.ids(), [id]);
  outputOf(store.run(['import', '--strict', scratchFile(SMALL)]));
});

test('an unchanged file is not imported again', () => {
  const store = new Store();
  const file = scratchFile(SMALL);
  const id = store.import(file);
  const { ino } = statSync(store.fileOf(id));
  assert.equal(store.import('trace.json', { cwd: join(file, '..') }), id);
  assert.equal(statSync(store.fileOf(id)).ino, ino);
});

test('a changed file is imported again, even with its old size and date', async () => {
  const store = new Store();
  const file = scratchFile(SMALL);
  utimesSync(file, 1000, 1000);
  const { ctimeMs } = statSync(file);
  const before = store.import(file);
  await until("the file system's clock moves", () => {
    writeFileSync(file, SMALL.replace('step', 'walk'));
    utimesSync(file, 1000, 1000);
    return statSync(file).ctimeMs !== ctimeMs;
  });
  const after = store.import(file);
  const sql = 'SELECT name FROM slices WHERE depth = 0';
  assert.deepEqual(store.rows(before, sql), [['step']]);
  assert.deepEqual(store.rows(after, sql), [['walk']]);
});

test('a failed import names the file and the cause, and leaves nothing', () => {
  const store = new Store();
  for (const [file, message] of [
    [scratchFile('', 'a'), /\/a: .*empty/],
    [scratchFile('<!DOCTYPE html><html></html>', 'b'), /\/b: .*HTML/],
    [join(store.path, 'missing'), /missing: .*No such file/],
  ]) {
    const result = store.run(['import', file]);
    assertFails(result, message);
    assert.equal(result.stdout, '');
    store.assertEmpty();
  }
});

test('one bad file does not stop the others', () => {
  const store = new Store();
  const result = store.run(['import', scratchFile('', 'a'), EXAMPLE, scratchFile('', 'b')]);
  assertFails(result, /\/a: .*\n.*\/b: /);
  assert.deepEqual(store.ids(), [result.stdout.trim()]);
});

test('rm removes traces and their files, and reports unknown ids', () => {
  const store = new Store();
  const [a, b, c] = [1, 2, 3].map(() => store.import('-', { input: SMALL }));
  assert.equal(outputOf(store.run(['rm', b])), '');
  assert.deepEqual(store.ids(), [c, a]);
  assertFails(store.run(['rm', a, b, `id:${c}`]), new RegExp(`no trace has the id ${b}`));
  store.assertEmpty();
});
