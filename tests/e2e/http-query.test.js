import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const NUMBERS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';
const ENDLESS = `${NUMBERS} SELECT count(*) FROM n`;
const FAILS_LATE = `${NUMBERS} SELECT iif(i <= 30000, i, json('{')) AS i FROM n`;

test('queries', async (t) => {
  const api = await Api.start(t);
  await api.upload(SMALL);

  await t.test('come as a body or as ?sql=, and answer in three formats', async () => {
    const sql = 'SELECT name, ts + dur AS till FROM slices LIMIT 1';
    for (const [format, type, text] of [
      ['', /^application\/json/, '{"columns":["name","till"],"rows":[\n["step",110000]]}\n'],
      ['csv', /^text\/csv/, 'name,till\nstep,110000\n'],
      ['table', /^text\/plain/, 'name  till\n----  ------\nstep  110000\n'],
    ]) {
      const path = `traces/latest/query?format=${format}`;
      const posted = await api.post(path, sql);
      assert.match(posted.headers['content-type'], type);
      assert.equal(posted.text, text);
      assert.equal((await api.get(`${path}&sql=${encodeURIComponent(sql)}`)).text, text);
    }
  });

  await t.test('are answered after the client has closed its sending half, as nc does', async () => {
    const { hostname, port } = new URL(api.daemon.url);
    const ask = () =>
      readText(connect(port, hostname).end('GET /api/v1/traces/latest/query?sql=SELECT+7 HTTP/1.0\r\n\r\n'));
    // On a busy machine a request may take so long that it counts as heavy, and is cancelled.
    await until('one is answered', async () => (await ask()).includes('[7]'));
  });

  await t.test('keep 64-bit integers exact', async () => {
    assert.match((await api.query('SELECT 9007199254740992 + 1')).text, /\[9007199254740993\]/);
  });

  await t.test('get 400 for a failure in the first rows', async () => {
    for (const [sql, message] of [
      ['', /empty/],
      ['SELEC 1', /syntax error/],
      ['SELECT 1\0', /NUL/],
      ["SELECT iif(name = 'save', json(name), 1) FROM slices", /malformed JSON/],
    ]) {
      assert.match(assertError(await api.query(sql), 400, 'sql_error'), message);
    }
  });

  await t.test('stream a large result whole', async () => {
    const reply = await api.query(`${NUMBERS} SELECT i FROM n LIMIT 50000`);
    assert.equal(reply.headers['transfer-encoding'], 'chunked');
    const rows = Array.from({ length: 50_000 }, (_, i) => [i + 1]);
    assert.deepEqual(reply.json, { columns: ['i'], rows });
  });

  await t.test('end JSON with an error member after a late failure', async () => {
    const { status, complete, json } = await api.query(FAILS_LATE);
    assert.deepEqual([status, complete, json.rows.length], [200, true, 30_000]);
    assert.deepEqual(json.error, { code: 'sql_error', message: 'malformed JSON' });
  });

  await t.test('break off CSV after a late failure', async () => {
    const { status, complete, text } = await api.post('traces/latest/query?format=csv', FAILS_LATE);
    assert.deepEqual([status, complete], [200, false]);
    assert.match(text, /^i\n1\n2\n/);
  });

  await t.test('run side by side', async () => {
    const factors = [1, 2, 3, 4, 5, 6, 7, 8];
    const sums = factors.map((factor) => api.rows(`SELECT sum(dur) * ${factor} FROM slices`));
    const expected = factors.map((factor) => [[170_000 * factor]]);
    assert.deepEqual(await Promise.all(sums), expected);
  });
});

test('--query-timeout stops a query, in any of its statements', async (t) => {
  const api = await Api.start(t, ['--query-timeout', '0.1']);
  await api.upload(SMALL);
  for (const sql of [ENDLESS, `CREATE TEMP TABLE t AS ${ENDLESS}; SELECT 1`]) {
    assert.match(assertError(await api.query(sql), 422, 'time_limit'), /--query-timeout/);
  }
});
