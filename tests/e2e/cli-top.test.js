import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { FOLDED, topRows } from '../support/profiles.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { fixture, scratchFile, SMALL } from '../support/traces.js';

const store = new Store();
const profile = scratchFile(FOLDED);

test('top writes a table, and its summary to standard error', () => {
  const result = store.run(['top', scratchFile(SMALL), '--limit', '2']);
  assert.equal(
    outputOf(result),
    'name  file  self   total   count\n' +
      '----  ----  -----  ------  -----\n' +
      'save  NULL  40000   40000      1\n' +
      'step  NULL  30000  100000      1\n',
  );
  assert.equal(result.stderr, 'traced: duration (ns): 100000 in all; 2 of 3 rows shown\n');
  assert.deepEqual(store.list(), []);
});

test('slices are clipped to a time range', () => {
  assert.deepEqual(topRows(store, [scratchFile(SMALL), '--start', '45000', '--end=62000']), [
    ['step', null, 10000, 17000, 1],
    ['load', null, 5000, 5000, 1],
    ['save', null, 2000, 2000, 1],
  ]);
});

test('a filter reports the share that it removed', () => {
  const result = store.run(['top', '-', '--format=csv', '--focus', 'lib', '--hide', 'lib'], {
    input: FOLDED,
  });
  assert.equal(outputOf(result), 'name,file,self,total,count\nload,,5,5,\nmain,,4,9,\n');
  assert.match(result.stderr, /filters removed 1 of 10 \(10\.0%\)/);
});

test('--base gives the change, the base and the new value', () => {
  const base = ['--base', scratchFile('main;gone 12\nmain;lib;load 8\n'), '--limit=2'];
  assert.deepEqual(topRows(store, [profile, ...base]), [
    ['gone', null, -12, -12, null, 12, 0, 12, 0],
    ['lib', null, 4, 1, null, 0, 4, 8, 9],
  ]);
  assert.deepEqual(topRows(store, [profile, ...base, '--normalize'])[1], [
    'lib',
    null,
    8,
    10,
    null,
    0,
    8,
    8,
    18,
  ]);
});

test('wrong selections exit with 2 and say what is wrong', () => {
  for (const [args, message] of [
    [['--hide', 'a('], /hide: 'a\(' is not a valid regular expression: missing closing/],
    [['--hide='], /--hide needs a value/],
    [['--by', 'colour'], /by must be function, name, file, line or module/],
    [['--limit', '-1'], /limit must be/],
    [['--start', '1s'], /whole number of nanoseconds/],
    [['--start', '1'], /no timestamps/],
    [['--metric', 'time'], /no metric 'time'; it has samples/],
    [['--base', scratchFile(SMALL)], /the base has no metric 'samples'/],
    [['--preset', 'cobol'], /no preset 'cobol'; there are .*rails/],
    [['--preset', '../presets/rails'], /no preset/],
    [['--zoom', '1.1'], /top has no option --zoom/],
  ]) {
    const result = store.run(['top', profile, ...args]);
    assertFails(result, message, 2);
    assert.equal(result.stdout, '');
  }
});

test('a runaway pattern fails, whichever option has it', () => {
  const file = scratchFile(`${'a'.repeat(60)}! 1\n`);
  for (const option of ['--hide', '--focus', '--prune-from', '--search']) {
    assertFails(store.run(['top', file, option, '^(a|aa)+$']), /takes too long to match/, 2);
  }
});

test('a recording without stacks says how to record them', () => {
  const graph = fixture('stackprof-graph.dump.gz');
  assert.equal(topRows(store, [graph, '--limit=1']).length, 1);
  assertFails(store.run(['top', graph, '--preset=rails']), /raw: true.*TEST_STACK_PROF=raw/);
});

test('presets of your own add to the built-in ones, and replace them', () => {
  const config = scratchDirectory();
  const directory = join(config, 'traced/presets');
  mkdirSync(directory, { recursive: true });
  scratchFile(
    '\ufeff# Ours.\r\n\r\n hide = ^lib$ \r\ncollapse-recursion\r\n',
    'ours.conf',
    directory,
  );
  scratchFile('ignore = load\n', 'rails.conf', directory);
  const options = { env: { ...process.env, XDG_CONFIG_HOME: config } };
  const folded = (...args) => store.run(['export', profile, '--format=folded', ...args], options);
  assert.equal(outputOf(folded('--preset=ours')), 'main 5\nmain;load 5\n');
  assert.equal(outputOf(folded('--preset=ours', '--preset=rails')), 'main 5\n');

  for (const [text, message] of [
    ['# Typo.\nhied = x\n', /preset bad, line 2: unknown option 'hied'/],
    ['hide = (\n', /preset bad, line 1: hide: .* not a valid regular expression/],
    ['hide =\n', /preset bad, line 1: hide needs a value/],
    ['preset = bad\n', /preset bad, line 1: unknown option 'preset'/],
  ]) {
    scratchFile(text, 'bad.conf', directory);
    assertFails(folded('--preset=bad'), message, 2);
  }
});
