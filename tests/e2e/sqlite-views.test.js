import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { exported } from '../support/profiles.js';
import { Store } from '../support/store.js';
import { fixture, scratchFile } from '../support/traces.js';

const store = new Store();
const sqlite = (file, sql) =>
  execFileSync('sqlite3', ['-readonly', file], {
    input: sql,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });

const PROMISED = `thread_slices name_totals stack_samples line_allocations live_memory slice_totals
  slice counter flow thread process track thread_track torch_gpu_work torch_steps
  _torch_operator_categories _torch_work_categories`.split(/\s+/);

// The export renumbers stacks, and has no thread times.
const DIFFERENT = "('stack_id', 'thread_ts', 'thread_dur', 'callsite_id')";
const UNCOMPARED = "('_recorded_allocations', 'stack_profile_callsite')";

// The first is a merge, in which only one source records frees.
for (const file of ['format-2.db.gz', 'cache.heaptrack.gz', 'go-heap.pb.gz']) {
  test(`the views of an SQLite export have the rows of traced's: ${file}`, () => {
    const id = store.import(fixture(file));
    const database = scratchFile(exported(store, 'sqlite', [id]));
    const views = sqlite(
      database,
      `SELECT v.name, group_concat(c.name) FROM sqlite_master v, pragma_table_info(v.name) c
      WHERE v.type = 'view' AND v.name NOT IN ${UNCOMPARED} AND c.name NOT IN ${DIFFERENT} GROUP BY 1;`,
    )
      .trim()
      .split('\n')
      .map((line) => line.split('|'));
    assert.deepEqual(
      PROMISED.filter((name) => !views.some(([view]) => view === name)),
      [],
    );
    const sql = views
      .map(([view, columns]) => `SELECT json_array('${view}', ${columns}) FROM ${view}`)
      .join(' UNION ALL ');
    assert.deepEqual(
      sqlite(database, `${sql};`).trim().split('\n').sort(),
      store
        .rows(id, sql, { maxBuffer: 1 << 28 })
        .flat()
        .sort(),
    );
  });
}
