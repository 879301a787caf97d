import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { run } from '../support/traced.js';
import { chromeTrace, slice, ticks } from '../support/traces.js';

const sum = (items) => items.reduce((total, item) => total + item.count, 0);
const counter = (ts, value) => ({ ph: 'C', name: 'heap', pid: 1, ts, args: { value } });
const named = (kind, tid, name) => ({ ph: 'M', name: `${kind}_name`, pid: 1, tid, args: { name } });

test('a small trace', async (t) => {
  const api = await Api.start(t);
  await api.upload(
    chromeTrace([
      { ph: 'B', name: 'open', ts: 50, pid: 1, tid: 2 },
      slice('step', 10, 80),
      slice('load', 20, 10),
      slice('mark', 40, 0),
      slice('outlasts', 80, 20),
      ...[counter(10, 5), counter(20, 9), counter(30, 1), counter(90, 2.5)],
      ...[named('process', 1, 'app'), named('thread', 1, 'main'), named('thread', 2, 'io')],
    ]),
  );
  const { tracks } = await api.read('traces/latest/tracks');
  const [main, overflow, io, heap] = tracks;
  const slices = async (query) => (await api.read(`traces/latest/slices?${query}`)).slices;
  const names = async (query) => (await slices(query)).map(({ name }) => name).sort();

  await t.test('has its tracks in display order', () => {
    assert.deepEqual(
      tracks.map((track) => [track.kind, track.tid, track.overflow_of, track.pid]),
      [
        ['thread', '1', null, '1'],
        ['thread', '1', main.id, '1'],
        ['thread', '2', null, '1'],
        ['counter', null, null, '1'],
      ],
    );
    assert.deepEqual([main.name, io.name, main.process_name], ['main', 'io', 'app']);
  });

  await t.test('gives wide slices one by one, under their ids in SQL', async () => {
    const [[id]] = await api.rows("SELECT id FROM slices WHERE name = 'open'");
    const open = { id, track_id: io.id, ts: '50000', dur: '50000', depth: 0, count: 1 };
    assert.deepEqual(await api.read(`traces/latest/slices?width=1000&track=${io.id}`), {
      start: '10000',
      end: '100001',
      truncated: false,
      slices: [{ ...open, name: 'open', unfinished: true }],
    });
  });

  await t.test('is selected by track', async () => {
    const track = [io.id, overflow.id, io.id, heap.id];
    assert.deepEqual(await names(`track=${track}`), ['open', 'outlasts']);
    assertError(await api.get('traces/latest/slices?track=99'), 404, 'not_found');
  });

  await t.test('has half-open windows, with and without a width', async () => {
    for (const width of ['', '1000']) {
      for (const [start, end, expected] of [
        [29_999, 40_001, ['load', 'mark', 'step']],
        [30_000, 40_000, ['step']],
        [40_000, 40_001, ['mark', 'step']],
        [40_000, 40_000, []],
      ]) {
        assert.deepEqual(await names(`start=${start}&end=${end}&width=${width}`), expected);
      }
      assert.equal(
        sum(await slices(`start=${-(2n ** 63n)}&end=${2n ** 63n - 1n}&width=${width}`)),
        5,
      );
    }
  });

  await t.test('joins narrow neighbours under the name of the longest', async () => {
    const [run] = (await slices('width=1')).filter(({ depth }) => depth === 1);
    assert.deepEqual([run.name, run.ts, run.dur, run.count], ['load', '20000', '20000', 2]);
  });

  await t.test('has counters that start with the last value before the window', async () => {
    const point = (ts, value) => ({
      track_id: heap.id,
      ts,
      count: 1,
      min: value,
      max: value,
      value,
    });
    const { counters } = await api.read('traces/latest/counters?start=25000&end=90000');
    assert.deepEqual(counters, [point('20000', 9), point('30000', 1)]);
    assert.deepEqual((await api.read(`traces/latest/counters?width=1&track=${heap.id}`)).counters, [
      { track_id: heap.id, ts: '10000', count: 4, min: 1, max: 9, value: 2.5 },
    ]);
  });
});

test('a trace of many blocks', async (t) => {
  const api = await Api.start(t);
  const values = Array.from({ length: 20_000 }, (_, i) => counter(i, i === 12_345 ? -7 : i));
  await api.upload(chromeTrace([slice('all', 0, 60_000), ...ticks(30_000), ...values]));

  await t.test('gives replies whose size follows the width, and whose counts add up', async () => {
    for (const width of [1, 5, 100, 2000]) {
      const { slices } = await api.read(`traces/latest/slices?width=${width}`);
      assert.equal(sum(slices), 30_001);
      assert.ok(slices.length >= width / 16 && slices.length <= width + 2, `${slices.length}`);
      const starts = slices.filter(({ depth }) => depth === 1).map(({ ts }) => Number(ts));
      assert.ok(starts.every((ts, i) => i === 0 || ts > starts[i - 1]));
    }
    const window = 'start=10000000&end=50000000&width=3';
    assert.equal(sum((await api.read(`traces/latest/slices?${window}`)).slices), 20_001);
  });

  await t.test('keeps the extremes of counters at any width', async () => {
    for (const width of [1, 5, 1000]) {
      const { counters } = await api.read(`traces/latest/counters?width=${width}`);
      assert.ok(counters.length <= width + 1);
      assert.equal(sum(counters), 20_000);
      assert.equal(Math.min(...counters.map(({ min }) => min)), -7);
      assert.equal(counters.at(-1).value, 19_999);
    }
  });

  await t.test('pages every slice by id without a width', async () => {
    assert.equal((await api.read('traces/latest/slices')).slices.length, 1000);
    const pages = await api.pages('traces/latest/slices?limit=10000', 'slices');
    assert.equal(pages.length, 4);
    assert.deepEqual(
      pages.flat().map(({ id, ts }) => [id, Number(ts)]),
      await api.rows('SELECT id, ts FROM slices ORDER BY id'),
    );
  });
});

