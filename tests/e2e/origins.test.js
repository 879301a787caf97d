// Where the columns of a result come from.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { SMALL } from '../support/traces.js';

const PATH = 'traces/latest/query?origins=1';
const MIXED = 'SELECT id FROM tracks UNION SELECT id FROM slices';

/** Each query, and the origins of its columns, with `-` for null. */
const CASES = [
  ['SELECT t.id, s.id FROM slices s JOIN tracks t ON t.id = track_id', 'tracks.id slices.id'],
  ['-- from tracks union\nSELECT id AS a, \'union\' AS "except" FROM slices', 'slices.id -'],
  ['SELECT id, tid, pid FROM thread_slices', 'slices.id threads.tid processes.pid'],
  ['SELECT b FROM (SELECT parent_id AS b FROM slice LIMIT 5)', 'slice.parent_id'],
  ['WITH slices(id) AS MATERIALIZED (SELECT id FROM tracks) SELECT id FROM slices', 'tracks.id'],
  ['SELECT (SELECT id FROM slices), id, slice_in FROM flow', 'slices.id flows.id flows.slice_in'],
  ['SELECT id, rank() OVER (ORDER BY dur) FROM ancestor_slice(2)', 'ancestor_slice.id -'],
  ['SELECT id + 1, max(id), CAST(id AS INT) FROM slices', '- - -'],
  ['SELECT name, sum(dur) FROM slices GROUP BY name', 'slices.name -'],
  ['SELECT id FROM slices FULL JOIN tracks USING (id)', '-'],
  ['CREATE TEMP VIEW v AS SELECT id FROM slices; SELECT * FROM v', 'slices.id'],
  ['SELECT worst_id FROM torch_stragglers', '_torch_collectives.id'],
  ['SELECT longest_id FROM torch_gpu_kernels', '_torch_kernel_sums.longest_id'],

  [MIXED, '-'],
  ['SELECT id FROM slices UNION ALL SELECT id FROM tracks', '-'],
  [`SELECT * FROM (${MIXED} ORDER BY id)`, '-'],
  [`SELECT (${MIXED})`, '-'],
  [`WITH a AS (${MIXED}), b AS (SELECT * FROM a) SELECT * FROM b`, '-'],
  [`CREATE TEMP VIEW v AS ${MIXED}; SELECT * FROM v`, '-'],
  ['SELECT a FROM (SELECT 1 a, 2, 3 UNION SELECT * FROM flows)', '-'],
  ['SELECT * FROM (SELECT 1, 2 EXCEPT SELECT DISTINCT id, (ts) FROM slices)', '- -'],
  ['SELECT * FROM (SELECT 1, 2 UNION SELECT max(1, 2) IS DISTINCT FROM 2, id FROM slices)', '- -'],
  ['SELECT * FROM (VALUES (7, 7), ((SELECT id FROM slices), (SELECT id FROM slices)))', '- -'],
  [`SELECT id FROM slices WHERE id IN (${MIXED} WHERE 1 GROUP BY ts, dur)`, 'slices.id'],
  ['WITH v(i) AS (VALUES (1), (2)) SELECT i, id FROM v JOIN slices ON id = i', '- slices.id'],
  [
    `WITH RECURSIVE up(i) AS (SELECT 2 UNION SELECT parent_id FROM up, slices WHERE id = i)
     SELECT i, id FROM up JOIN slices ON id = i`,
    '- slices.id',
  ],
];

test('origins', async (t) => {
  const api = await Api.start(t);
  await api.upload(SMALL);

  await t.test('are named only where every value comes from one column', async () => {
    for (const [sql, expected] of CASES) {
      const { origins, ...result } = JSON.parse((await api.post(PATH, sql)).text);
      assert.deepEqual(result, JSON.parse((await api.query(sql)).text));
      const names = origins.map((origin) => (origin ? `${origin.table}.${origin.column}` : '-'));
      assert.equal(names.join(' '), expected, sql);
    }
  });

  await t.test('leave the other formats alone, and are asked for with 1', async () => {
    assert.equal((await api.post(`${PATH}&format=csv`, 'SELECT 1 AS a')).text, 'a\n1\n');
    assertError(await api.post('traces/latest/query?origins=yes', 'SELECT 1'), 400, 'bad_request');
  });

  await t.test('can be trusted for our own views, since none has a compound', async () => {
    const sql = `SELECT name FROM temp.sqlite_master
      WHERE sql REGEXP '\\b(UNION|INTERSECT|EXCEPT|VALUES)\\b'`;
    assert.deepEqual(await api.rows(sql), []);
  });
});
