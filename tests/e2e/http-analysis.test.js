import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { exported, FOLDED, FORMATS } from '../support/profiles.js';
import { IN_TURN } from '../support/traced.js';
import { chromeTrace, fixture, scratchFifo, slice, SMALL, ticks } from '../support/traces.js';
import { until } from '../support/until.js';

const SUMMARY = { metric: 'samples', unit: 'count', total: 10, removed: 0, stackless: 0 };

function allocation(ts, Bytes, Addr) {
  return { ph: 'i', name: '[memory]', pid: 1, tid: 1, ts, args: { Bytes, Addr } };
}

function merge(api, body, parameters = 'wait=1') {
  return api.post(`merges?${parameters}`, JSON.stringify(body));
}

test('analysis', async (t) => {
  const api = await Api.start(t);
  const base = (await api.upload('main;lib 7\n')).id;
  const graph = (await api.upload(readFileSync(fixture('stackprof-graph.dump.gz')))).id;
  const { id } = await api.upload(FOLDED, 'my "run"\r\n.txt');
  const read = (route) => api.read(`traces/${id}/${route}`);

  await t.test('top gives rows and a summary', async () => {
    assert.deepEqual(await read('top?limit=1&show_from=lib&hide='), {
      ...SUMMARY,
      total: 9,
      removed: 1,
      row_count: 2,
      columns: ['name', 'file', 'self', 'total', 'count'],
      rows: [['load', null, 5, 5, null]],
    });
    const csv = await api.get(`traces/${id}/top?format=csv&hide=lib&hide=load`);
    assert.equal(csv.text, 'name,file,self,total,count\nmain,,10,10,\n');
  });

  await t.test('a flame graph is searched, zoomed and inverted', async () => {
    const whole = await read('flamegraph?search=load');
    const box = (id, name, self, total) => ({
      id,
      depth: Number(id.at(-1)),
      name,
      weight: total,
      self,
      total,
    });
    assert.deepEqual(whole, {
      ...SUMMARY,
      zoomed: 0,
      matched: 5,
      match: '3.3',
      boxes: [
        box('0.0', null, 0, 10),
        box('1.1', 'main', 1, 10),
        box('2.2', 'lib', 4, 9),
        { ...box('3.3', 'load', 5, 5), matches: true },
      ],
    });
    const zoomed = await read('flamegraph?zoom=2.2');
    assert.equal(zoomed.boxes[zoomed.zoomed].name, 'lib');
    const { boxes } = await read('flamegraph?invert=1');
    assert.equal(
      boxes
        .slice(1)
        .map(({ depth, name, total }) => `${depth} ${name} ${total}`)
        .join(', '),
      '1 load 5, 2 lib 5, 3 main 5, 1 lib 4, 2 main 4, 1 main 1',
    );
  });

  await t.test('the flame graph of a call graph is an estimate, and says so', async () => {
    const top = await api.read(`traces/${graph}/top?limit=1`);
    const flame = await api.read(`traces/${graph}/flamegraph`);
    const { estimated, estimated_total, total } = flame;
    assert.deepEqual([estimated, estimated_total, total], [true, top.total, top.total]);
    const inverted = await api.read(`traces/${graph}/flamegraph?invert=1`);
    assert.equal(inverted.boxes[1].total, top.rows[0][top.columns.indexOf('self')]);
    assert.equal(top.estimated ?? (await read('flamegraph')).estimated, undefined);
  });

  await t.test('a kept flame graph answers only for its own trace and options', async () => {
    const other = (await api.upload('x;y 2\nx;z 1\n')).id;
    const expected = {
      '': 'x 3, y 2, z 1',
      'zoom=3.2': 'x 3, z 1',
      'invert=1': 'y 2, x 2, z 1, x 1',
      'hide=x': 'y 2, z 1',
      'show=x': 'x 3',
      'focus=y&focus=z': '',
      [`base=${base}`]: 'main 0, lib 0, x 3, y 2, z 1',
    };
    const check = async ([options, shown]) => {
      const { boxes } = await api.read(`traces/${other}/flamegraph?${options}`);
      const names = boxes.slice(1).map(({ name, total }) => `${name} ${total}`);
      assert.equal(names.join(', '), shown, options);
    };
    const cases = Object.entries(expected);
    for (const one of cases) await check(one);
    await Promise.all([...cases, ...cases, ...cases].map(check));
    await api.send('DELETE', `traces/${other}`);
    assertError(await api.get(`traces/${other}/flamegraph`), 404, 'not_found');
  });

  await t.test('a comparison gives both sides', async () => {
    const { base_total, boxes } = await read(`flamegraph?base=${base}`);
    const { name, weight, base_self, change } = boxes[2];
    assert.deepEqual([base_total, name, weight, base_self, change], [7, 'lib', 16, 7, 2]);
    assert.deepEqual((await read(`top?base=${id}&limit=1`)).rows[0].slice(2, 4), [0, 0]);
  });

  await t.test('what is narrower than a pixel is folded', async () => {
    const narrow = await api.upload('a;b 97\na;c 1\na;d;e 2\n');
    const { boxes } = await api.read(`traces/${narrow.id}/flamegraph?width=16`);
    assert.deepEqual([boxes.length, boxes[1].folded, boxes[1].folded_count], [3, 3, 2]);
  });

  await t.test('memory gives a curve and its peak', async () => {
    const events = [
      slice('f', 0, 9),
      allocation(1, 8, 1),
      allocation(2, 4, 2),
      allocation(3, -8, 1),
    ];
    const trace = `traces/${(await api.upload(chromeTrace(events))).id}`;
    const point = (ts, allocated, live) => ({ ts, allocated, live, min: live, max: live });
    assert.deepEqual(await api.read(`${trace}/memory`), {
      peak: { ts: '2000', live: 12 },
      points: [point('1000', 8, 8), point('2000', 12, 12), point('3000', 12, 4)],
    });
    const { at, total } = await api.read(`${trace}/top?at=peak`);
    assert.deepEqual([at, total], ['2000', 12]);
    assert.deepEqual(await read('memory'), { peak: null, points: [] });
  });

  await t.test('presets are listed with their descriptions', async () => {
    const { presets } = await api.read('presets');
    for (const name of ['go', 'node', 'python', 'pytorch', 'r', 'rails']) {
      assert.match(presets.find((preset) => preset.name === name).description, /^Hides /);
    }
  });

  await t.test('an export is the same as on the command line', async () => {
    for (const format of FORMATS) {
      const reply = await api.get(`traces/${id}/export?format=${format}&hide=lib`);
      assert.deepEqual([reply.status, reply.complete], [200, true]);
      assert.match(
        reply.headers['content-disposition'],
        /^attachment; filename="my_+run_+\.[a-z.]+"$/,
      );
      assert.deepEqual(reply.bytes, exported(api.store, format, [id, '--hide=lib']));
    }
  });

  await t.test('errors have a fitting status', async () => {
    const runaway = (await api.upload(`${'a'.repeat(60)}! 1\n`)).id;
    for (const route of ['top?', 'flamegraph?', 'export?format=folded&', 'export?format=chrome&']) {
      for (const [trace, parameters, status, code] of [
        [id, 'hide=(', 400, 'bad_request'],
        [id, 'colour=red', 400, 'bad_request'],
        [id, 'preset=cobol', 400, 'bad_request'],
        [id, 'start=1', 400, 'bad_request'],
        [runaway, `hide=${encodeURIComponent('^(a|aa)+$')}`, 400, 'bad_request'],
        [id, 'base=aaaaaaaaaa', 404, 'not_found'],
      ]) {
        assertError(await api.get(`traces/${trace}/${route}${parameters}`), status, code);
      }
      if (route === 'flamegraph?') continue; // which is estimated
      assertError(await api.get(`traces/${graph}/${route}hide=a`), 422, 'needs_stacks');
    }
    assertError(await api.get(`traces/${id}/export`), 400, 'bad_request');
    assertError(await api.get(`traces/${id}/flamegraph?zoom=9.1`), 404, 'not_found');
  });

  await t.test('an export that fails late breaks off', async () => {
    const late = await api.upload(`${'a;b 1\nc 1\n'.repeat(20_000)}d -1\n`);
    const reply = await api.get(`traces/${late.id}/export?format=chrome`);
    assert.deepEqual([reply.status, reply.complete], [200, false]);
  });
});

