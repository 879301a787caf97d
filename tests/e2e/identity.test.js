// Naming one function or thread among several of its name.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { namesakeFunctions, namesakeThreads } from '../support/namesakes.js';
import { run, scratchDirectory } from '../support/traced.js';
import { scratchFile } from '../support/traces.js';

const store = scratchDirectory();
const functions = scratchFile(namesakeFunctions());
const F = '?name=f&file=/new/src/a%26b.js';

function traced(...args) {
  return run([...args, '--store', store]);
}

function folded(...args) {
  const { stdout, stderr, status } = traced('export', ...args, '--format', 'folded');
  assert.equal(status, 0, stderr);
  return stdout.trim().split('\n').sort().join(', ');
}

function top(...args) {
  const { stdout, stderr, status } = traced('top', ...args, '--format', 'json');
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout).rows;
}

test('a field that is left out matches anything, and an empty one what lacks it', () => {
  for (const [identity, expected] of [
    [F, 'one;f;x 32, three;f 8, two;f;y 16'],
    [`${F}&line=6`, 'one;f;x 32, two;f;y 16'],
    [`${F}&line=6&column=40&module=`, 'two;f;y 16'],
    ['?name=f&file=', 'five;f 2'],
    ['?file=/new/lib/c.js', 'four;f 4'],
    ['?name=F', ''],
  ]) {
    assert.equal(folded(functions, '--metric', 'samples', '--focus', identity), expected, identity);
  }
});

test('each filter, the search, callers and callees take an identity', () => {
  const one = `${F}&line=6&column=40`;
  const options = [functions, '--metric', 'samples'];
  for (const [filter, expected] of [
    ['--ignore', 'one;f;x 32'],
    ['--hide', 'one;f;x 32, two;y 16'],
    ['--show', 'f 16'],
    ['--show-from', 'f;y 16'],
    ['--prune-from', 'one;f;x 32, two;f 16'],
  ]) {
    assert.equal(folded(...options, '--focus', '^(one|two)$', filter, one), expected, filter);
  }
  const totals = (...args) => top(...options, ...args).map(([name, , , total]) => [name, total]);
  assert.deepEqual(totals('--search', one), [['f', 16]]);
  assert.deepEqual(totals('--callers-of', one), [['two', 16]]);
  assert.deepEqual(totals('--callees-of', one), [['y', 16]]);
});

test('in a comparison, the identity that either build gives a function selects it in both', () => {
  const base = scratchFile(namesakeFunctions({ shift: 3, root: '/old', scale: 3 }));
  for (const [identity, change] of [
    [`${F}&line=20&column=1`, 'three;f -16'],
    ['?name=f&file=/old/src/a%26b.js&line=9&column=1', 'one;f;x -64'],
  ]) {
    const options = ['--base', base, '--metric', 'samples', '--focus', identity];
    assert.equal(folded(functions, ...options), change);
  }
});

test('an identity tells threads of one name or tid apart', () => {
  const threads = scratchFile(namesakeThreads());
  for (const [thread, expected] of [
    ['^worker$', 'job0 1000, job1 2000, job2 4000, job3 8000'],
    ['?name=worker', 'job0 1000, job1 2000, job2 4000'],
    ['?tid=7', 'job0 1000, job2 4000'],
    ['?tid=7&pid=2', 'job2 4000'],
    ['?id=2', 'job1 2000'],
  ]) {
    assert.equal(folded(threads, '--thread', thread), expected, thread);
  }
  const { stderr } = traced('top', threads, '--thread', '?tid=9&pid=1');
  assert.match(stderr, /thread '\?tid=9&pid=1' matches nothing in the trace/);
});

test('a bad identity is refused', () => {
  for (const [option, value, message] of [
    ['--hide', '?', /hide: after '\?' come FIELD=VALUE/],
    ['--hide', '?name=a&b', /FIELD is name, file, module, line or column; not 'b'/],
    ['--hide', '?name=a&name=b', /name is given twice/],
    ['--callers-of', '?name=f&line=x', /must be a number, not 'x'/],
    ['--thread', '?file=a', /FIELD is name, tid, pid or id/],
  ]) {
    const { status, stderr } = traced('top', functions, option, value);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
