import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { exported, FOLDED, FORMATS, topRows } from '../support/profiles.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { scratchDirectory, TRACED } from '../support/traced.js';
import { chromeTrace, fixture, scratchFifo, scratchFile, slice, ticks } from '../support/traces.js';
import { until } from '../support/until.js';

const store = new Store();
const profile = scratchFile(FOLDED);

for (const format of FORMATS) {
  test(`${format} goes to standard output or a file, and reports its filters`, () => {
    const directory = scratchDirectory();
    const args = [profile, '--ignore', 'load'];
    const bytes = exported(store, format, args);
    for (const name of ['plain', 'packed.gz']) {
      const result = store.run([
        'export',
        '--format',
        format,
        ...args,
        '-o',
        join(directory, name),
      ]);
      assert.equal(outputOf(result), '');
      assert.equal(
        result.stderr,
        'traced: samples (count): 5 in all; filters removed 5 of 10 (50.0%)\n',
      );
    }
    assert.deepEqual(readdirSync(directory).sort(), ['packed.gz', 'plain']);
    assert.deepEqual(readFileSync(join(directory, 'plain')), bytes);
    const packed = readFileSync(join(directory, 'packed.gz'));
    assert.deepEqual(format === 'pprof' ? packed : gunzipSync(packed), bytes);
  });
}

test('a failed export leaves no file, and an earlier one as it was', () => {
  const late = scratchFile(`${'a;b 1\nc 1\n'.repeat(40_000)}d -1\n`);
  const directory = scratchDirectory();
  const earlier = scratchFile('earlier', 'earlier', directory);
  for (const [args, message, status] of [
    [['missing', '--format=folded'], /No such file/, 1],
    [[fixture('stackprof-graph.dump.gz'), '--format=folded'], /needs full stacks/, 1],
    [[profile, '--format=chrome', '--invert'], /cannot hold inverted stacks/, 2],
    [[late, '--format=speedscope'], /negative values/, 2],
  ]) {
    for (const output of [earlier, join(directory, 'new')]) {
      assertFails(store.run(['export', ...args, '-o', output]), message, status);
    }
    assert.deepEqual(readdirSync(directory), ['earlier']);
    assert.equal(readFileSync(earlier, 'utf8'), 'earlier');
  }
});

test('nor does one that runs out of room', () => {
  const id = store.import(scratchFile(chromeTrace(ticks(20_000))));
  const directory = scratchDirectory();
  const args = [
    'export',
    id,
    '--store',
    store.path,
    '--format=chrome',
    '-o',
    join(directory, 'out'),
  ];
  const result = spawnSync('sh', ['-c', 'ulimit -f 1000 && exec "$@"', 'sh', TRACED, ...args], {
    encoding: 'utf8',
  });
  assertFails(result, /File too large/);
  assert.deepEqual(readdirSync(directory), []);
});

test('nor does one that is interrupted', async (t) => {
  const directory = scratchDirectory();
  const { child, ended } = store.start(t, [
    'export',
    scratchFifo(),
    '--format=folded',
    '-o',
    join(directory, 'out'),
  ]);
  await until('the export has begun', () => readdirSync(directory).length);
  child.kill('SIGINT');
  assert.equal((await ended).signal, 'SIGINT');
  assert.deepEqual(readdirSync(directory), []);
});

test('-o writes through a link, and refuses what is no file', () => {
  const directory = scratchDirectory();
  const write = (path) =>
    store.run(['export', profile, '--format=folded', '--show=main', '-o', path]);
  const target = scratchFile('earlier', 'target', directory);
  symlinkSync(target, join(directory, 'link'));
  outputOf(write(join(directory, 'link')));
  assert.ok(lstatSync(join(directory, 'link')).isSymbolicLink());
  assert.equal(readFileSync(target, 'utf8'), 'main 10\n');
  assertFails(write(directory), /Is a directory/);
  assertFails(write(join(directory, 'missing/out')), /cannot create .*No such file/);
});