test('an export that its client does not read', async (t) => {
  const api = await Api.start(t);
  const descriptorCount = () => readdirSync(`/proc/${api.daemon.child.pid}/fd`).length;
  // Far more than the pipe and the sockets hold.
  const name = 'x'.repeat(4000);
  const { id } = await api.upload(chromeTrace(ticks(10_000).map((tick) => ({ ...tick, name }))));
  async function stall() {
    const download = api.open('GET', `traces/${id}/export?format=chrome`);
    download.outgoing.end();
    const [response] = await once(download.outgoing, 'response');
    response.pause();
    return { ...download, response };
  }

  await t.test('ends when the client leaves', async () => {
    const { leave } = await stall();
    const busy = descriptorCount();
    await leave();
    await until('the socket and the pipe are closed', () => descriptorCount() <= busy - 3);
    assert.equal((await api.read(`traces/${id}/top`)).total, 10_000_000);
  });

  await t.test('does not keep the daemon from stopping', async () => {
    const { response, reply } = await stall();
    await api.daemon.stop();
    response.resume();
    assert.equal((await reply).complete, false);
  });
});

test('POST /merges gives a new trace each time', async (t) => {
  const api = await Api.start(t);
  const traces = [(await api.upload(SMALL, 'a')).id, (await api.upload(FOLDED, 'b')).id];
  const first = await merge(api, { traces });
  assert.equal(first.status, 201, first.text);
  assert.equal(first.headers.location, `/api/v1/traces/${first.json.id}`);
  assert.deepEqual([first.json.name, first.json.counts.sources], ['a and 1 more', 2]);
  const second = await merge(api, { traces, name: 'both' });
  assert.notEqual(second.json.id, first.json.id);
  assert.equal(second.json.name, 'both');
  assert.equal((await api.read('traces/latest/top?metric=samples&source=b')).total, 10);

  for (const body of [
    null,
    {},
    { traces: [] },
    { traces: [traces[0], 7] },
    { traces: traces[0] },
  ]) {
    assertError(await merge(api, body), 400, 'bad_request');
  }
  assertError(await api.post('merges', '{'), 400, 'bad_request');
  assertError(await merge(api, { traces: [traces[0], 'aaaaaaaaaa'] }), 404, 'not_found');
  for (const { id } of await api.list()) await api.send('DELETE', `traces/${id}`);
  api.store.assertEmpty();
});

test('a merge that waits its turn survives the deletion of its sources', async (t) => {
  const earlier = await Api.start(t);
  const traces = [(await earlier.upload(SMALL)).id, (await earlier.upload(SMALL)).id];
  await earlier.daemon.stop();
  const api = await Api.start(t, [...IN_TURN, scratchFifo()], earlier.store);
  const busy = await api.untilState('latest', 'importing');
  assertError(await merge(api, { traces: [busy.id] }), 409, 'not_ready');
  const queued = await merge(api, { traces }, '');
  assert.deepEqual([queued.status, queued.json.state], [202, 'queued']);
  for (const id of [...traces, busy.id]) {
    assert.equal((await api.send('DELETE', `traces/${id}`)).status, 200);
  }
  assert.equal((await api.untilState(queued.json.id, 'ready')).counts.slices, 6);
});
