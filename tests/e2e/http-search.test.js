// The search of the timeline, held against SQL and against the routes that draw.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { chromeTrace, fixture, slice } from '../support/traces.js';

const searcher = (api) => (query) => api.read(`traces/latest/search?${new URLSearchParams(query)}`);
const keyOf = (it) => it.id ?? [it.thread_id, it.stack_id, it.ts, it.dur].join('.');

async function allPages(search, query) {
  const rows = [];
  for (let after = ''; ; after = keyOf(rows.at(-1))) {
    const { matches } = await search({ ...query, after });
    if (!matches.length) return rows;
    rows.push(...matches);
  }
}

test('what a search matches', async (t) => {
  const api = await Api.start(t);
  const search = searcher(api);
  const pair = (name, ts, begin, end) => [
    { ph: 'B', name, ts, pid: 1, tid: 1, args: begin },
    { ph: 'E', ts: ts + 1, pid: 1, tid: 1, args: end },
  ];
  const events = [
    slice('Größe', 10, 1),
    slice('ΟΔΟΣ (a+b)', 20, 1, { cat: 'Kernel' }),
    slice('plain', 30, 1, { args: { stream: 7, note: 'a "KERNEL"' } }),
    slice('nested', 40, 1, { args: { stream: 70, shapes: [[2, 3], { of: 'Été' }] } }),
    slice('whole', 50, 1, { args: { 'a"b': 'kernel', stream: 7 } }),
    ...pair('replaced', 60, { state: 'early', kept: 'always' }, { state: 'late' }),
  ];
  await api.upload(JSON.stringify(events).replace('Été', '\\u00c9t\\u00e9'));
  for (const [query, expected] of [
    [{ text: 'GRÖ' }, ['Größe']],
    [{ name: 'GRÖ' }, []],
    [{ name: 'GRö' }, ['Größe']],
    [{ text: 'οδος (A+' }, ['ΟΔΟΣ (a+b)']],
    [{ text: 'kernel' }, ['ΟΔΟΣ (a+b)', 'plain', 'whole']],
    [{ text: 'kernel', in: 'category' }, ['ΟΔΟΣ (a+b)']],
    [{ text: 'kernel', in: 'args' }, ['plain', 'whole']],
    [{ text: 'kernel', in: 'name' }, []],
    [{ name: 'kernel' }, []],
    [{ text: '"kernel"' }, ['plain']],
    [{ text: 'éTÉ' }, ['nested']],
    [{ text: '[2,3]' }, ['nested']],
    [{ text: '7' }, ['plain', 'nested', 'whole']],
    [{ text: 'Stream=7' }, ['plain', 'whole']],
    [{ text: 'stream' }, []],
    [{ text: 'early' }, []],
    [{ text: 'late' }, ['replaced']],
    [{ text: 'always' }, ['replaced']],
    [{ name_of: 3 }, ['plain']],
  ]) {
    const { count, matches } = await search({ ...query, limit: 10 });
    const names = matches.map(({ name }) => name);
    assert.deepEqual([count, names], [expected.length, expected], JSON.stringify(query));
    if (query.name) continue;
    const { slices } = await api.read(`traces/latest/slices?${new URLSearchParams(query)}`);
    assert.deepEqual(
      slices.filter(({ matches }) => matches).map(({ name }) => name),
      expected,
    );
  }
  for (const query of ['text=a&in=x', 'text=a&sort=x', 'text=a&item=1.2', 'text=%FF']) {
    assertError(await api.get(`traces/latest/search?${query}`), 400, 'bad_request');
  }
  for (const query of ['name_of=99', 'text=a&item=1.99.0.0']) {
    assertError(await api.get(`traces/latest/search?${query}`), 404, 'not_found');
  }
});

