// Traces for the tests of ClickHouse, and the comparison of its figures with the embedded store's.
import assert from 'node:assert/strict';

import { CLUSTER } from './clickhouse.js';
import { speedscope } from './profiles.js';
import { outputOf, Store } from './store.js';
import { chromeTrace, slice } from './traces.js';

/** The last ones would break out of a string, a row or a column that is not kept as data. */
const NAMES = ['main', 'load', 'parse', 'gc', "x'); DROP TABLE stacks; --", 'a\tb\n\\N\0é'];

/** Recursive slices on two threads, one that overlaps without nesting, and allocations. */
export function randomSlices(random) {
  const events = [slice('early', 0, 5), slice('astride', 3, 4)];
  function addSlices(tid, start, end, depth) {
    for (let ts = start + random.below(9); depth < 4 && ts + 4 < end; ) {
      const dur = 2 + random.below(end - ts - 2);
      events.push(slice(random.pick(NAMES), ts, dur, { tid, cat: random.pick(['a', 'b']) }));
      addSlices(tid, ts, ts + dur - 1, depth + 1);
      ts += dur + 1 + random.below(9);
    }
  }
  for (const tid of [1, 2]) addSlices(tid, 10, 300, 0);
  for (let Addr = 1; Addr <= 6; Addr++) {
    const [ts, size] = [10 + random.below(200), 1 + random.below(100)];
    const args = (Bytes) => ({ 'Device Type': 0, 'Device Id': 0, Addr, Bytes });
    const memory = { ph: 'i', name: '[memory]', pid: 1, tid: 1 };
    events.push({ ...memory, ts, args: args(size) });
    if (Addr % 3) events.push({ ...memory, ts: ts + 1 + random.below(80), args: args(-size) });
  }
  return chromeTrace(events);
}

/** Samples whose weights have fractions, and whose sums do not fit 64 bits. */
export function randomWeights(random) {
  const stack = () => `main;${random.pick(NAMES.slice(0, 4))};${random.pick(NAMES.slice(0, 4))}`;
  const stacks = Array.from({ length: 8 }, () => [stack(), (1 + random.below(999)) / 64]);
  return speedscope({ ...Object.fromEntries(stacks), huge: 2 ** 62 }, { file: 'app.py' });
}

/** Makes the tables of a new database on each shard, and returns its URL on each. */
export function setUpCluster(shards, database) {
  const urls = shards.map(({ url }) => `${url}?database=${database}`);
  for (const url of urls) {
    outputOf(new Store().run(['publish', '--clickhouse', url, '--clickhouse-cluster', CLUSTER]));
  }
  return urls;
}

/** Checks that a command says and does the same on ClickHouse, and returns its result. */
export function assertSame(store, url, args, adjust = (text) => text) {
  const pick = ({ status, stdout, stderr }) => ({ status, stdout: adjust(stdout), stderr });
  const embedded = pick(store.run(args));
  assert.deepEqual(pick(new Store().run([...args, '--clickhouse', url])), embedded, args.join(' '));
  return embedded;
}

/** The rows of `query --clickhouse`. */
export function remoteRows(url, sql) {
  const result = new Store().run(['query', '--clickhouse', url, '--format=json', sql]);
  return JSON.parse(outputOf(result)).rows;
}
