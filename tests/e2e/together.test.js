// --together: the chosen traces added up, with the figures of their merge.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { Api, assertError } from '../support/api.js';
import { exported, FORMATS, speedscope, topRows } from '../support/profiles.js';
import { Random } from '../support/random.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { chromeTrace, fixture, scratchFile, slice } from '../support/traces.js';

const NAMES = ['main', 'load', 'parse', 'save', 'gc'];

/** Nested slices on two threads, a counter before them all, and allocations. */
function randomRun(random) {
  const events = [{ ph: 'C', name: 'queue', ts: random.below(5), pid: 1, args: { length: 1 } }];
  function addSlices(tid, start, end, depth) {
    for (let ts = start + random.below(9); depth < 4 && ts + 4 < end; ) {
      const dur = 2 + random.below(end - ts - 2);
      events.push(slice(random.pick(NAMES), ts, dur, { tid, cat: random.pick(['a', 'b']) }));
      addSlices(tid, ts, ts + dur - 1, depth + 1);
      ts += dur + 1 + random.below(9);
    }
  }
  for (const tid of [1, 2]) addSlices(tid, 10, 300, 0);
  for (let i = 0; i < 8; i++) {
    const device = { 'Device Type': i % 2, 'Device Id': 0, Addr: 1 + i };
    const Bytes = 1 + random.below(100);
    const memory = (ts, args) => ({ ph: 'i', name: '[memory]', ts, pid: 1, tid: 1, args });
    const ts = 10 + random.below(200);
    events.push(memory(ts, { ...device, Bytes }));
    if (i % 3) events.push(memory(ts + 1 + random.below(80), { ...device, Bytes: -Bytes }));
  }
  return chromeTrace(events);
}

function importAll(store, paths, tag) {
  return outputOf(store.run(['import', '--tag', tag, '--recorded', '2025-01-01', ...paths]))
    .trim()
    .split('\n');
}