test('counts, pages, positions and histograms agree with SQL', async (t) => {
  const api = await Api.start(t);
  const search = searcher(api);
  const events = Array.from({ length: 18000 }, (_, i) =>
    slice(
      `op ${i % 7}`,
      1000 * (i >> 1),
      i % 7 ? ((i * i) % 911) / (1 + (i % 5) ** 3) : 50 + (i % 9),
      {
        tid: 1 + (i % 2),
        cat: i % 11 ? 'cpu' : 'copy',
        args: { seq: i, kind: i % 13 ? 'dense' : 'Top 1' },
      },
    ),
  );
  await api.upload(chromeTrace(events));
  const rowsOf = async (sql) =>
    (await api.read(`traces/latest/query?${new URLSearchParams({ sql })}`)).rows;
  const anywhere = `name || '|' || category || '|' || (args->>'seq') || '|' || (args->>'kind')`;
  for (const [query, condition, order] of [
    [{ text: 'OP 1', sort: '-dur' }, `${anywhere} LIKE '%op 1%'`, 'dur DESC, ts DESC, id DESC'],
    [{ text: '17', sort: '-ts' }, `${anywhere} LIKE '%17%'`, 'ts DESC, id DESC'],
    [{ text: 'cop', sort: 'dur' }, `category = 'copy'`, 'dur, ts, id'],
    [{ name_of: 1 }, `name = 'op 0'`, 'ts, id'],
  ]) {
    const rows = await rowsOf(`SELECT id, dur FROM slices WHERE ${condition} ORDER BY ${order}`);
    const [ids, durations] = [0, 1].map((column) => rows.map((row) => row[column]));
    assert.deepEqual((await allPages(search, { ...query, limit: 500 })).map(keyOf), ids);

    const { histogram, ...reply } = await search({ ...query, histogram: 1, item: ids[100] });
    assert.deepEqual(
      [reply.count, reply.position, reply.longer, +reply.min_dur, +reply.max_dur, +reply.total_dur],
      [
        ids.length,
        100,
        durations.filter((dur) => dur > durations[100]).length,
        Math.min(...durations),
        Math.max(...durations),
        durations.reduce((a, b) => a + b),
      ],
    );
    const within = (bin) => rows.filter(([, dur]) => dur >= +bin.min_dur && dur <= +bin.max_dur);
    for (const bin of histogram) assert.equal(bin.count, within(bin).length);
    assert.equal(histogram.flatMap(within).length, ids.length);
    const { min_dur, max_dur } = histogram.at(-1);
    const narrowed = await search({ ...query, min_dur, max_dur, limit: 5000, histogram: 1 });
    assert.deepEqual(
      narrowed.matches.map(keyOf),
      within(histogram.at(-1)).map(([id]) => id),
    );
    assert.deepEqual(narrowed.histogram, histogram);

    const last = ids.length - 1;
    for (const [step, from, to] of [
      ['after', 7, 8],
      ['before', 7, 6],
      ['after', last, 0],
      ['before', 0, last],
    ]) {
      const { slice, position } = await search({ ...query, [step]: ids[from] });
      assert.deepEqual([slice.id, position], [ids[to], to]);
    }
  }
});

test('sampled frames are found with the lengths that are drawn', async (t) => {
  const api = await Api.start(t);
  const search = searcher(api);
  const stackAt = (i) => (i % 1000 < 997 ? '"work" "main"' : '"rest" "main"');
  const lines = Array.from({ length: 40000 }, (_, i) => stackAt(i));
  await api.upload(`sample.interval=1000\n${lines.join('\n')}\n`);
  const durations = async (text) =>
    (await allPages(search, { text, limit: 7 })).map(({ dur }) => Number(dur) / 1e6);
  assert.deepEqual(await durations('MAIN'), [40000]);
  assert.deepEqual(await durations('work'), Array(40).fill(997));

  await api.upload(readFileSync(fixture('memory-gc-line.Rprof.gz')));
  const { slices } = await api.read('traces/latest/samples?width=16384&text=R');
  const drawn = slices.filter(({ matches }) => matches).map(keyOf);
  assert.ok(drawn.length > 2 && drawn.length < slices.length);
  const found = await allPages(search, { text: 'R', sort: '-dur', limit: 2 });
  assert.deepEqual(found.map(keyOf).sort(), drawn.sort());
  assert.equal((await search({ text: 'R', sort: '-dur', item: keyOf(found[2]) })).position, 2);
  assert.equal((await search({ name: 'R' })).count, 0);
});
