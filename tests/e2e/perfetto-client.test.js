// Perfetto's own Python client, against the daemon.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { Api, assertError } from '../support/api.js';
import { message } from '../support/protobuf.js';
import { findPython } from '../support/python.js';
import { READER, tokenFile, WRITER } from '../support/tokens.js';
import { ROOT } from '../support/traced.js';
import { chromeTrace, fixture, scratchFifo, scratchFile, slice } from '../support/traces.js';
import { until } from '../support/until.js';

const python = spawn(findPython(), [join(ROOT, 'tests/support/perfetto-client.py')], {
  stdio: ['pipe', 'pipe', 'inherit'],
});
const answers = createInterface({ input: python.stdout })[Symbol.asyncIterator]();
after(() => python.stdin.end());

async function evaluate(expression) {
  python.stdin.write(`${JSON.stringify(expression)}\n`);
  const { value, error } = JSON.parse((await answers.next()).value);
  if (error) throw new Error(error);
  return value;
}

let clientCount = 0;

async function connect(api, token = '') {
  const name = ++clientCount;
  await evaluate(`connect(${name}, '${new URL(api.daemon.url).host}', '${token}')`);
  return {
    call: (code) => evaluate(code.replaceAll(/\btp\./g, `clients[${name}].`)),
    rows: (sql) => evaluate(`rows(${name}, ${JSON.stringify(sql)})`),
  };
}

const TRACE = chromeTrace([
  { ph: 'M', name: 'thread_name', pid: 1, tid: 1, args: { name: 'main' } },
  slice('step', 10, 100, { pid: 1, tid: 1 }),
  slice('load', 20, 30, { pid: 1, tid: 1, args: { bytes: 7 } }),
  { ph: 'b', name: 'fetch', cat: 'net', id: 1, ts: 30, pid: 1, tid: 1 },
  { ph: 'e', name: 'fetch', cat: 'net', id: 1, ts: 50, pid: 1, tid: 1 },
]);
const NUMBERS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';

