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

// `go tool` would look for the program anew at each of the many runs.
let pprofPath;
function pprof(...args) {
  pprofPath ??= tool('go', 'golang-go', ['tool', '-n', 'pprof']).trim();
  return tool(pprofPath, 'golang-go', args);
}

/** Each function's [flat, cum], as pprof adds them up. */
function pprofTop(file, args) {
  const flags = ['-top', '-nodefraction=0', '-nodecount=0', '-symbolize=none', ...args];
  const report = pprof(...flags, file);
  const lines = report.matchAll(
    /^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.+?)(?: \((?:partial-)?inline\))?$/gm,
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

const TOP = ['-top', '-nodefraction=0', '-nodecount=0', '-edgefraction=0'];

/** The lines of `-top`, sorted and without the running sum, because ties come in any order. */
function topLines(...args) {
  const lines = pprof(...TOP, ...args).split('\n');
  return lines.map((line) => line.replace(/% +\S+%/, '%')).sort();
}

/** pprof reports the same for the export as for the originals, and their difference is zero. */
function assertSameInPprof(originals, reports) {
  const file = scratchFile(exported(store, 'pprof', originals));
  const header = (files) => pprof('-raw', ...files).match(/^[^]*?Samples:\n.*/)[0];
  assert.equal(header([file]), header(originals));
  assert.equal(pprof('-tags', file), pprof('-tags', ...originals));
  const base = originals.length > 1 ? scratchFile('') : originals[0];
  if (originals.length > 1) pprof('-proto', `-output=${base}`, ...originals);
  for (const flags of reports) {
    assert.deepEqual(topLines(...flags, file), topLines(...flags, ...originals));
    const rows = pprof(...TOP, ...flags, `-diff_base=${base}`, file).split('cum%\n')[1];
    assert.match(rows, /^( +0 +0% +0% +0 .*\n)*$/);
  }
}

test('the export of a Go profile compares to zero with it', () => {
  assertSameInPprof(
    [fixture('go-cpu.pb.gz')],
    [[], ['-lines', '-sample_index=0'], ['-tagfocus=tenant=red']],
  );
  assertSameInPprof(
    [fixture('go-heap.pb.gz')],
    [['-files'], ['-sample_index=alloc_objects', '-tagfocus=bytes=1kb:']],
  );
});

function varint(number) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(number));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return [...bytes, Number(rest)];
}

/** Encodes a message from [field, value] pairs. A value is a number, a string or a message. */
function protobuf(fields) {
  return fields.flatMap(([field, value]) => {
    if (typeof value === 'number') return [...varint(field * 8), ...varint(value)];
    const bytes = typeof value === 'string' ? [...Buffer.from(value)] : protobuf(value);
    return [...varint(field * 8 + 2), ...varint(bytes.length), ...bytes];
  });
}

/** A profile with random stacks and all that Go's own profiles lack. */
function unusualProfile(seed, { unit = 'microseconds', drop = 'malloc|V::add', keep = '' } = {}) {
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const some = (count, make) => Array.from({ length: count }, (_, i) => make(i + 1));
  const strings = [''];
  const index = (text) => (strings.includes(text) ? strings.indexOf(text) : strings.push(text) - 1);
  // A message whose fields are numbered from 1.
  const record = (...values) =>
    values.map((value, i) => [i + 1, typeof value === 'string' ? index(value) : value]);
  const names = ['main', 'malloc', 'work', 'V<int>::add(int)', 'ns::run<T>(T)', 'free', 'step'];
  const labels = [
    record('user', 'x'),
    record('user', 'y"\n'),
    record('size', '', 0, 'bytes'),
    record('size', '', 4096, 'bytes'),
    record('retries', '', -3),
  ];
  const line = () => [4, record(1 + random(names.length), random(3))];
  const fields = [
    [1, record('alloc_bytes', 'kilobytes')],
    [1, record('cpu', unit)],
    [1, record('events', '')],
    ...some(60, () => [
      2,
      [
        [1, 1 + random(20)],
        ...some(random(5), () => [1, 1 + random(20)]),
        [1, 21],
        ...some(3, () => [2, random(900)]),
        ...some(random(4), () => [3, labels[random(labels.length)]]),
      ],
    ]),
    [3, record(1, 0x1000, 0x2000, 0, '/no/app', 'abc123', 1)],
    [3, record(2, 0x8000, 0x9000, 0, '/no/libc.so.6', '', 1)],
    ...some(20, (id) => [4, [...record(id, random(3), id), ...some(random(4), line)]]),
    [4, [...record(21, 1, 21), [4, record(1, 1)]]],
    ...names.map((name, i) => [5, record(i + 1, name, name, `f${i % 3}.cc`, 10 * i)]),
    [7, index(drop)],
    [8, index(keep)],
    [9, 1e15 + seed],
    [10, 5e9],
    [11, record('cpu', unit)],
    [12, 250],
    [13, index('a comment')],
    [14, index('cpu')],
  ];
  return scratchFile(Buffer.from(protobuf([...fields, ...strings.map((text) => [6, text])])));
}

