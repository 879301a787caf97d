// Other programs read what traced exports.
import Ajv from 'ajv';
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';

import { exported, FOLDED, topRows } from '../support/profiles.js';
import { outputOf, Store } from '../support/store.js';
import { EXAMPLE } from '../support/traced.js';
import { fixture, scratchFile } from '../support/traces.js';

const R_PROFILE = fixture('memory-gc-line.Rprof.gz');
const store = new Store();

function tool(name, debianPackage, args) {
  const result = spawnSync(name, args, { encoding: 'utf8', maxBuffer: 64 << 20 });
  assert.equal(result.error, undefined, `this test needs ${name}, from Debian's ${debianPackage}`);
  return outputOf(result);
}

/** Each function's [flat, cum], as pprof adds them up. */
function pprofTop(file, args) {
  const flags = ['-top', '-nodefraction=0', '-nodecount=0', '-symbolize=none', ...args];
  const report = tool('go', 'golang-go', ['tool', 'pprof', ...flags, file]);
  const lines = report.matchAll(
    /^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.+?)(?: \(inline\))?$/gm,
  );
  return Object.fromEntries(
    [...lines].map(([, flat, cum, name]) => [name, [Number(flat), Number(cum)]]),
  );
}

test("pprof shows an R profile's memory with summaryRprof's totals", () => {
  const file = scratchFile(exported(store, 'pprof', [R_PROFILE]));
  const shown = pprofTop(file, ['-sample_index=alloc_space', '-unit=B']);
  const memTotals = {
    first: 455786240,
    update_rows: 400498248,
    second: 160097688,
    'fit one model': 79695088,
    'stats::lm': 75603656,
    'Ops.data.frame': 273338384,
    '[<-': 48366184,
    '<GC>': 55826480,
    '<Anonymous>': 160603216,
    fib: 55287992,
    grow: 80402600,
    c: 71659440,
  };
  for (const [name, bytes] of Object.entries(memTotals))
    assert.equal(shown[name]?.[1], bytes, name);
  assert.deepEqual(pprofTop(file, ['-unit=ms']).first, [0, 910]);
});

test('pprof filters its own profile as traced does', () => {
  const original = fixture('go-cpu.pb.gz');
  for (const filters of [
    [],
    ['focus=json', 'hide=^runtime'],
    ['ignore=fib', 'show_from=handle', 'prune_from=hashLoop'],
  ]) {
    const options = filters.map((filter) => `--${filter}`);
    const file = scratchFile(exported(store, 'pprof', [original, ...options]));
    const expected = pprofTop(original, ['-unit=ns', ...options]);
    assert.ok(expected['main.handle'][1] > 0);
    assert.deepEqual(pprofTop(file, ['-unit=ns']), expected);
  }
});

test("speedscope's schema accepts our files, and their events nest", () => {
  const path = createRequire(import.meta.url).resolve(
    'speedscope/dist/release/file-format-schema.json',
  );
  const validate = new Ajv().compile(JSON.parse(readFileSync(path)));
  assert.equal(validate({ profiles: [] }), false);
  for (const args of [
    [EXAMPLE],
    [EXAMPLE, '--focus=aten::addmm', '--preset=pytorch'],
    [EXAMPLE, '--at=peak'],
    [R_PROFILE, '--invert'],
    [R_PROFILE, '--metric=alloc_bytes'],
    [
      fixture('app.cpuprofile.gz'),
      fixture('go-heap.pb.gz'),
      fixture('viztracer.json.gz'),
      scratchFile(FOLDED),
    ],
  ]) {
    const file = JSON.parse(exported(store, 'speedscope', args));
    assert.ok(validate(file), JSON.stringify(validate.errors));
    assert.ok(file.profiles.length);
    for (const { samples = [], weights = [], events = [], startValue, endValue } of file.profiles) {
      assert.equal(samples.length, weights.length);
      assert.ok(samples.flat().every((frame) => file.shared.frames[frame]));
      const open = [];
      let now = startValue;
      for (const { type, frame, at } of events) {
        assert.ok(file.shared.frames[frame] && now <= at && at <= endValue);
        now = at;
        if (type === 'O') open.push(frame);
        else assert.equal(open.pop(), frame);
      }
      assert.deepEqual(open, []);
    }
  }
});

test('sqlite3 reads the tables', () => {
  const sqlite = (file, sql) =>
    JSON.parse(tool('sqlite3', 'sqlite3', ['-readonly', '-json', file, sql])).map(Object.values);
  const whole = scratchFile(exported(store, 'sqlite', [EXAMPLE]));
  assert.deepEqual(sqlite(whole, 'PRAGMA integrity_check'), [['ok']]);
  for (const sql of [
    'SELECT id, CAST(ts AS TEXT) AS t, dur, self_dur, name, track_id, depth, parent_id, args FROM slices',
    'SELECT * FROM flows',
    'SELECT * FROM threads',
    'SELECT id, bytes, heap, (SELECT frame_id FROM stacks WHERE id = stack_id) AS f FROM allocations',
  ]) {
    assert.deepEqual(sqlite(whole, sql), store.rows(EXAMPLE, sql));
  }

  const args = [R_PROFILE, '--preset=r', '--metric=time'];
  const sums = `SELECT name, sum(value) FROM samples JOIN stacks s ON s.id = stack_id
    JOIN frames f ON f.id = frame_id GROUP BY name ORDER BY name`;
  const rows = topRows(store, [...args, '--by=name', '--sort=name']).filter((row) => row[2]);
  assert.deepEqual(
    sqlite(scratchFile(exported(store, 'sqlite', args)), sums),
    rows.map(([name, , self]) => [name, self]),
  );
});
