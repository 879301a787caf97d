import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { assertFails } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { SMALL } from '../support/traces.js';

test('the SQL sandbox', async (t) => {
  const api = await Api.start(t);
  const { id } = await api.upload(SMALL);
  const stored = readFileSync(api.store.fileOf(id));
  const directory = scratchDirectory();

  async function assertRefused(message, statements) {
    for (const sql of statements) {
      assert.match(assertError(await api.query(sql), 400, 'sql_error'), message, sql);
    }
  }

  await t.test('refuses writes', async () => {
    await assertRefused(/read-only|may not be modified/, [
      'DELETE FROM tracks',
      "UPDATE threads SET name = 'x'",
      "INSERT INTO metadata VALUES (1, 'a', 'b')",
      'DELETE FROM slices',
      'DROP TABLE tracks',
      'ALTER TABLE tracks RENAME TO other',
      'CREATE TABLE other (a)',
      "UPDATE sqlite_master SET sql = ''",
      'DELETE FROM tracks; SELECT 1',
    ]);
    assert.ok(readFileSync(api.store.fileOf(id)).equals(stored));
  });

  await t.test('opens no files, on the command line either', async () => {
    const statements = [`ATTACH '${directory}/a' AS a`, `VACUUM INTO '${directory}/b'`];
    await assertRefused(/not authorized/, statements);
    for (const sql of statements) assertFails(api.store.run(['query', id, sql]), /not authorized/);
    assert.deepEqual(readdirSync(directory), []);
  });

  await t.test('neither changes settings nor shows paths', () =>
    assertRefused(/not authorized/, [
      'PRAGMA writable_schema = 1',
      `PRAGMA temp_store_directory = '${directory}'`,
      'PRAGMA hard_heap_limit = 1',
      'PRAGMA database_list',
      'SELECT * FROM pragma_database_list',
    ]),
  );

  await t.test('loads no code', () =>
    assertRefused(/not authorized|no such function/, [
      `SELECT load_extension('${directory}/missing')`,
      "SELECT fts3_tokenizer('simple')",
      'CREATE VIRTUAL TABLE temp.words USING fts5(a)',
    ]),
  );

  await t.test('does not take a misspelt "column" for a string', () =>
    assertRefused(/no such column/, ['SELECT "nmae" FROM slices']),
  );

  await t.test('runs several statements, and the last gives the rows', async () => {
    const sql = `SELECT 'ignored;';
      CREATE TEMP TABLE long AS SELECT name FROM slices WHERE dur > 30000;
      CREATE TEMP VIEW sorted AS SELECT name FROM long ORDER BY name;
      SELECT * FROM sorted; -- done`;
    assert.deepEqual(await api.rows(sql), [['save'], ['step']]);
  });

  await t.test('forgets temporary changes after each request', async () => {
    await api.rows('CREATE TEMP TABLE mine (a); DROP TABLE slices; SELECT 1');
    await assertRefused(/no such table/, ['SELECT * FROM mine']);
    assert.deepEqual(await api.rows('SELECT count(*) FROM slices'), [[3]]);
  });

  await t.test('keeps json_each and the description of tables', async () => {
    const args = 'SELECT key, value FROM slices, json_each(slices.args)';
    assert.deepEqual(await api.rows(args), [['batch', 7]]);
    const columns = "SELECT name FROM pragma_table_info('flows')";
    assert.deepEqual((await api.rows(columns)).flat(), ['id', 'slice_out', 'slice_in']);
  });
});