test('a client of one daemon', async (t) => {
  const api = await Api.start(t, ['--query-timeout', '0.7', '--max-query-disk', '4M']);
  const tp = await connect(api);
  const countFiles = () =>
    readdirSync(api.daemon.store, { recursive: true }).filter((it) => /tables-/.test(it)).length;

  await t.test('follows the newest trace', async () => {
    assert.equal(await tp.call('tp.http.status().loaded_trace_name'), '');
    await assert.rejects(tp.rows('SELECT 1'), /PerfettoException: the store has no traces/);
    await api.upload(TRACE, 'run.json');
    assert.equal(await tp.call('tp.http.status().loaded_trace_name'), 'run.json');
    assert.deepEqual(await tp.rows('SELECT count(*) FROM slice'), [[3]]);
  });

  await t.test('may write strings in double quotes, as in Perfetto', async () => {
    assert.deepEqual(await tp.rows('SELECT "dur" FROM slice WHERE name = "load"'), [[30000]]);
    await assert.rejects(tp.rows('CREATE PERFETTO VIEW v (b LONG) AS SELECT 1 a'), /no such column/);
  });

  await t.test('gets every type of cell', async () => {
    const sql = `SELECT NULL a, -9223372036854775807 b, 2.0 c, 'é' d, '' e, x'00ff' f,
      CAST(x'6100ff' AS TEXT) g, 'last' h`;
    assert.equal(
      await tp.call(`repr(tp.query(${JSON.stringify(sql)}).cells.tolist())`),
      String.raw`[None, -9223372036854775807, 2.0, 'é', '', b'\x00\xff', 'a��', 'last']`,
    );
  });

  await t.test('makes data frames, of no rows or of many batches', async () => {
    const frame = (sql) => `tp.query("${sql}").as_pandas_dataframe()`;
    assert.deepEqual(await tp.call(`list(${frame('SELECT ts, dur FROM slice WHERE 0')})`), [
      'ts',
      'dur',
    ]);
    const many = `${NUMBERS} SELECT i, 'row ' || i AS name FROM n LIMIT 50000`;
    assert.deepEqual(await tp.call(`${frame(many)}.values[::49999].tolist()`), [
      [1, 'row 1'],
      [50000, 'row 50000'],
    ]);
  });

  await t.test('gets errors, also after many rows', async () => {
    const late = `${NUMBERS} SELECT 'a long row', iif(i < 50000, i, json('{')) FROM n`;
    for (const [sql, expected] of [
      [late, /malformed JSON/],
      ['', /the SQL is empty/],
      ['SELECT * FROM sched', /no such table: sched/],
      ["ATTACH ':memory:' AS other", /cannot open files/],
      ['DETACH kept', /cannot open files/],
      ['DELETE FROM tracks', /read-only/],
      ['CREATE TABLE main.t (a)', /read-only/],
    ]) {
      await assert.rejects(tp.rows(sql), expected);
    }
  });

  await t.test('is told which calls are not served', async () => {
    const file = scratchFile(TRACE);
    for (const [code, expected] of [
      ["tp.metric(['android_cpu'])", /does not serve Perfetto's \/compute_metric/],
      ['tp.trace_summary([])', /\/trace_summary/],
      ['tp.disable_and_read_metatrace()', /\/disable_and_read_metatrace/],
      [`TraceProcessor('${file}', '${new URL(api.daemon.url).host}')`, /\/parse; upload/],
      [`tp.export('${file}', 'sqlite')`, /IncompleteRead/],
    ]) {
      await assert.rejects(tp.call(code), expected);
    }
  });

  await t.test('keeps tables, views and indexes to itself', async () => {
    await tp.rows('INCLUDE PERFETTO MODULE slices.with_context');
    await tp.rows('CREATE PERFETTO TABLE work AS SELECT name, dur, random() r FROM thread_slice');
    await tp.rows('CREATE PERFETTO VIEW long AS SELECT name FROM work WHERE dur > 50000 -- why');
    await tp.rows('CREATE TABLE notes (a); CREATE UNIQUE INDEX by_a ON notes (a)');
    await tp.rows('CREATE VIEW IF NOT EXISTS noted AS SELECT a FROM notes JOIN slice ON a = depth');
    await tp.rows('INSERT INTO notes VALUES (1)');
    await assert.rejects(tp.rows('INSERT INTO notes VALUES (1)'), /UNIQUE/);
    assert.deepEqual(await tp.rows('SELECT * FROM long, noted'), [['step', 1]]);
    const random = 'SELECT r % 1000000 FROM work';
    assert.deepEqual(await tp.rows(random), await tp.rows(random));
    await assert.rejects(tp.rows('CREATE PERFETTO TABLE long AS SELECT 1'), /already exists/);
    await tp.rows('DROP VIEW noted; DROP TABLE notes');
    await assert.rejects(tp.rows('SELECT * FROM noted'), /no such table: noted/);

    const other = await connect(api);
    await assert.rejects(other.rows('SELECT * FROM work'), /no such table: work/);
    assertError(await api.query('SELECT * FROM work'), 400, 'sql_error');
    await other.call('tp.close()');
  });

  await t.test('keeps them through queries that reach a limit', async () => {
    const replace = (select) => tp.rows(`CREATE OR REPLACE PERFETTO TABLE work AS ${select}`);
    await assert.rejects(replace(`${NUMBERS} SELECT max(i) FROM n`), /--query-timeout/);
    await assert.rejects(replace(`${NUMBERS} SELECT zeroblob(9999) FROM n`), /--max-query-disk/);
    const megabytes = 'SELECT zeroblob(2500000)';
    await tp.rows(`CREATE PERFETTO TABLE a AS ${megabytes}`);
    await assert.rejects(tp.rows(`CREATE PERFETTO TABLE b AS ${megabytes}`), /--max-query-disk/);
    assert.deepEqual(await tp.rows('SELECT * FROM long'), [['step']]);
  });

  await t.test('stays with the trace of its tables until it closes', async () => {
    await api.upload(chromeTrace([slice('newer', 0, 1)]));
    assert.deepEqual(await tp.rows('SELECT count(*) FROM slice'), [[3]]);
    assert.ok(countFiles());
    await tp.call('tp.close()');
    await until('the tables are removed', () => !countFiles());
    assert.deepEqual(await tp.rows('SELECT name FROM slice'), [['newer']]);
  });

  await t.test("reads a protobuf trace's args by Perfetto's keys", async () => {
    const event = { 9: 3, 11: 1, 23: 'get', 4: { 10: 'url', 6: 'a.html' }, 33: { 2: 'net.cc' } };
    const packets = [
      { 10: 1, 60: { 1: 1, 2: 'track' } },
      { 10: 1, 8: 5, 11: event },
    ];
    await api.upload(message({ 1: packets }));
    assert.deepEqual(await tp.rows('SELECT key, display_value FROM args ORDER BY 1'), [
      ['debug.url', 'a.html'],
      ['source.file_name', 'net.cc'],
    ]);
    const sql = `SELECT extract_arg(arg_set_id, 'debug.url') a, extract_arg(arg_set_id, 'args.url') b,
      extract_arg(arg_set_id, 'source.file_name') c FROM slice`;
    assert.deepEqual(await tp.rows(sql), [['a.html', 'a.html', 'net.cc']]);
    assert.deepEqual(await api.rows(sql), await tp.rows(sql));
  });

  await t.test("reads samples by Perfetto's names", async () => {
    await api.upload(readFileSync(fixture('zstd.perf.data.gz')));
    const theirs = await tp.rows(`SELECT f.name, f.rel_pc % 4096, count(*) FROM perf_sample s
      JOIN thread USING (utid)
      JOIN stack_profile_callsite c ON c.id = s.callsite_id
      JOIN stack_profile_frame f ON f.id = c.frame_id
      JOIN stack_profile_mapping m ON m.id = f.mapping GROUP BY 1, 2`);
    const ours = await api.rows(`SELECT f.name, f.address % 4096, sum(value) FROM stack_totals t
      JOIN metrics m ON m.id = metric_id JOIN stacks k ON k.id = stack_id
      JOIN frames f ON f.id = frame_id WHERE m.name = 'samples' GROUP BY 1, 2`);
    assert.ok(ours.length > 1);
    assert.deepEqual(theirs, ours);
  });
});

test('a query waits for the import, and its tables outlast --idle-timeout', async (t) => {
  const fifo = scratchFifo();
  const api = await Api.start(t, ['--idle-timeout', '1', fifo]);
  const tp = await connect(api);
  const made = tp.rows('CREATE PERFETTO TABLE t AS SELECT count(*) FROM slice');
  await api.untilState('latest', 'importing');
  await sleep(100);
  await writeFile(fifo, TRACE);
  await made;
  await sleep(1300);
  assert.deepEqual(await tp.rows('SELECT * FROM t'), [[3]]);
});

test("a client needs a token, and never sees another token's tables", async (t) => {
  const api = await Api.start(t, ['--token-file', tokenFile()]);
  api.token = WRITER;
  await api.upload(TRACE);
  await assert.rejects((await connect(api)).rows('SELECT 1'), /needs a known token/);
  const tp = await connect(api, READER);
  await tp.rows('CREATE PERFETTO TABLE t AS SELECT 1');
  assert.deepEqual(await tp.rows('SELECT * FROM t'), [[1]]);
  await tp.call(`tp.http.conn.request.keywords['headers'].update(Authorization='Bearer ${WRITER}')`);
  await assert.rejects(tp.rows('SELECT * FROM t'), /no such table/);
});

test("Perfetto's statements on /api/v1", async (t) => {
  const api = await Api.start(t);
  await api.upload(TRACE);
  for (const [sql, rows] of [
    [
      'SELECT name, thread_name, is_main_thread FROM thread_slice WHERE depth',
      [['load', 'main', 1]],
    ],
    ['SELECT name, pid, dur FROM process_slice', [['fetch', 1, 20000]]],
    ['SELECT count(*), count(utid) FROM thread_or_process_slice', [[3, 2]]],
    ['SELECT trace_start(), trace_end(), trace_dur()', [[10000, 110000, 100000]]],
    [
      `include perfetto module time.conversion;
       SELECT time_to_us(1999), time_from_ms(1.5), time_from_s(2), time_to_s(NULL)`,
      [[1, 1500000, 2e9, null]],
    ],
    [
      `CREATE PERFETTO TABLE t (b JOINID(slice.id), /* c, */ [a;] STRING) AS
       SELECT 'x;!(' AS [a;], 2 AS b -- the end
       ; SELECT * FROM t`,
      [[2, 'x;!(']],
    ],
    [
      `CREATE PERFETTO TABLE t AS SELECT 1 AS a; CREATE PERFETTO VIEW v (a LONG) AS SELECT a FROM t;
       CREATE OR REPLACE PERFETTO TABLE t AS SELECT a + 1 AS a FROM t;
       CREATE OR REPLACE PERFETTO VIEW v AS SELECT a * 10 FROM t; SELECT * FROM v`,
      [[20]],
    ],
    ["SELECT extract_arg(arg_set_id, 'debug.bytes') FROM slice WHERE depth", [[null]]],
  ]) {
    assert.deepEqual(await api.rows(sql), rows, sql);
  }
  for (const [sql, expected] of [
    ['SELECT * FROM t', /no such table: t/],
    ['CREATE TABLE t (a)', /read-only/],
    ['CREATE PERFETTO TABLE Threads AS SELECT 1', /Threads is a built-in table/],
    ['CREATE PERFETTO TABLE t (b LONG) AS SELECT 1 AS a', /no such column: b/],
    ['CREATE PERFETTO TABLE t (b LONG', /expected a \)/],
    ['CREATE PERFETTO VIEW', /expected a name/],
    ['CREATE PERFETTO VIEW v AS SELECT * FROM sched', /no such table: sched/],
    ['CREATE PERFETTO FUNCTION f(a INT) RETURNS INT AS SELECT $a', /FUNCTION f is not supported/],
    ['CREATE OR REPLACE PERFETTO MACRO m() RETURNS Expr AS 1', /MACRO m is not supported/],
    ['CREATE PERFETTO INDEX i ON slice (ts)', /INDEX i is not supported/],
    ['DROP PERFETTO INDEX i ON slice', /INDEX i ON slice is not supported/],
    ['INCLUDE PERFETTO MODULE android.startup.startups', /module android.startup.startups is not/],
    ['SELECT cast_int!(1.5)', /macros are not supported: cast_int/],
    ['CREATE VIRTUAL TABLE j USING SPAN_JOIN(a, b)', /span joins are not supported: SPAN_JOIN/],
  ]) {
    assert.match(assertError(await api.query(sql), 400, 'sql_error'), expected);
  }
});