test('so does that of a profile with other units, labels, raw names and drop_frames', () => {
  const reports = [[], ['-lines', '-sample_index=0'], ['-filefunctions', '-tagfocus=user=x']];
  assertSameInPprof([unusualProfile(1)], reports);
  assertSameInPprof([unusualProfile(2, { drop: '[^m].*|malloc', keep: 'work|ns::run' })], [[]]);
  assertSameInPprof([unusualProfile(3), unusualProfile(4)], reports);
});

test('so does that of a profile whose only files and lines are in its names', () => {
  const strings = ['', 'samples', 'count', 'hot (job.py:7)'];
  const fields = (...values) => values.map((value, i) => [i + 1, value]);
  const profile = protobuf([
    [1, fields(1, 2)],
    [2, fields(1, 5)],
    [4, fields(1, 0, 0, fields(1))],
    [5, fields(1, 3)],
    [11, fields(1, 2)],
    ...strings.map((text) => [6, text]),
  ]);
  assertSameInPprof([scratchFile(Buffer.from(profile))], [['-lines'], ['-filefunctions']]);
});

test('a merge is exported in the finest of its units', () => {
  const originals = [unusualProfile(5, { unit: 'milliseconds' }), unusualProfile(6)];
  const file = scratchFile(exported(store, 'pprof', originals));
  assert.match(pprof('-raw', file), /alloc_bytes\/kilobytes cpu\/microseconds\[dflt\] events\/\n/);
  assert.deepEqual(topLines('-unit=us', file), topLines('-unit=us', ...originals));
});

test('traced drops the frames that pprof drops', () => {
  for (const [seed, drop, keep] of [
    [7, 'malloc|free'],
    [8, 'main|work'],
    [9, '[a-z]+', 'main|step'],
  ]) {
    const file = unusualProfile(seed, { drop, keep });
    const rows = topRows(store, [file, '--metric=events', '--by=name', '--limit=0']);
    const ours = rows.map(([name, , self, total]) => [name, [self, total]]);
    const theirs = Object.entries(pprofTop(file, ['-sample_index=events']));
    // pprof has one row for a module's code without symbols, and traced one for each address.
    const isBare = ([name]) => /^\[.*\]$|\+0x\w+$/.test(name);
    const named = (list) => Object.fromEntries(list.filter((row) => !isBare(row)));
    const bareSelf = (list) => list.filter(isBare).reduce((sum, [, [self]]) => sum + self, 0);
    assert.deepEqual(named(ours), named(theirs));
    assert.equal(bareSelf(ours), bareSelf(theirs));
  }
});

test('a hidden function takes its inlining along, as in pprof', () => {
  const original = unusualProfile(10, { drop: '' });
  const rows = (...args) => pprof(...TOP, '-relative_percentages', ...args).split('cum%\n')[1];
  for (const filter of ['--hide=work|step', '--show=free|malloc|main']) {
    const file = scratchFile(exported(store, 'pprof', [original, filter]));
    assert.equal(rows('-lines', file), rows('-lines', filter, original));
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
