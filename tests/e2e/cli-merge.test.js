import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { FOLDED, speedscope, topRows } from '../support/profiles.js';
import { assertFails, ID, outputOf, Store } from '../support/store.js';
import { scratchDirectory, TRACED } from '../support/traced.js';
import { scratchFile, slice, SMALL } from '../support/traces.js';

const SOURCES = 'SELECT name FROM sources';

/** A directory with these files, whose names may have directories in them. */
function tree(files) {
  const directory = scratchDirectory();
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(join(directory, name, '..'), { recursive: true });
    scratchFile(contents, name, directory);
  }
  return directory;
}

test('merge stores a trace, and writes it in the format of its inputs', () => {
  const store = new Store();
  const cwd = tree({
    'a.json': speedscope({ work: 2 }, { unit: 'seconds', file: 'a.py' }),
    'b.json': speedscope({ work: 3 }, { unit: 'milliseconds', file: 'b.py' }),
  });
  const id = outputOf(store.run(['merge', 'a.json', 'b.json', '-o', 'all.json'], { cwd })).trim();
  assert.match(id, ID);
  assert.deepEqual(
    store.list().map((trace) => [trace.id, trace.name]),
    [[id, 'a.json and 1 more']],
  );
  const expected = [
    ['work', 'a.py', 2e9, 2e9, null],
    ['work', 'b.py', 3e6, 3e6, null],
  ];
  assert.deepEqual(topRows(store, [id]), expected);
  assert.deepEqual(topRows(store, [id, '--source', '^b']), expected.slice(1));
  assert.deepEqual(topRows(store, [join(cwd, 'all.json')]), expected);
  const { profiles } = JSON.parse(readFileSync(join(cwd, 'all.json')));
  assert.deepEqual(
    profiles.map(({ name }) => name.split(':')[0]),
    ['a.json', 'b.json'],
  );
});

test('mixed formats are written as speedscope, and -o - moves the id to standard error', () => {
  const result = new Store().run(['merge', scratchFile(SMALL), '-', '-o', '-'], { input: FOLDED });
  assert.deepEqual(
    JSON.parse(outputOf(result)).profiles.map(({ type }) => type),
    ['evented', 'sampled'],
  );
  assert.match(result.stderr.split('\n')[0], ID);
  assert.match(result.stderr, /writing speedscope/);
});

test('a merge of stored traces outlives them', () => {
  const store = new Store();
  const ids = [SMALL, SMALL].map((text) => store.import(scratchFile(text)));
  const id = outputOf(store.run(['merge', ...ids])).trim();
  outputOf(store.run(['rm', ...ids]));
  assert.deepEqual(store.rows(id, "SELECT args FROM slices WHERE name = 'step'"), [
    ['{"batch":7}'],
    ['{"batch":7}'],
  ]);
  outputOf(store.run(['rm', id]));
  store.assertEmpty();
});

test('ranks are labelled and share one clock', () => {
  const store = new Store();
  const rank = (number, base) =>
    JSON.stringify({
      distributedInfo: { rank: number },
      baseTimeNanoseconds: base,
      traceEvents: [slice('step', 1, 1 + number)],
    });
  const directory = tree({ 'x.json': rank(1, 9000), 'y.json': rank(0, 2000) });
  assert.deepEqual(store.rows(directory, 'SELECT label, clock_shift FROM sources'), [
    ['rank 0', 0],
    ['rank 1', 7000],
  ]);
  assert.deepEqual(store.rows(directory, 'SELECT ts FROM slices'), [[1000], [8000]]);
  assert.deepEqual(topRows(store, [directory, '--source', 'rank 1']), [
    ['step', null, 2000, 2000, 1],
  ]);
});

test('a directory is the merge of its files, as they are now', () => {
  const store = new Store();
  const directory = tree({
    10: 'a 1\n',
    9: 'a 2\n',
    'sub/x': 'a 4\n',
    '.hidden': 'a 8\n',
    '.git/x': 'a 8\n',
    notes: 'Some notes.\n',
  });
  const result = store.run(['export', directory, '--format=folded']);
  assert.equal(outputOf(result), 'a 7\n');
  assert.match(result.stderr, /warning: notes was skipped/);
  assert.deepEqual(store.rows(`${directory}/`, SOURCES), [['9'], ['10'], ['sub/x']]);
  assertFails(store.run(['top', directory, '--strict']), /--strict forbids .*notes was skipped/);
  scratchFile('a 16\n', 'new', directory);
  scratchFile('a 32\n', '9', directory);
  assert.deepEqual(topRows(store, [directory]), [['a', null, 53, 53, null]]);
  assert.deepEqual(store.list(), []);
});

