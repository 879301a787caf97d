import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api } from '../support/api.js';
import { duckdb } from '../support/duckdb.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { chromeTrace, fixture, scratchFile, slice, SMALL } from '../support/traces.js';

const store = new Store();
const small = store.import(scratchFile(SMALL));
const numbers = (count) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${count})`;

/** Times and a counter beyond 2^53, a fraction, a pid that is text, and a slice without an end. */
const AWKWARD = `[
  {"ph":"X","name":"+[NSObject alloc]","pid":"gpu","tid":1,"ts":1700000000000000.001,"dur":1},
  {"ph":"B","name":"naïve","cat":"c","pid":7,"tid":"io","ts":1700000000000000.003,"args":{"a":1}},
  {"ph":"C","name":"c","pid":7,"ts":1700000000000001,"args":{"v":9007199254740993}},
  {"ph":"C","name":"c","pid":7,"ts":1700000000000002,"args":{"v":0.1}}]`;

function exportTables(trace, directory = join(scratchDirectory(), 'new/tables')) {
  outputOf(store.run(['export', trace, '--format=parquet', '-o', directory]));
  return directory;
}

function queryFile(...args) {
  const path = join(scratchDirectory(), 'rows.parquet');
  assert.equal(outputOf(store.run(['query', ...args, '--format=parquet', '-o', path])), '');
  return path;
}

/** The columns of each table that docs/sql.md lists before its functions. */
function publicTables() {
  const docs = readFileSync(new URL('../../docs/sql.md', import.meta.url), 'utf8');
  const rows = docs.split('\n## Functions')[0].matchAll(/^\| `(\w+)` \| `([\w, ]+)`/gm);
  return new Map([...rows].map(([, table, columns]) => [table, columns.split(', ')]));
}

test('DuckDB reads every table of many traces as one, with the rows that a query gives', () => {
  const fixtures = ['go-heap.pb.gz', 'cache.heaptrack.gz', 'words.callgrind.gz', 'format-1.db.gz'];
  const files = [scratchFile(AWKWARD), scratchFile(SMALL.slice(0, -30))];
  const ids = [...files, ...fixtures.map(fixture)].map((file) => store.import(file));
  const root = scratchDirectory();
  for (const id of ids) exportTables(id, join(root, id));
  const tables = [...publicTables()];
  const names = tables.map(([table]) => `${table}.parquet`).sort();
  for (const id of ids) assert.deepEqual(readdirSync(join(root, id)).sort(), names);

  const read = duckdb(
    ...tables.map(([table]) => `FROM '${root}/*/${table}.parquet'`),
    `SELECT count(DISTINCT schema) FROM (
      SELECT list((name, type) ORDER BY name) AS schema FROM parquet_schema('${root}/*/*.parquet')
      GROUP BY file_name)`,
  );
  assert.deepEqual(read.pop().rows, [[BigInt(tables.length)]]);
  for (const [i, [table, own]] of tables.entries()) {
    const { columns, types, rows } = read[i];
    assert.deepEqual(columns.slice(0, own.length + 1), ['trace_id', ...own]);
    // Integers are compared as text, which keeps them exact.
    const exact = own.map((name, column) => {
      const other = types[column + 1] === 'VARCHAR' ? `${name} || ''` : name;
      return `iif(typeof(${name}) = 'integer', ${name} || 'n', ${other})`;
    });
    const sql = `SELECT ${exact} FROM ${table}`;
    const expected = JSON.parse(
      outputOf(
        store.run(['query', '--each', ...ids, sql, '--format=json'], { maxBuffer: 1 << 28 }),
      ),
    ).rows.map(([id, , , ...cells]) => JSON.stringify([id, ...cells]));
    const found = rows.map((row) => {
      const cell = (name) => row[columns.indexOf(`${name}_int`)] ?? row[columns.indexOf(name)];
      const cells = own.map(cell).map((value) => (typeof value === 'bigint' ? `${value}n` : value));
      return JSON.stringify([row[0], ...cells]);
    });
    assert.ok(found.length, `${table} is not tested`);
    assert.deepEqual(found.sort(), expected.sort(), table);
  }
});

test('a mixed column has every value, and its integers again exactly', () => {
  const tables = exportTables(scratchFile(AWKWARD));
  const [counters, processes] = duckdb(
    `SELECT ts, value, value_int FROM '${tables}/counters.parquet'`,
    `SELECT pid, pid_int FROM '${tables}/processes.parquet' ORDER BY pid`,
  );
  assert.deepEqual(counters.rows, [
    [1700000000000001000n, 2 ** 53, 2n ** 53n + 1n],
    [1700000000000002000n, 0.1, null],
  ]);
  assert.deepEqual(processes.rows, [
    ['7', 7n],
    ['gpu', null],
  ]);
});

test('long args end a row group early, within a block', () => {
  const events = Array.from({ length: 300 }, (_, i) =>
    slice(`f${i % 7}`, i, 1, { args: { text: `${i} `.padEnd(30000, 'x') } }),
  );
  const id = store.import(scratchFile(chromeTrace(events)));
  const file = `'${exportTables(id)}/slices.parquet'`;
  const totals = 'SELECT name, count(*), sum(id * length(args)), sum(ts), min(substr(args, 1, 20))';
  const [groups, found] = duckdb(
    `SELECT num_row_groups FROM parquet_file_metadata(${file})`,
    `${totals} FROM ${file} GROUP BY 1 ORDER BY 1`,
  );
  assert.deepEqual(groups.rows, [[3n]]);
  assert.equal(`${found.rows}`, `${store.rows(id, `${totals} FROM slices GROUP BY 1 ORDER BY 1`)}`);
});

test('the tables also come as an archive, and always hold the whole trace', () => {
  const directory = scratchDirectory();
  const archive = join(directory, 'tables.tar.gz');
  exportTables(small, archive);
  execFileSync('tar', ['xzf', archive, '-C', directory]);
  const tables = exportTables(small);
  assert.deepEqual(readdirSync(join(directory, small)), readdirSync(tables));
  for (const name of readdirSync(tables))
    assert.deepEqual(readFileSync(join(directory, small, name)), readFileSync(join(tables, name)));

  const run = (...args) => store.run(['export', small, '--format=parquet', ...args]);
  assertFails(run('--hide=a', '-o', join(directory, 'part')), /holds the whole trace/, 2);
  assert.deepEqual(readdirSync(directory).sort(), [small, 'tables.tar.gz'].sort());
  assertFails(run('-o', scratchFile('kept')), /needs a directory/, 2);
});

test('a column of a query gets the type that holds all of its values', () => {
  const cases = [
    [
      'NULL, 9007199254740993, -9223372036854775807 - 1',
      'BIGINT',
      [null, 2n ** 53n + 1n, -(2n ** 63n)],
    ],
    ['1, 0.1, -1e999', 'DOUBLE', [1, 0.1, -Infinity]],
    ['9007199254740993, 0.1, NULL', 'VARCHAR', ['9007199254740993', '0.1', null]],
    ["1, 1.0 / 3, ''", 'VARCHAR', ['1', '0.3333333333333333', '']],
    ["'é', x'00ff', x''", 'BLOB', ['c3a9', '00ff', ''].map((hex) => Buffer.from(hex, 'hex'))],
    ["CAST(x'ff' AS TEXT), 7, NULL", 'BLOB', [Buffer.of(0xff), Buffer.from('7'), null]],
  ];
  const files = cases.map(([values]) =>
    queryFile(small, `VALUES (${values.replaceAll(', ', '), (')})`),
  );
  const [names, empty, ...results] = duckdb(
    `SELECT name FROM parquet_schema('${queryFile(small, 'SELECT 1 a, 2 A, 3 a_1, 4 "", NULL b')}')`,
    `FROM '${queryFile(small, 'SELECT name, dur FROM slices WHERE 0')}'`,
    ...files.map((file) => `FROM '${file}'`),
  );
  assert.deepEqual(names.rows.flat().slice(1), ['a', 'A_2', 'a_1', '_1', 'b']);
  assert.deepEqual([empty.columns, empty.rows], [['name', 'dur'], []]);
  for (const [i, [, type, values]] of cases.entries())
    assert.deepEqual([results[i].types, results[i].rows.flat()], [[type], values]);
});

test('every encoding and width reads back, over row groups that have statistics', () => {
  const columns = {
    id: 'i',
    widths: '(i * 2654435761 % 2147483647 * 4294967296 + i) >> (i // 128 % 63)',
    extremes: 'CASE i % 3 WHEN 0 THEN 9223372036854775807 WHEN 1 THEN -9223372036854775807 END',
    few: 'nullif(i % 7 - 3, 0)',
    hundreds: 'i * i % 1009',
    thousands: "'f' || (i // 3 * 2 + i % 3 % 2)",
    unique_text: "'é' || i",
    late: 'CASE WHEN i > 135000 THEN i / 4.0 END',
  };
  const list = Object.entries(columns).map(([name, sql]) => `${sql} AS ${name}`);
  const sql = `${numbers(140001)} SELECT ${list} FROM n`.replaceAll('//', '/');
  const file = `'${queryFile(small, sql)}'`;
  const [compared, ids, encodings] = duckdb(
    `SELECT count(*), count(*) FILTER (a IS DISTINCT FROM b) FROM ${file} a
      JOIN (SELECT ${list} FROM range(1, 140002) n(i)) b ON a.id = b.id`,
    `SELECT stats_min_value, stats_max_value, stats_null_count FROM parquet_metadata(${file})
      WHERE path_in_schema IN ('id', 'unique_text', 'late')`,
    `SELECT compression, encodings FROM parquet_metadata(${file})
      WHERE row_group_id = 0 AND path_in_schema IN ('id', 'few', 'thousands', 'unique_text')`,
  );
  assert.deepEqual(compared.rows, [[140001n, 0n]]);
  assert.deepEqual(ids.rows, [
    ['1', '131072', 0n],
    ['é1', 'é99999', 0n],
    [null, null, 131072n],
    ['131073', '140001', 0n],
    ['é131073', 'é140001', 0n],
    ['33750.25', '35000.25', 3928n],
  ]);
  assert.deepEqual(
    encodings.rows.map(([codec, used]) => `${codec} ${used.split(', ').at(-1)}`),
    ['ZSTD DELTA_BINARY_PACKED', 'ZSTD RLE_DICTIONARY', 'ZSTD RLE_DICTIONARY', 'ZSTD PLAIN'],
  );
});

test('a query that fails leaves no file', () => {
  const directory = scratchDirectory();
  const run = (sql) => store.run(['query', small, sql, '--format=parquet', '-o', `${directory}/a`]);
  assertFails(run(`${numbers(20000)} SELECT iif(i < 20000, i, json('{')) FROM n`), /malformed/);
  assertFails(run('CREATE TEMP TABLE t (a)'), /needs columns/);
  assert.deepEqual(readdirSync(directory), []);
  assertFails(store.run(['top', small, '--format=parquet']), /json or markdown, not 'parquet'/, 2);
});

test('over HTTP', async (t) => {
  const other = store.import(scratchFile(AWKWARD));
  const api = await Api.start(t, [], store);
  const save = async (path, type) => {
    const reply = await api.get(path);
    assert.deepEqual([reply.status, reply.headers['content-type']], [200, type]);
    return scratchFile(reply.bytes, 'saved');
  };
  const rows = (path, sql) =>
    save(`${path}format=parquet&sql=${encodeURIComponent(sql)}`, 'application/vnd.apache.parquet');

  await t.test('a query gives the bytes of the command line', async () => {
    const sql = `${numbers(140000)} SELECT i * i % 1000003 FROM n`;
    const file = await rows(`traces/${small}/query?`, sql);
    assert.ok(readFileSync(file).equals(readFileSync(queryFile(small, sql))));
  });

  await t.test('each trace has its rows, and one that fails is an error', async () => {
    const each = `query?trace=${small}&trace=${other}&`;
    const sql = 'SELECT min(pid) AS pid FROM processes';
    const file = await rows(each, sql);
    assert.deepEqual(readFileSync(file), readFileSync(queryFile('--each', small, other, sql)));
    const [result] = duckdb(`SELECT trace_id, pid FROM read_parquet('${file}') ORDER BY pid`);
    assert.deepEqual(result.rows, [
      [small, 1n],
      [other, 7n],
    ]);
    const failing = await api.post(`${each}format=parquet`, 'SELECT json(pid) FROM processes');
    assert.equal(failing.status, 422);
    assert.match(failing.text, /malformed JSON/);
  });

  await t.test('an export is an archive', async () => {
    const archive = await save(`traces/${small}/export?format=parquet`, 'application/x-tar');
    assert.deepEqual(
      execFileSync('tar', ['xOf', archive, `${small}/slices.parquet`]),
      readFileSync(join(exportTables(small), 'slices.parquet')),
    );
  });

  await t.test('CSV is unguarded only on request', async () => {
    const sql = "SELECT name, '=1,2' AS b FROM slices WHERE name LIKE '+%'";
    const csv = 'name,b\n+[NSObject alloc],"=1,2"\n';
    const path = `traces/${other}/query?format=csv`;
    assert.equal((await api.post(path, sql)).text, `name,b\n'+[NSObject alloc],"'=1,2"\n`);
    assert.equal((await api.post(`${path}&unguarded=1`, sql)).text, csv);
    assert.equal(outputOf(store.run(['query', other, sql, '--format=csv', '--unguarded'])), csv);
    for (const top of [`traces/${other}/top?`, `top?each=1&trace=${other}&`])
      assert.match((await api.get(`${top}format=csv&unguarded=1`)).text, /[\n,]\+\[NSObject/);
    assertFails(store.run(['query', other, sql, '--unguarded']), /needs --format csv/, 2);
  });
});
