// The parts of the trends view that need no browser.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { valueTicks } from '../../www/canvas/chart.js';
import { areBunched, timeAxis } from '../../www/trends/axes.js';
import { findSegments } from '../../www/trends/change-points.js';
import { followFunction } from '../../www/trends/same-function.js';
import { suspectsFirst } from '../../www/trends/suspects.js';
import { Random } from '../support/random.js';

const stepsIn = (values) =>
  findSegments(values)
    .map(({ start }) => start)
    .slice(1);

describe('change-point detection', () => {
  const TRIALS = 400;
  const random = new Random('change points');
  const uniform = () => (random.below(2 ** 30) + 0.5) / 2 ** 30;
  const draws = Array.from({ length: 8192 }, () => [uniform(), uniform()]);
  const NORMAL = draws.map(([u, v]) => Math.sqrt(-2 * Math.log(u)) * Math.cos(2 * Math.PI * v));
  const SKEWED = draws.map(([u]) => -Math.log(u));

  /** Asserts the share of noisy series in which exactly the planted steps are found. */
  function expectRate(t, least, plant, { length = 30, noise = 0.03, shape = NORMAL } = {}) {
    const trials = length > 100 ? TRIALS / 10 : TRIALS;
    let exact = 0;
    for (let trial = 0; trial < trials; trial++) {
      const { steps = [], outlier = -1, factor = 1.2 } = plant();
      const from = random.below(shape.length - length);
      const values = shape.slice(from, from + length).map((deviation, night) => {
        const level = 1e6 * factor ** steps.filter((step) => night >= step).length;
        return level * (night === outlier ? 3 : 1) * (1 + noise * deviation);
      });
      exact += String(stepsIn(values)) === String(steps);
    }
    t.diagnostic(`${exact} of ${trials}`);
    assert.ok(exact / trials >= least, `only ${exact} of ${trials}`);
  }

  it('finds a step of 20% at exactly its first night', (t) => {
    const anywhere = () => [3 + random.below(25)];
    expectRate(t, 0.97, () => ({ steps: anywhere() }));
    expectRate(t, 0.97, () => ({ steps: anywhere(), factor: 0.8 }));
    expectRate(t, 0.8, () => ({ steps: anywhere() }), { noise: 0.05 });
  });

  it('finds one among the last few nights', (t) => {
    expectRate(t, 0.97, () => ({ steps: [27] }));
    expectRate(t, 0.9, () => ({ steps: [28] }));
    expectRate(t, 0.85, () => ({ steps: [997] }), { length: 1000 });
  });

  it('finds several, and one beside an outlier', (t) => {
    expectRate(t, 0.95, () => ({ steps: [8, 15, 23] }));
    expectRate(t, 0.95, () => ({ steps: [18], outlier: random.pick([0, 10, 16, 18, 19, 29]) }));
  });

  it('does not take noise or a lone outlier for a step', (t) => {
    for (const length of [5, 10, 30]) expectRate(t, 0.98, () => ({}), { length });
    expectRate(t, 0.85, () => ({}), { length: 1000 });
    expectRate(t, 0.96, () => ({}), { shape: SKEWED });
    expectRate(t, 0.98, () => ({ outlier: random.below(30) }));
    expectRate(t, 0.98, () => ({ outlier: 29 }));
  });

  it('takes series that are short, exact, zero or negative', () => {
    assert.deepEqual(findSegments([]), []);
    assert.deepEqual(findSegments([1, 9]), [{ start: 0, end: 2, median: 5 }]);
    assert.deepEqual(findSegments([7, 7, 7, 9, 9]), [
      { start: 0, end: 3, median: 7 },
      { start: 3, end: 5, median: 9 },
    ]);
    assert.deepEqual(stepsIn([0, 0, 0, 0, 0, 0]), []);
    assert.deepEqual(stepsIn([0, 0, 0, 0, 0, 4, 4]), [5]);
    assert.deepEqual(stepsIn([-5, -5, -5, -5, 5, 5, 5]), [4]);
    assert.deepEqual(stepsIn([1000, 1000, 1000, 1000, 1001, 1001, 1001]), []);
  });
});