test('the sum has the figures of the merge', async (t) => {
  const random = new Random('together');
  const store = new Store();
  const paths = [1, 2, 3, 4].map((i) => scratchFile(randomRun(random), `run-${i}.json`));
  const ids = importAll(store, paths, 'runs');
  const base = scratchFile(randomRun(random));
  const merge = outputOf(store.run(['merge', ...ids])).trim();
  const together = ['--together', '--tag', 'runs'];

  await t.test('with any options of top', () => {
    const costs = [
      [],
      ['--start', '40000', '--end', '200000'],
      ['--start', '50000', '--base', base],
      ['--base', base, '--normalize'],
      ['--at', 'peak'],
      ['--metric', 'alloc_bytes'],
      ['--metric', 'live_bytes', '--heap', 'cpu'],
      ['--source', 'run-[23]', '--thread', '2'],
    ];
    const views = [
      ['--hide', 'load'],
      ['--focus', 'main', '--collapse-recursion'],
      ['--callers-of', 'parse'],
      ['--by', 'name', '--wide'],
      ['--category', 'a'],
    ];
    for (const options of costs) {
      const args = [...options, ...random.pick(views), '--limit=0'];
      const rows = topRows(store, [...together, ...args]);
      assert.deepEqual(rows, topRows(store, [merge, ...args]), args.join(' '));
      assert.ok(topRows(store, [...together, ...options]).length, options.join(' '));
    }
  });

  await t.test('in every format, and stores nothing', () => {
    const files = store.files();
    const folded = (args) =>
      String(exported(store, 'folded', args))
        .split('\n')
        .sort();
    const untitled = (bytes) => String(bytes).replace(/bold">[^<]*/, '');
    for (const format of FORMATS) {
      const [ours, theirs] = [together, [merge]].map((args) => exported(store, format, args));
      if (format === 'speedscope') {
        assert.equal(JSON.parse(ours).profiles.length, 1);
        assert.deepEqual(folded([scratchFile(ours)]), folded([merge]));
      } else if (format === 'pprof') {
        assert.deepEqual(gunzipSync(ours), gunzipSync(theirs));
      } else {
        assert.equal(untitled(ours), untitled(theirs), format);
      }
    }
    assert.equal(store.files().length, files.length + 2); // the cache of the speedscope file
  });

  await t.test('over HTTP, where its flame graph zooms and searches', async (t) => {
    const api = await Api.start(t, [], store);
    const { boxes } = await api.read('flamegraph?tag=runs');
    for (const route of [
      'top?hide=gc',
      'flamegraph?',
      `flamegraph?zoom=${boxes[2].id}&search=load`,
      'flamegraph?invert=1',
    ]) {
      const { traces, ...sum } = await api.read(`${route}&tag=runs&together=1`);
      assert.deepEqual(sum, await api.read(`traces/${merge}/${route}`));
      assert.deepEqual(
        traces.map(({ id, error }) => [id, error]),
        ids.map((id) => [id, null]),
      );
    }
    const fewer = await api.read('flamegraph?tag=runs&last=1');
    assert.equal(fewer.total, (await api.read(`traces/${ids[3]}/flamegraph`)).total);
    const file = await api.get('export?tag=runs&format=folded');
    assert.equal(file.text, String(exported(store, 'folded', [merge])));
    const gate = await api.get(`top?tag=runs&together=1&base=${ids[0]}&fail_above=5`);
    assert.equal(gate.status, 412);
    const earlier = await api.read('top?tag=runs&last=2&together=1&base=tag:runs');
    assert.equal(earlier.base_total, (await api.read(`traces/${ids[1]}/top`)).total);
    assertError(await api.get('flamegraph?tag=none'), 404, 'not_found');
  });
});

test('samples keep their labels, and call graphs their totals', () => {
  const store = new Store();
  const profiles = ['go-cpu.pb.gz', 'go-cpu-later.pb.gz'].map(fixture);
  const pprof = (args) => gunzipSync(exported(store, 'pprof', args));
  assert.deepEqual(pprof(['--together', ...profiles]), pprof(profiles));
  const graph = readFileSync(fixture('stackprof-graph.dump.gz'));
  const graphs = ['a', 'b'].map((name) => scratchFile(graph, name));
  assert.deepEqual(topRows(store, ['--together', ...graphs]), topRows(store, graphs));
});

test('a trace that cannot be added is named and left out', async (t) => {
  const store = new Store();
  const paths = [
    scratchFile(speedscope({ main: 1 }, { unit: 'milliseconds' }), 'first'),
    scratchFile(speedscope({ main: 100 }, { unit: 'bytes' }), 'other'),
    scratchFile(speedscope({ main: 4 }, { unit: 'milliseconds' }), 'damaged'),
    scratchFile(speedscope({ main: 2 }, { unit: 'milliseconds' }), 'last'),
  ];
  const ids = importAll(store, paths, 'runs');
  // The file still opens, and fails only when it is added.
  const damage = 'UPDATE _pages SET numbers = zeroblob(3)';
  execFileSync('sqlite3', [store.fileOf(ids[2]), damage]);

  const result = store.run(['top', '--together', '--format=csv']);
  assertFails(result, /other \(\w+\): the trace has no metric.*\n.*damaged \(.*\n.*2 of 4 traces/);
  assert.equal(result.stdout, 'name,file,self,total,count\nmain,,3000000,3000000,\n');
  assertFails(store.run(['top', '--together', '--metric=none']), /4 of 4 traces failed/);

  const api = await Api.start(t, [], store);
  for (let round = 0; round < 2; round++) {
    const { total, traces } = await api.read('flamegraph');
    assert.equal(total, 3e6);
    assert.deepEqual(
      traces.map(({ error }) => error?.code),
      [undefined, 'bad_request', 'damaged_store', undefined],
    );
  }
  const csv = await api.get('top?together=1&format=csv');
  assert.match(csv.text, /^name,.*\nmain,,3000000,.*\n"?error: other .*\n"?error: damaged .*\n$/);
  assert.equal(csv.complete, false);
  assert.match(assertError(await api.get('export?format=folded'), 422, 'bad_input'), /other/);
  assertError(await api.get(`top?together=1&base=${ids[0]}&fail_above=500`), 422, 'bad_input');
});