test('a reply stops at 100,000 entries and says so', async (t) => {
  const api = await Api.start(t);
  const thread = (tid) => ticks(5001).map((tick) => ({ ...tick, tid }));
  await api.upload(chromeTrace(Array.from({ length: 20 }, (_, tid) => thread(tid)).flat()));
  const { truncated, slices } = await api.read('traces/latest/slices?width=16384');
  assert.deepEqual([truncated, slices.length], [true, 100_000]);
});

test('times and ids beyond 2^53 are exact strings', async (t) => {
  const api = await Api.start(t);
  const event = '"ph":"X","name":"a","pid":1,"tid":9007199254740993,"dur":0.002';
  const { start, end } = await api.upload(`[{${event},"ts":1700000000123456.789}]`);
  assert.deepEqual([start, end], ['1700000000123456789', '1700000000123456791']);
  assert.equal((await api.read('traces/latest/tracks')).tracks[0].tid, '9007199254740993');
  const { slices } = await api.read('traces/latest/slices?start=1700000000123456790');
  assert.deepEqual([slices[0].ts, slices[0].dur], [start, '2']);
});

test('a search steps through matches on all tracks, and wraps around', async (t) => {
  const api = await Api.start(t);
  const other = (name, ts) => ({ ...slice(name, ts, 1), tid: 2 });
  const filler = Array.from({ length: 9000 }, (_, i) => slice('tick', 100 + i, 1));
  await api.upload(
    chromeTrace([
      slice('Load a', 10, 5),
      other('load b', 10),
      other('reload', 5000),
      ...filler,
      slice('LOAD z', 20000, 1),
    ]),
  );
  const search = (query) => api.read(`traces/latest/search?${query}`);
  async function walk(direction) {
    const names = [];
    for (let { slice } = await search('name=load'); names.length < 5; ) {
      names.push(slice.name);
      ({ slice } = await search(`name=load&${direction}=${slice.id}`));
    }
    return names;
  }
  assert.equal((await search('name=load')).count, 4);
  assert.deepEqual(await walk('after'), ['Load a', 'load b', 'reload', 'LOAD z', 'Load a']);
  assert.deepEqual(await walk('before'), ['Load a', 'LOAD z', 'reload', 'load b', 'Load a']);
  assert.deepEqual(await search('name=absent'), { count: 0, slice: null });
  assertError(await api.get('traces/latest/search'), 400, 'bad_request');
  assertError(await api.get('traces/latest/search?name=a&after=99999'), 404, 'not_found');

  for (const width of [3, 1000]) {
    const { counts } = await api.read(`traces/latest/overview?width=${width}`);
    assert.equal(counts.length, width);
    assert.equal(
      counts.reduce((a, b) => a + b),
      9004,
    );
    assert.equal(counts.at(-1), 1);
  }
});

test('samples make a flame chart whose size follows the width', async (t) => {
  const api = await Api.start(t);
  const profile = (name, unit, samples) => {
    const weights = samples.map(() => 10);
    return { type: 'sampled', name, unit, startValue: 100, samples, weights };
  };
  const frames = [{ name: 'main' }, { name: 'a' }, { name: 'b' }];
  const profiles = [
    profile('few', 'nanoseconds', [[0, 1], [0, 1], [0, 2], [], [0]]),
    profile('untimed', 'none', [[0]]),
    profile(
      'many',
      'nanoseconds',
      Array.from({ length: 50000 }, (_, i) => [0, 1 + (i % 2)]),
    ),
  ];
  await api.upload(JSON.stringify({ shared: { frames }, profiles }));
  const { sampled_threads: threads } = await api.read('traces/latest/tracks');
  assert.deepEqual(
    threads.map((thread) => [thread.name, thread.max_depth]),
    [
      ['few', 1],
      ['many', 1],
    ],
  );
  async function chart(thread, window) {
    const path = `traces/latest/samples?thread=${thread.thread_id}&${window}`;
    const { slices } = await api.read(path);
    return slices.map(({ depth, ts, dur, name }) => `${depth} ${ts}+${dur} ${name}`).sort();
  }
  assert.deepEqual(await chart(threads[0], 'start=0&end=200&width=200'), [
    '0 100+30 main',
    '0 140+10 main',
    '1 100+20 a',
    '1 120+10 b',
  ]);
  assert.deepEqual(await chart(threads[1], 'start=300105&end=300115&width=10'), [
    '0 100+500000 main',
    '1 300100+10 a',
    '1 300110+10 b',
  ]);
  const whole = await chart(threads[1], 'width=20');
  assert.equal(whole[0], '0 100+500000 main');
  assert.ok(whole.length <= 21);
  assertError(await api.get('traces/latest/samples?thread=9'), 404, 'not_found');
});

test('a trace keeps a new name, also through the loss of the catalog', async (t) => {
  const api = await Api.start(t);
  const { id } = await api.upload(chromeTrace([slice('a', 1, 1)]));
  const rename = (body) => api.send('PATCH', `traces/${id}`, body);
  assertError(await rename('{"name": ""}'), 400, 'bad_request');
  assert.equal((await rename('{"name": "<b>run 2</b>"}')).status, 200);
  assert.equal((await api.read(`traces/${id}`)).name, '<b>run 2</b>');
  await api.daemon.stop();
  for (const suffix of ['', '-wal', '-shm']) {
    rmSync(join(api.daemon.store, `catalog.db${suffix}`), { force: true });
  }
  const { stdout } = run(['list', '--store', api.daemon.store, '--format', 'csv']);
  assert.match(stdout, /<b>run 2<\/b>/);
});
