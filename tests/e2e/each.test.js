// --each and --then: the rows of several traces, kept apart.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { realpathSync, rmSync } from 'node:fs';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { openFiles } from '../support/process.js';
import { speedscope, topRows } from '../support/profiles.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { bearer, READER, tokenFile, WRITER } from '../support/tokens.js';
import { scratchDirectory } from '../support/traced.js';
import { chromeTrace, scratchFile, slice } from '../support/traces.js';
import { until } from '../support/until.js';

const DURATION = 'SELECT sum(dur) AS dur FROM slices';
const counting = (count) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${count})`;
/** Fails in night-2, after 30,000 rows. */
const FAILS_LATE = `${counting(30_000)} SELECT i, printf('%20d', i) FROM n
  UNION ALL SELECT json(iif(dur = 2000, '[', '1')), 0 FROM slices`;

const night = (number) => chromeTrace([slice('step', 0, number)]);

/** Night N is recorded on the Nth of March, and its step takes N µs. */
function storeWithNights() {
  const store = new Store();
  const ids = [];
  for (const number of [3, 1, 2]) {
    const flags = ['--name', `night-${number}`, '--recorded', `2025-03-0${number}`];
    const args = ['import', scratchFile(night(number)), ...flags, '--tag', `ci,commit=c${number}`];
    ids[number - 1] = outputOf(store.run(args)).trim();
  }
  return { store, ids };
}

const own = (rows) => rows.map((row) => row.slice(3));

test('the command line', async (t) => {
  const { store, ids } = storeWithNights();
  const each = (command, ...args) => store.run([command, '--each', '--format=json', ...args]);
  const rowsOf = (...args) => JSON.parse(outputOf(each(...args))).rows;

  await t.test('gives the rows of the chosen traces, oldest first', () => {
    assert.equal(
      outputOf(store.run(['query', '--each', '--last=2', '--format=csv', DURATION])),
      'trace_id,trace_name,recorded,dur\n' +
        `${ids[1]},night-2,2025-03-02T00:00:00Z,2000\n${ids[2]},night-3,2025-03-03T00:00:00Z,3000\n`,
    );
    const options = ['--hide', 'none', '--base', ids[1], '--jobs=3'];
    assert.deepEqual(
      own(rowsOf('top', ...options)),
      ids.flatMap((id) => topRows(store, [id, ...options])),
    );
  });

  await t.test('takes a labelled base from outside the chosen traces', () => {
    const rows = own(rowsOf('top', '--last=2', '--base=tag:ci'));
    assert.deepEqual(
      rows.map(([, , change]) => change),
      [1000, 2000],
    );
    assertFails(each('top', '--base=tag:ci'), /no ready trace other than those compared/);
  });

  await t.test('takes each operand as one trace', () => {
    const folder = scratchDirectory();
    for (const number of [10, 20]) scratchFile(night(number), `${number}.json`, folder);
    const args = ['query', '--each', '--format=json', folder, 'name:night-2', 'absent', ids[0]];
    const result = store.run([...args, '-', DURATION], { input: night(7) });
    assertFails(result, /absent: cannot open.*\n.*1 of 5 traces failed/);
    assert.deepEqual(own(JSON.parse(result.stdout).rows), [[1000], [2000], [30000], [7000]]);
  });

  await t.test('rebuilds a trace that was evicted', () => {
    rmSync(store.fileOf(ids[1]));
    assert.deepEqual(own(rowsOf('query', DURATION)), [[1000], [2000], [3000]]);
  });

  await t.test('leaves out all rows of a trace that fails, and names it', () => {
    const result = each('query', FAILS_LATE);
    assertFails(result, new RegExp(`^traced: night-2 \\(${ids[1]}\\): malformed JSON\n.*1 of 3`));
    const { rows, traces } = JSON.parse(result.stdout);
    assert.equal(rows.length, 2 * 30_001);
    assert.deepEqual(rows.at(-2).slice(1, 4), ['night-3', '2025-03-03T00:00:00Z', 30_000]);
    assert.deepEqual(
      traces.map(({ error }) => error?.code),
      [undefined, 'sql_error', undefined],
    );
    assertFails(each('top', '--thread', 'absent'), /3 of 3 traces failed/);
  });

  await t.test('says which values match nothing in a trace that still has rows', () => {
    const result = each('top', '--last=1', '--thread=.', '--thread=absent');
    assert.deepEqual(own(JSON.parse(outputOf(result)).rows), [['step', null, 3000, 3000, 1]]);
    assert.match(result.stderr, /^traced: night-3 \(\w+\): thread 'absent' matches nothing/);
  });

  await t.test('gives --then exact values, the traces and our functions', () => {
    const values = `SELECT 9007199254740993 AS a, 1.0 AS A, '1' AS a, x'00' AS "b""", NULL AS recorded`;
    const types = `SELECT DISTINCT CAST(a AS TEXT), typeof("a:1"), typeof("a:2"), quote("b"""),
      "recorded:1" FROM results`;
    assert.deepEqual(rowsOf('query', values, '--then', types), [
      ['9007199254740993', 'real', 'text', "X'00'", null],
    ]);
    const slow = `SELECT name, tag_value(tags, 'commit'), format FROM results
      JOIN traces ON id = trace_id WHERE dur > (SELECT median(dur) FROM results)`;
    assert.deepEqual(rowsOf('query', DURATION, '--then', slow), [['night-3', 'c3', 'chrome']]);
    const failed = each('query', FAILS_LATE, '--then', 'SELECT name FROM traces');
    assertFails(failed, /night-2/);
    assert.deepEqual(JSON.parse(failed.stdout).rows.flat(), ['night-1', 'night-3']);
  });

  await t.test('compiles --then after the first trace, but runs it only at the end', () => {
    const endless = `${counting('(SELECT iif(dur = 2000, -1, 1) FROM slices)')} SELECT max(i) FROM n`;
    assertFails(each('query', endless, '--then', 'SELECT absent FROM results'), /no such column/);
    const needsRows = `SELECT json(iif(count(*), '1', '[')) FROM results; SELECT 7`;
    assert.deepEqual(rowsOf('query', DURATION, '--then', needsRows), [[7]]);
  });

  await t.test('holds --then to the limits and the sandbox', () => {
    const wide = `${counting(6000)} SELECT printf('%1000d', i) FROM n`;
    const count = ['--then', 'SELECT count(*) FROM results'];
    assert.deepEqual(rowsOf('query', wide, ...count, '--max-query-memory=10M'), [[18_000]]);
    assertFails(each('query', wide, ...count, '--max-query-disk=10M'), /--max-query-disk/);
    assertFails(each('query', DURATION, '--then', "ATTACH 'x' AS x"), /cannot open files/);
  });

  await t.test('says once what is wrong for every trace', () => {
    for (const [args, message, status] of [
      [['query', '--each', 'SELECT absent'], /^traced: no such column: absent\n$/, 1],
      [['query', '--each', DURATION, '--then', 'SELECT 1 FROM slices'], /no such table/, 1],
      [['top', '--each', '--tag=absent'], /no stored trace matches/, 1],
      [['top', '--each', '--normalize'], /^traced: normalize needs a base/, 2],
      [['top', '--tag=ci'], /add --each or --together/, 2],
      [['query', '--last=1', DURATION], /add --each/, 2],
      [['export', '--format=folded', '--name=*'], /add --together/, 2],
      [['top', '--each', '--tag=ci', ids[0]], /either traces, or selectors/, 2],
      [['top', '--each', '--together'], /not both/, 2],
      [['query', ids[0], DURATION, '--then', DURATION], /--then needs --each/, 2],
      [['query', '--each'], /takes the SQL/, 2],
    ]) {
      const result = store.run(args);
      assertFails(result, message, status);
      assert.equal(result.stdout, '');
    }
  });

  await t.test('never puts different metrics in one column', () => {
    const bytes = scratchFile(speedscope({ step: 5 }, { unit: 'bytes' }));
    for (const [args, message] of [
      [[], /its default metric is \w+, but that of the first trace is duration/],
      [['--metric=duration'], /has no metric 'duration'/],
    ]) {
      const result = each('top', ids[0], bytes, ...args);
      assertFails(result, message);
      assert.deepEqual(own(JSON.parse(result.stdout).rows), [['step', null, 1000, 1000, 1]]);
    }
  });

  await t.test('never puts rows under other columns', () => {
    execFileSync('sqlite3', [store.fileOf(ids[1]), 'ALTER TABLE trace_bounds ADD COLUMN extra']);
    const result = each('query', 'SELECT * FROM main.trace_bounds');
    assertFails(result, /night-2 .*: it gives other columns than the first trace/);
    assert.deepEqual(own(JSON.parse(result.stdout).rows), [[0, 1000], [0, 3000]]);
  });
});

test('the routes', async (t) => {
  const { store, ids } = storeWithNights();
  const api = await Api.start(t, ['--token-file', tokenFile(), '--query-timeout=600'], store);
  api.token = READER;
  const broken = await api.post('traces?name=broken&tag=ci', '<html>', bearer(WRITER));
  await api.untilState(broken.json.id, 'failed');

  await t.test('give the rows, and what became of each trace', async () => {
    const { rows, traces } = await api.read('top?tag=ci');
    assert.deepEqual(rows[0], [
      ids[0],
      'night-1',
      '2025-03-01T00:00:00Z',
      'step',
      null,
      1e3,
      1e3,
      1,
    ]);
    assert.deepEqual(
      traces.map(({ name, tags, total, unit, error }) => [
        name,
        tags.length,
        total,
        unit,
        error?.code,
      ]),
      [
        ...[1, 2, 3].map((n) => [`night-${n}`, 2, 1000 * n, 'ns', undefined]),
        ['broken', 1, undefined, undefined, 'not_ready'],
      ],
    );
    const named = await api.post(`query?trace=${ids[2]}&trace=name:night-1`, DURATION);
    assert.deepEqual(own(named.json.rows), [[1000], [3000]]);
    const parameters = new URLSearchParams({ sql: DURATION, then: 'SELECT sum(dur) FROM results' });
    assert.deepEqual((await api.read(`query?until=2025-03-02&${parameters}`)).rows, [[3000]]);
    const none = await api.read(`query?tag=absent&${parameters}`);
    assert.deepEqual(none, { columns: [], rows: [], traces: [] });
  });

  await t.test('name a failure in CSV too, and abort the reply', async () => {
    const reply = await api.post('query?format=csv', DURATION);
    assert.match(reply.text, /,3000\n"?error: broken \(\w+\): the import failed.*\n$/);
    assert.equal(reply.complete, false);
    assert.equal((await api.post('query?format=csv&name=night*', DURATION)).complete, true);
  });

  await t.test('refuse what is wrong for every trace', async () => {
    assertError(await api.post('query', 'SELECT absent'), 400, 'sql_error');
    assertError(await api.post('query?tags=ci', DURATION), 400, 'bad_request');
    assertError(await api.get(`top?tag=ci&trace=${ids[0]}`), 400, 'bad_request');
    assertError(await api.get(`top?base=${ids[0]}&fail_above=5`), 400, 'bad_request');
    assertError(await api.get('top?trace=absent'), 404, 'not_found');
    for (const path of ['query?sql=SELECT+1&tag=', 'top?name=', 'top?tag=ci&tag', 'top?trace=']) {
      assertError(await api.get(path), 400, 'bad_request');
    }
    for (const path of ['top?together=1&since=', 'flamegraph?until=', 'export?format=folded&last=']) {
      assert.match((await api.get(path)).json.error.message, /^\w+ needs a value$/);
    }
  });

  await t.test('stop when the client leaves', async () => {
    const file = realpathSync(store.fileOf(ids[1]));
    const isOpen = () => openFiles(api.daemon.child.pid).includes(file);
    const { outgoing, leave } = api.open('POST', 'query?tag=ci');
    outgoing.end(`${counting(-1)} SELECT count(*) FROM n`);
    await until('the query runs', isOpen);
    await leave();
    await until('it has stopped', () => !isOpen());
  });

  await t.test('give each trace the time limit', async (t) => {
    const hasty = await Api.start(t, ['--query-timeout=0.3'], store);
    const sql = `${counting('(SELECT iif(dur = 2000, -1, 1) FROM slices)')} SELECT count(*) FROM n`;
    const { rows, traces } = (await hasty.post('query?name=night*', sql)).json;
    assert.deepEqual(own(rows), [[1], [1]]);
    assert.equal(traces[1].error.code, 'time_limit');
  });
});
