// What `top` shows on a terminal, and rows as Markdown.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';

import { outputOf, Store } from '../support/store.js';
import { TRACED } from '../support/traced.js';
import { chromeTrace, fixture, scratchFile, slice, SMALL } from '../support/traces.js';

const store = new Store();
const small = scratchFile(SMALL);
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** The lines that a command shows on a pseudo-terminal with that many columns. */
function onTerminal(columns, args, env = {}) {
  const command = [TRACED, '--store', store.path, ...args].map(quoted).join(' ');
  const result = spawnSync('script', ['-qec', `stty cols ${columns}; ${command}`, '/dev/null'], {
    encoding: 'utf8',
    env: { ...process.env, LC_ALL: 'C', SHELL: '/bin/sh', ...env },
  });
  // Each redrawing of the progress line starts by clearing it.
  const lines = outputOf(result).trimEnd().split('\r\n');
  return lines.map((line) => line.split('\r\x1b[K').at(-1));
}

/** A trace with one slice for each name, each shorter than the one before. */
function traceOf(names) {
  return scratchFile(chromeTrace(names.map((name, i) => slice(name, 5000 * i, 2000 - i))));
}

test('top has units and percentages, and no empty column', () => {
  assert.deepEqual(onTerminal(80, ['top', small, '--limit=2']), [
    'name     self  self%    total  total%  count',
    '----  -------  -----  -------  ------  -----',
    'save  40.0 µs  40.0%  40.0 µs   40.0%      1',
    'step  30.0 µs  30.0%   100 µs  100.0%      1',
    '',
    'duration: 100 µs in all; 2 of 3 rows shown',
  ]);
  const base = scratchFile(chromeTrace([slice('step', 0, 80), slice('load', 0, 40)]));
  assert.deepEqual(onTerminal(80, ['top', small, '--base', base]), [
    'name      self     total  change     base      new  count',
    '----  --------  --------  ------  -------  -------  -----',
    'save  +40.0 µs  +40.0 µs     new        0  40.0 µs     +1',
    'step  -10.0 µs  +20.0 µs  +25.0%  80.0 µs   100 µs      0',
    'load  -10.0 µs  -10.0 µs  -25.0%  40.0 µs  30.0 µs      0',
    '',
    'duration: 100 µs in all, against 80.0 µs in the base',
  ]);
  assert.deepEqual(onTerminal(80, ['top', small, '--limit=1', '--format=csv']), [
    'name,file,self,total,count',
    'save,,40000,40000,1',
  ]);
});

test('long names are shortened to fit, and stay distinct', () => {
  const kernel = (functor, type) =>
    `void at::native::elementwise_kernel<128, ${'at::detail::Array<char*, 3>, '.repeat(30)}` +
    `at::native::${functor}<${type}> >(int, ${type}*)`;
  const names = ['Add', 'Mul'].flatMap((name) => ['float', 'half'].map((of) => kernel(name, of)));
  const trace = traceOf(names);
  for (const columns of [50, 80, 200]) {
    const lines = onTerminal(columns, ['top', trace]);
    const width = Math.max(...lines.map(({ length }) => length));
    assert.ok(width <= columns && width > columns / 2, `${width} of ${columns}`);
    assert.deepEqual(
      lines.slice(2, 6).map((line) => line.match(/^elementw.*(Add|Mul).*(float|half)/).slice(1)),
      ['Add', 'Mul'].flatMap((name) => ['float', 'half'].map((type) => [name, type])),
    );
  }
  assert.deepEqual(
    onTerminal(0, ['top', trace], { COLUMNS: '61' }),
    onTerminal(61, ['top', trace]),
  );
  assert.ok(onTerminal(80, ['top', trace, '--wide'])[2].startsWith(names[0]));
});

test('callers, comparisons and the gate fit too', () => {
  const [before, after] = ['go-cpu.pb.gz', 'go-cpu-later.pb.gz'].map(fixture);
  for (const args of [
    ['--callers-of', 'main.mix'],
    ['--base', before, '--hide', 'runtime'],
    ['--base', before, '--fail-above', '900', '--min-share', '30'],
  ]) {
    const lines = onTerminal(60, ['top', after, ...args]);
    assert.match(lines.join('\n'), /^main\.\S+ .* ms .*%/m);
    for (const line of lines) assert.ok(line.length <= 60, line);
  }
});

test('so do the rows of several traces', () => {
  for (const day of [1, 2]) {
    const trace = scratchFile(chromeTrace([slice('step', 0, 1500 * day)]), `night-${day}`);
    outputOf(store.run(['import', trace, '--tag=nightly', `--recorded=2025-03-0${day}`]));
  }
  assert.deepEqual(onTerminal(80, ['top', '--each', '--tag=nightly']), [
    'trace_name              recorded  name     self   self%    total  total%  count',
    '----------  --------------------  ----  -------  ------  -------  ------  -----',
    'night-1     2025-03-01T00:00:00Z  step  1.50 ms  100.0%  1.50 ms  100.0%      1',
    'night-2     2025-03-02T00:00:00Z  step  3.00 ms  100.0%  3.00 ms  100.0%      1',
    '',
    'duration, in 2 traces',
  ]);
  assert.equal(
    onTerminal(80, ['top', '--together', '--tag=nightly'])[2],
    'step  4.50 ms  100.0%  4.50 ms  100.0%      2',
  );
});

test('wide, combining and control characters keep the columns aligned', () => {
  const trace = traceOf(['漢字'.repeat(20), 'cafe\u0301', 'red\x1b[31m']);
  assert.deepEqual(onTerminal(40, ['top', trace]).slice(1, 5), [
    '---------------------  -------  -------',
    '漢字漢字漢字漢字…漢字  2.00 ms  2.00 ms',
    'cafe\u0301                   2.00 ms  2.00 ms',
    'red\\x1b[31m            2.00 ms  2.00 ms',
  ]);
});

test('text stays text in Markdown', () => {
  const names = ['a|b', '`x``', '<img src=x> @team #1', '[a](http://b)\n# c', ' '];
  const sql = 'SELECT name, dur AS "*ns*", NULL AS no_value FROM slices';
  const markdown = (...args) => outputOf(store.run([...args, '--format=markdown'])).split('\n');
  assert.deepEqual(markdown('query', traceOf(names), sql), [
    '| name | `*ns*` | no_value |',
    '|---|---:|---|',
    '| `a\\|b` | 2000000 |  |',
    '| ``` `x`` ``` | 1999000 |  |',
    '| `<img src=x> @team #1` | 1998000 |  |',
    '| `[a](http://b)\\n# c` | 1997000 |  |',
    '| ` ` | 1996000 |  |',
    '',
  ]);
  assert.deepEqual(markdown('query', small, 'SELECT 1 AS n WHERE 0'), ['| n |', '|---|', '']);
  assert.equal(
    markdown('top', traceOf(names))[2],
    '| `a\\|b` | 2.00 ms | 20.0% | 2.00 ms | 20.0% | 1 |',
  );
  for (const command of ['list', 'check']) assert.match(markdown(command)[0], /^\| id \| /);
});