test('export needs a format that it knows', () => {
  for (const args of [[], ['--format=png']]) {
    assertFails(store.run(['export', profile, ...args]), /--format must be folded, pprof/, 2);
  }
});

test('hostile names stay text', async (t) => {
  const names = [
    '<script>alert(1)</script>',
    '"quoted", \'too\' &amp;',
    'a;b',
    'two\nlines 7',
    '\x1b[31mred\x9b\x07',
    '=1+1',
  ];
  const events = names.map((name, i) => slice(name, 100 * i, 10 - i));
  const file = scratchFile(chromeTrace(events), '<b>\x1b[2J.json');
  const assertNoControls = (text) => assert.doesNotMatch(text.replaceAll('\n', ''), /\p{Cc}/u);

  await t.test('in folded stacks', () => {
    assert.deepEqual(String(exported(store, 'folded', [file])).split('\n'), [
      '<script>alert(1)</script> 10000',
      '"quoted", \'too\' &amp: 9000',
      'a:b 8000',
      'two\\nlines 7 7000',
      '\\x1b[31mred\\x9b\\x07 6000',
      '=1+1 5000',
      '',
    ]);
  });

  await t.test('in SVG', () => {
    const svg = String(exported(store, 'svg', [file]));
    const tags = new Set([...svg.matchAll(/<\/?([^\s>]+)/g)].map((match) => match[1]));
    assert.deepEqual([...tags].sort(), ['?xml', 'g', 'rect', 'svg', 'text', 'title']);
    assert.doesNotMatch(svg, /&(?!#\d+;)/);
    assert.ok(svg.includes('<title>&#60;script&#62;alert(1)&#60;/script&#62;\n10000 ns'));
    assertNoControls(svg);
  });

  await t.test('in CSV', () => {
    const csv = outputOf(store.run(['top', file, '--format=csv']));
    for (const field of ['"""quoted"", \'too\' &amp;"', '"a;b"', '"two\nlines 7"', "'=1+1"]) {
      assert.ok(csv.includes(`\n${field},,`), field);
    }
  });

  await t.test('in a table and in messages', () => {
    const table = outputOf(store.run(['top', file]));
    assert.equal(table.trimEnd().split('\n').length, 2 + names.length);
    assertNoControls(table);
    const failure = store.run(['top', file, '--callers-of', '\x1b[2J']);
    assertFails(failure, /no function '\\x1b\[2J'/);
    assertNoControls(failure.stderr);
  });

  await t.test('and exactly so in the other formats', () => {
    for (const format of ['pprof', 'speedscope', 'chrome']) {
      const rows = topRows(store, ['-'], { input: exported(store, format, [file]) });
      assert.deepEqual(
        rows.map(([name]) => name),
        names,
      );
    }
  });
});

test('chrome says that it has no slice for a sample without a stack', () => {
  const args = ['export', scratchFile('main 3\n 1\n'), '--format=chrome'];
  assert.match(store.run(args).stderr, /samples without a stack became gaps/);
  assert.doesNotMatch(store.run([...args, '--focus=main']).stderr, /gaps/);
});

test('an empty range or selection is reported in every format, with the reason', () => {
  const id = store.import(scratchFile(chromeTrace([slice('a', 0, 1), slice('b', 9, 1)])));
  const note = (format, ...args) => {
    const result = store.run(['export', id, '--format', format, ...args]);
    assert.equal(result.status, 0, result.stderr);
    return result.stderr;
  };
  for (const format of FORMATS) {
    assert.match(note(format, '--start=2000', '--end=3000'), /no data: .* in this time range/);
    assert.match(note(format, '--focus=c'), /no data: the selection is empty\n/);
    assert.doesNotMatch(note(format), /no data/);
  }
  for (const format of ['folded', 'pprof', 'speedscope'])
    assert.match(note(format, '--base', id), /the same as in the base/);
});