describe('following a function', () => {
  const row = (file, line, module = null) => ({ name: 'fit', file, line, module });
  const follow = (wanted, ...tables) =>
    followFunction(wanted, tables).map((found, index) =>
      typeof found === 'string' ? found : tables[index].indexOf(found),
    );

  it('keeps apart those of one name', () => {
    const [a, b] = [row('a/util.py', 3), row('b/util.py', 3)];
    assert.deepEqual(follow(a, [a, b], [b, a], [b], []), [
      0,
      1,
      'This name was only recorded elsewhere: b/util.py:3',
      'This function was not recorded',
    ]);
    const [early, late] = [row('m.py', 3), row('m.py', 30)];
    assert.deepEqual(follow(late, [early, late], [early]), [
      1,
      'This name was only recorded elsewhere: m.py:3',
    ]);
    const [libc, own] = [row(null, null, '/lib/libc.so'), row(null, null, '/bin/app')];
    assert.deepEqual(follow(own, [libc, own], [libc]), [
      1,
      'This name was only recorded elsewhere: /lib/libc.so',
    ]);
    assert.deepEqual(follow(row('m.py', null), [early, late]), [
      '2 functions have this name and file',
    ]);
  });

  it('follows a moved line or build directory, but not into a copy beside it', () => {
    const wanted = row('/ci/2/app/m.py', 9);
    const copy = row('/vendor/app/m.py', 9);
    const tables = [[copy, row('/ci/1/app/m.py', 7)], [wanted, copy], [copy]];
    assert.deepEqual(follow(wanted, ...tables), [
      1,
      0,
      'This name was only recorded elsewhere: /vendor/app/m.py:9',
    ]);
    assert.deepEqual(follow({ name: 'fit' }, [row('/ci/1/app/m.py', 7)], [wanted]), [0, 0]);
  });
});

describe('the order of a comparison', () => {
  const changes = { wait: [800, 930], cause: [470, 564], tiny: [1, 4], same: [5, 5], less: [9, 2] };
  const rows = Object.entries(changes).map(([name, [before, after]]) => ({ name, before, after }));
  const order = (rows, direction) => suspectsFirst(rows, direction).map(({ name }) => name);

  it('puts a cause before what waits for it, and both before what is small', () => {
    assert.deepEqual(order(rows, 1), ['cause', 'wait', 'tiny', 'less']);
    assert.equal(order([...rows, { name: 'new', before: 0, after: 60 }], 1)[0], 'new');
    const undone = rows.map(({ name, before, after }) => ({ name, before: after, after: before }));
    assert.deepEqual(order(undone, -1), ['cause', 'wait', 'tiny', 'less']);
  });

  it('goes by size if the change is spread thin, as in a profile of few samples', () => {
    const strays = Array.from({ length: 30 }, () => ({ name: 'stray', before: 0, after: 1 }));
    assert.equal(order([...strays, { name: 'hot', before: 5, after: 8 }], 1)[0], 'hot');
  });
});

describe('the axes of a trend', () => {
  it('enclose any values in round ticks', () => {
    assert.deepEqual(valueTicks([2010, 2390], 'ns', 5), [1900, 2000, 2100, 2200, 2300, 2400, 2500]);
    assert.deepEqual(valueTicks([1100, 4000], 'bytes', 4), [0, 1024, 2048, 3072, 4096, 5120]);
    assert.deepEqual(valueTicks([0], null, 5), [0, 1]);
    assert.deepEqual(valueTicks([-3, -3], null, 5), [-4, -3, -2]);
  });

  it('keep points of equal time apart', () => {
    assert.deepEqual(timeAxis([0, 0, 5e3, 1e4, 1e4], 1000).xs, [0, 10, 500, 990, 1000]);
    assert.deepEqual(timeAxis([7, 7], 1000).xs, [250, 750]);
    assert.deepEqual(
      [
        [1, 1, 1],
        [0, 1, 2, 3, 1e6],
        [0, 1, 2],
      ].map(areBunched),
      [true, true, false],
    );
  });
});