test('files of one name in several directories or archives can be told apart', () => {
  const store = new Store();
  const cwd = tree({ 'one/p': 'a 1\n', 'two/p': 'a 2\n' });
  for (const name of ['one', 'two'])
    execFileSync('tar', ['czf', `${name}.tgz`, '-C', name, '.'], { cwd });
  const sources = (...traces) =>
    outputOf(store.run(['query', '--format=csv', ...traces, SOURCES], { cwd }));
  assert.equal(sources('one/', 'two'), 'name\none/p\ntwo/p\n');
  assert.equal(sources('one.tgz', 'two.tgz'), 'name\none.tgz/p\ntwo.tgz/p\n');
  assert.equal(sources('one.tgz'), 'name\np\n');
  assert.equal(sources('./one/p', 'two/p'), 'name\n./one/p\ntwo/p\n');
  assert.equal(sources('one/p', 'two/p'), 'name\none/p\ntwo/p\n');
  assert.equal(sources('one/p', 'one/p'), 'name\none/p\none/p#2\n');
  assert.equal(sources('one.tgz', 'one.tgz'), 'name\none.tgz/p\none.tgz#2/p\n');
});

test('stored runs stay apart in a merge', () => {
  const store = new Store();
  const rank = (number, dur) =>
    JSON.stringify({
      distributedInfo: { rank: number },
      traceEvents: [{ ...slice('ProfilerStep#1', 1, dur), cat: 'user_annotation' }],
    });
  const merge = (...traces) => outputOf(store.run(['merge', ...traces])).trim();
  const run = (name, dur) =>
    merge(join(tree({ [`${name}/r0`]: rank(0, dur), [`${name}/r1`]: rank(1, dur) }), name));
  const [old, fresh, namesake] = [run('old', 1), run('new', 2), run('new', 3)];
  const both = merge(old, fresh);
  assert.deepEqual(store.rows(both, 'SELECT rank, max_dur FROM torch_step_times'), [
    ['rank 0 (new/r0)', 2000],
    ['rank 0 (old/r0)', 1000],
    ['rank 1 (new/r1)', 2000],
    ['rank 1 (old/r1)', 1000],
  ]);
  assert.deepEqual(topRows(store, [both, '--source', '^new/']), [
    ['ProfilerStep#1', null, 4000, 4000, 2],
  ]);
  const firstRanks = (id) => store.rows(id, `${SOURCES} WHERE label = 'rank 0'`).flat();
  assert.deepEqual(firstRanks(merge(fresh, namesake)), ['new/r0', 'new#2/r0']);
  assert.deepEqual(firstRanks(merge(both, namesake)), [
    'old and 1 more/old/r0',
    'old and 1 more/new/r0',
    'new/r0',
  ]);
});

test('a merge that fails names the file, and leaves nothing', () => {
  const store = new Store();
  const cwd = tree({ good: FOLDED, 'junk/bad': '<html>' });
  mkdirSync(join(cwd, 'empty'));
  for (const [traces, message] of [
    [['good', 'junk/bad'], /junk\/bad: .*HTML/],
    [['good', 'missing.json'], /missing\.json: .*No such file/],
    [['good', 'id:aaaaaaaaaa'], /aaaaaaaaaa/],
    [['junk'], /junk: it holds no trace: bad was skipped/],
    [['empty'], /empty: it holds no files/],
  ]) {
    assertFails(store.run(['merge', ...traces], { cwd }), message);
    store.assertEmpty();
  }
});

test('2,000 files merge with 256 descriptors', () => {
  const names = Array.from({ length: 2000 }, (_, i) => `${i}.json`);
  const cwd = tree(
    Object.fromEntries(names.map((name, i) => [name, speedscope({ 'a;b': i + 1 })])),
  );
  const store = new Store();
  const args = ['--store', store.path, 'merge', ...names, '-o', 'all.json'];
  const script = 'ulimit -n 256 && exec "$@"';
  const id = outputOf(
    spawnSync('sh', ['-c', script, 'sh', TRACED, ...args], { cwd, encoding: 'utf8' }),
  ).trim();
  for (const trace of [id, join(cwd, 'all.json')]) {
    assert.deepEqual(topRows(store, [trace])[0], ['b', null, 2_001_000, 2_001_000, null]);
  }
});
