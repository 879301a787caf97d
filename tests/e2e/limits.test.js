// The limits of an import and of a query, through their flags. tests/unit/base/test_limits.c has the details.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { Api, assertError } from '../support/api.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { chromeTrace, scratchFile, slice, SMALL } from '../support/traces.js';

const BOMB = gzipSync(gzipSync(SMALL.padEnd(8 << 20)));
const DISTINCT = Array.from({ length: 400_000 }, (_, i) => `main;function_${i} 1\n`).join('');
const NUMBERS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';
const GROWING = `${NUMBERS} SELECT length(group_concat(i)) FROM n`;
const SPILLING = `${NUMBERS} SELECT i, zeroblob(1000) FROM n ORDER BY -i`;

test('an import past a limit fails, names the flag and leaves nothing', () => {
  const store = new Store();
  const bomb = store.run(['import', '--max-unpacked-size=1M', scratchFile(BOMB)]);
  assertFails(bomb, /over the limit of 1 MiB; --max-unpacked-size/);
  const hungry = store.run(['import', '--max-import-memory=16M', scratchFile(DISTINCT)]);
  assertFails(hungry, /than the limit of 16 MiB; --max-import-memory/);
  store.assertEmpty();
});

test('the files of a merge share its memory, but each has its own unpacked size', () => {
  const store = new Store();
  const directory = scratchDirectory();
  scratchFile(BOMB, 'a.gz', directory);
  scratchFile(BOMB, 'b.gz', directory);
  assertFails(store.run(['import', '--max-import-memory=2M', directory]), /--max-import-memory/);
  outputOf(store.run(['import', '--max-unpacked-size=9M', directory]));
});

test('a record past the string size or the nesting is skipped, with a warning', () => {
  const file = scratchFile(
    chromeTrace([
      slice('long', 0, 1, { args: { text: 'x'.repeat(2000) } }),
      slice('deep', 2, 1, { args: { list: [[[1]]] } }),
      slice('kept', 4, 1),
    ]),
  );
  const flags = ['--max-string-size=1K', '--max-nesting=3', '--format=csv'];
  const result = new Store().run(['query', ...flags, file, 'SELECT name FROM slices']);
  assert.equal(outputOf(result), 'name\nkept\n');
  assert.match(result.stderr, /over 1 KiB \(--max-string-size\)/);
  assert.match(result.stderr, /more than 3 deep \(--max-nesting\)/);
});

test('query, top and export stop at the limits of a query', () => {
  const store = new Store();
  const id = store.import(scratchFile(DISTINCT));
  for (const command of [
    ['query', id, GROWING],
    ['top', id],
    ['export', id, '--format=pprof'],
  ]) {
    assertFails(store.run([...command, '--max-query-memory=4M']), /4 MiB; --max-query-memory/);
  }
  for (const command of [
    ['query', id, SPILLING],
    ['export', id, '--format=sqlite'],
    ['query', id, 'SELECT hex(randomblob(50)) FROM samples', '--format=parquet'],
  ]) {
    assertFails(store.run([...command, '--max-query-disk=4M']), /4 MiB; --max-query-disk/);
  }
});

test('the daemon refuses an import past a limit, and takes the next', async (t) => {
  const api = await Api.start(t, ['--max-unpacked-size=7M', '--max-import-memory=16M']);
  const bomb = await api.post('traces?wait=1', BOMB);
  assert.match(assertError(bomb, 422, 'over_limit'), /--max-unpacked-size/);
  const hungry = await api.post('traces?wait=1', DISTINCT.slice(0, 6 << 20));
  assert.match(assertError(hungry, 422, 'over_limit'), /--max-import-memory/);
  assert.equal((await api.upload(SMALL)).state, 'ready');
});

test("the daemon's queries each have their own memory and disk", async (t) => {
  const api = await Api.start(t, ['--max-query-memory=8M', '--max-query-disk=8M']);
  await api.upload(SMALL);

  await t.test('heavy ones fail beside light ones', async () => {
    const light = 'SELECT length(randomblob(4e6)), count(*) FROM slices';
    const [growing, spilling, ...others] = await Promise.all([
      api.query(GROWING),
      api.query(SPILLING),
      ...Array.from({ length: 6 }, () => api.rows(light)),
    ]);
    assert.match(assertError(growing, 422, 'over_limit'), /--max-query-memory/);
    assert.match(assertError(spilling, 422, 'over_limit'), /--max-query-disk/);
    assert.deepEqual(others, Array(6).fill([[4e6, 3]]));
  });

  await t.test('a result that has begun ends with the error', async () => {
    const { json } = await api.query(`${NUMBERS} SELECT zeroblob(iif(i < 100, 1000, 5e6)) FROM n`);
    assert.equal(json.rows.length, 99);
    assert.equal(json.error.code, 'over_limit');
  });

  await t.test('so have top, flame graphs and exports', async () => {
    const { id } = await api.upload(DISTINCT);
    for (const route of ['top', 'flamegraph', 'export?format=pprof']) {
      const reply = await api.get(`traces/${id}/${route}`);
      assert.match(assertError(reply, 422, 'over_limit'), /--max-query-memory/);
    }
  });
});
