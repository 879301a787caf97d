import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';

import { assertFails, outputOf, Store } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { chromeTrace, scratchFile, slice, SMALL } from '../support/traces.js';

const COUNT = 'SELECT count(*) FROM slices';
const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n';

function print(trace, sql, format) {
  return outputOf(new Store().run(['query', '-', sql, '--format', format], { input: trace }));
}

test('the default is a table with numbers to the right', () => {
  const sql = 'SELECT name, dur, parent_id IS NULL OR NULL AS root FROM slices';
  assert.deepEqual(outputOf(new Store().run(['query', scratchFile(SMALL), sql])).split('\n'), [
    'name  dur     root',
    '----  ------  ----',
    'step  100000     1',
    'load   30000  NULL',
    'save   40000  NULL',
    '',
  ]);
});

test('CSV quotes what needs it, and tells empty text from NULL', () => {
  const sql = `SELECT 'a,b' a, 'say "hi"' b, 'x' || char(10) || 'y' c, '' d, NULL e, -1.5 f`;
  assert.equal(print(SMALL, sql, 'csv'), 'a,b,c,d,e,f\n"a,b","say ""hi""","x\ny","",,-1.5\n');
});

test('JSON has the columns even without rows', () => {
  const json = JSON.parse(print(SMALL, 'SELECT ts, dur FROM slices WHERE 0', 'json'));
  assert.deepEqual(json, { columns: ['ts', 'dur'], rows: [] });
});

test('64-bit integers are exact in every format', () => {
  const trace = '[{"ph":"X","name":"a","pid":1,"tid":1,"ts":1700000000123456.789,"dur":1}]';
  for (const format of ['table', 'csv', 'json']) {
    const output = print(trace, 'SELECT ts, -9223372036854775807 - 1 AS low FROM slices', format);
    assert.match(output, /\b1700000000123456789[ ,]+-9223372036854775808\b/);
  }
});

test('spreadsheet formulas stay text in CSV', () => {
  const trace = chromeTrace(['=1+1', '+1', '-1', '@A1'].map((name, i) => slice(name, i, 1)));
  assert.equal(print(trace, 'SELECT name FROM slices', 'csv'), "name\n'=1+1\n'+1\n'-1\n'@A1\n");
});

test('terminal escapes stay text in tables, JSON and messages', () => {
  const name = 'a\x1b[31m\x9bb';
  const trace = chromeTrace([slice(name, 0, 1)]);
  assert.match(print(trace, 'SELECT name FROM slices', 'table'), /^a\\x1b\[31m\\x9bb$/m);
  assert.match(print(trace, 'SELECT name FROM slices', 'json'), /"a\\u001b\[31m\\u009bb"/);
  assertFails(new Store().run(['import', scratchFile('', name)]), /a\\x1b\[31m\\x9bb/);
});

test('SQL comes from an operand, from -f FILE or from -f -', () => {
  const store = new Store();
  const query = ['query', '--format=csv', store.import(scratchFile(SMALL))];
  const sql = '-- starts like an option\nSELECT count(*) AS n FROM slices;\n';
  assert.equal(outputOf(store.run([...query, sql])), 'n\n3\n');
  assert.equal(outputOf(store.run([...query, '-f', scratchFile(sql)])), 'n\n3\n');
  assert.equal(outputOf(store.run([...query, '-f', '-'], { input: sql })), 'n\n3\n');
  assertFails(store.run([...query, '-f', 'missing.sql']), /missing\.sql: .*No such file/);
});

test('wrong SQL exits with 1 and prints no rows', () => {
  const result = new Store().run(['query', scratchFile(SMALL), 'SELECT nope FROM slices']);
  assertFails(result, /no such column: nope/);
  assert.equal(result.stdout, '');
});

test('a file wins over an id of the same spelling, unless id: is given', () => {
  const store = new Store();
  const id = store.import(scratchFile(SMALL));
  const cwd = scratchDirectory();
  assert.deepEqual(store.rows(id, COUNT, { cwd }), [[3]]);
  scratchFile(chromeTrace([slice('other', 0, 1)]), id, cwd);
  assert.deepEqual(store.rows(id, COUNT, { cwd }), [[1]]);
  assert.deepEqual(store.rows(`id:${id}`, COUNT, { cwd }), [[3]]);
  assertFails(store.run(['query', 'id:nope', COUNT]), /no trace has the id nope/);
});

test('what a query imports is unlisted cache, which a later import takes over', () => {
  const store = new Store();
  const file = scratchFile(SMALL);
  store.rows(file, COUNT);
  const cached = store.files();
  assert.deepEqual(store.list(), []);
  const id = store.import(file);
  assert.deepEqual(store.ids(), [id]);
  assert.deepEqual(store.files(), cached);
});

test('the cache of a changed file is replaced', () => {
  const store = new Store();
  const file = scratchFile(SMALL);
  store.rows(file, COUNT);
  const stale = store.files();
  writeFileSync(file, chromeTrace([slice('other', 0, 1)]));
  assert.deepEqual(store.rows(file, COUNT), [[1]]);
  assert.deepEqual(stale.filter(existsSync), []);
});

test('a closed pipe ends a query quietly, and a piped trace is not kept', async (t) => {
  const store = new Store();
  const { child, ended } = store.start(t, ['query', '-', ENDLESS]);
  child.stdin.end(SMALL);
  await once(child.stdout, 'data');
  child.stdout.destroy();
  const { signal, stderr } = await ended;
  assert.deepEqual({ signal, stderr }, { signal: 'SIGPIPE', stderr: '' });
  store.assertEmpty();
});

test('Ctrl-C ends a query', async (t) => {
  const { child, ended } = new Store().start(t, ['query', scratchFile(SMALL), ENDLESS]);
  await once(child.stdout, 'data');
  child.kill('SIGINT');
  assert.equal((await ended).signal, 'SIGINT');
});
