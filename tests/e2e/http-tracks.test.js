// Paging and searching the list of tracks.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { chromeTrace, slice } from '../support/traces.js';

const ORDER = `SELECT t.id FROM tracks t LEFT JOIN threads th ON th.id = t.thread_id
  LEFT JOIN processes p ON p.id = t.process_id
  ORDER BY t.source_id, p.id IS NULL, coalesce(p.sort_index, 0), p.pid, p.id, t.kind <> 'thread',
    t.kind, coalesce(th.sort_index, 0), th.tid, t.name, coalesce(t.overflow_of, t.id), t.id`;

const meta = (name, pid, tid, args) => ({ ph: 'M', name, pid, tid, args });

/** Tracks of every kind, whose ids are numbers of both signs and texts, in no order. */
function mixedEvents() {
  const pids = [3, -2, 'gpu', 2 ** 40, 'gpu 1'];
  const events = [
    meta('process_name', 3, 0, { name: 'Trainer' }),
    meta('process_labels', -2, 0, { labels: 'standby' }),
    meta('process_sort_index', 'gpu', 0, { sort_index: -1 }),
    { ph: 'i', s: 'g', name: 'mark', ts: 1 },
  ];
  for (let i = 0; i < 400; i++) {
    const [pid, number] = [pids[i % pids.length], ((i * 7919) % 1000) - 300];
    const tid = i % 7 ? number : `stream ${number}`;
    events.push(slice('work', 0, 10, { pid, tid }));
    if (i % 3 === 0) events.push(meta('thread_name', pid, tid, { name: `Wörker ${i}` }));
    if (i % 11 === 0) events.push(meta('thread_sort_index', pid, tid, { sort_index: (i % 4) - 2 }));
    if (i % 13 === 0) events.push(slice('overlaps', 5, 10, { pid, tid }));
    if (i % 17 === 0) events.push({ ph: 'C', name: `c${number}`, pid, ts: 1, args: { v: 1 } });
    if (i % 19 === 0) events.push({ ph: 'b', name: `a${number}`, cat: 'c', id: i, pid, ts: 1 });
  }
  return events;
}

const idsOf = (tracks) => tracks.map(({ id }) => id);

test('many tracks', async (t) => {
  const api = await Api.start(t);
  await api.upload(chromeTrace(mixedEvents()));
  const list = (query) => api.read(`traces/latest/tracks?${new URLSearchParams(query)}`);
  const whole = await list({});
  const all = whole.tracks;

  await t.test('are all listed without parameters, in the order that SQL gives', async () => {
    assert.deepEqual(Object.keys(whole), ['tracks', 'sampled_threads']);
    const { rows } = await api.read(`traces/latest/query?sql=${encodeURIComponent(ORDER)}`);
    assert.deepEqual(idsOf(all), rows.flat());
  });

  await t.test('come in pages, with their positions and those of their groups', async () => {
    const paged = [];
    for (let cursor = ''; cursor !== null; ) {
      const page = await list({ limit: 150, cursor });
      assert.deepEqual([page.total, page.matched], [all.length, all.length]);
      paged.push(...page.tracks);
      cursor = page.next;
    }
    const processes = all.map((track) => track.process_id);
    const expected = all.map((track, position) => ({
      ...track,
      position,
      group_start: processes.indexOf(track.process_id),
      group_end: processes.lastIndexOf(track.process_id) + 1,
    }));
    assert.deepEqual(paged, expected);
    assert.equal((await list({ limit: all.length })).next, null);
    assert.deepEqual((await list({ cursor: '9223372036854775807' })).tracks, []);
  });

  await t.test('are found by part of a name or label, or by a whole tid or pid', async () => {
    for (const search of ['RKER 1', 'ö', 'train', 'standby', 'gpu', '619', '%', 'nothing']) {
      const contains = (text) => text?.toLowerCase().includes(search.toLowerCase());
      const expected = all.filter(
        (track) =>
          [track.name, track.process_name, track.process_labels].some(contains) ||
          [track.tid, track.pid].includes(search),
      );
      const { tracks, matched, total } = await list({ search, cursor: 0, limit: 30 });
      assert.deepEqual(idsOf(tracks), idsOf(expected).slice(0, 30), search);
      assert.deepEqual([matched, total], [expected.length, all.length]);
    }
  });

  await t.test('are given by id, even if they do not match', async () => {
    const [first, trainer] = [all[0], all.find((track) => track.pid === '3')];
    const track = [trainer.id, first.id, 99999].join();
    const positions = async (query) => (await list(query)).tracks.map((it) => [it.id, it.position]);
    assert.deepEqual(await positions({ track }), [
      [first.id, 0],
      [trainer.id, all.indexOf(trainer)],
    ]);
    assert.deepEqual(await positions({ track, search: 'trainer' }), [
      [first.id, null],
      [trainer.id, 0],
    ]);
  });

  await t.test('refuse parameters that make no sense', async () => {
    for (const query of ['limit=0', 'limit=100001', 'cursor=-1', 'track=1,', 'thread=x']) {
      assertError(await api.get(`traces/latest/tracks?${query}`), 400, 'bad_request');
    }
  });
});

test('sampled threads are paged with the tracks of their process', async (t) => {
  const api = await Api.start(t);
  const at = (type, time) => ({ type, frame: 0, at: time });
  const common = { unit: 'nanoseconds', startValue: 0, endValue: 9 };
  const sampled = { ...common, type: 'sampled', name: 'timer', samples: [[0]], weights: [5] };
  const evented = { ...common, type: 'evented', name: 'calls', events: [at('O', 0), at('C', 9)] };
  const file = (...profiles) => JSON.stringify({ shared: { frames: [{ name: 'f' }] }, profiles });
  const traces = [];
  for (const content of [file(sampled), file(sampled, evented), file(evented)]) {
    traces.push((await api.upload(content)).id);
  }
  const merge = await api.send('POST', 'merges?wait=1', JSON.stringify({ traces }));
  const list = (query) => api.read(`traces/${merge.json.id}/tracks?${query}`);
  const rowsOf = ({ tracks, sampled_threads: threads }) =>
    [...tracks, ...threads].map((row) => `${row.position} ${row.name} ${row.source_id}`).sort();

  const page = await list('limit=4');
  assert.deepEqual(rowsOf(page), ['0 calls 2', '1 timer 2', '2 calls 3', '3 timer 1']);
  assert.deepEqual(rowsOf(await list('cursor=1&limit=2')), ['1 timer 2', '2 calls 3']);
  assert.deepEqual(rowsOf(await list('search=TIME')), ['0 timer 2', '1 timer 1']);
  const { thread_id: last } = page.sampled_threads[1];
  assert.deepEqual(rowsOf(await list(`thread=${last}`)), ['3 timer 1']);
});

test('the work leaves out only what encloses it, and tracks of instants', async (t) => {
  const api = await Api.start(t);
  const work = [slice('a', 40, 5), slice('b', 50, 10)];
  const span = slice('span', 0, 100, { tid: 2 });
  for (const [events, expected] of [
    [[...work, span, { ph: 'i', s: 'g', name: 'end', ts: 900 }], '40000 60000'],
    [[...work, span, slice('late', 70, 10, { tid: 3 })], '40000 80000'],
    [[...work, span, { ph: 'C', name: 'c', pid: 1, ts: 20, args: { v: 1 } }], '20000 60000'],
    [[span, slice('lone', 70, 10)], '0 100000'],
  ]) {
    await api.upload(chromeTrace(events));
    const page = await api.read('traces/latest/tracks?limit=1');
    assert.equal(`${page.work_start} ${page.work_end}`, expected);
  }
});
