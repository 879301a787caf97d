import assert from 'node:assert/strict';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { EXAMPLE, IN_TURN } from '../support/traced.js';
import { chromeTrace, scratchFifo, scratchFile, slice, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

function namesOf(traces) {
  return traces.map((trace) => trace.name);
}

test('a name of only spaces is refused', async (t) => {
  const api = await Api.start(t);
  const { id } = (await api.post('traces?wait=1&name=+é+', SMALL)).json;
  const file = scratchFile(SMALL);
  for (const name of [' ', '\t\n', '\u00a0\u3000\u200b', `${' '.repeat(600)}cut`]) {
    const body = JSON.stringify({ name, traces: [id] });
    assertError(
      await api.post(`traces?${new URLSearchParams({ name })}`, SMALL),
      400,
      'bad_request',
    );
    assertError(await api.post('merges', body), 400, 'bad_request');
    assertError(await api.send('PATCH', `traces/${id}`, body), 400, 'bad_request');
    for (const command of ['import', 'merge'])
      assertFails(api.store.run([command, file, '--name', name]), /only spaces/, 2);
  }
  assert.deepEqual(namesOf(await api.list()), [' é ']);
});

test('tags', async (t) => {
  const api = await Api.start(t);
  const post = async (parameters) => (await api.post(`traces?wait=1&${parameters}`, SMALL)).json;
  const patch = (id, body) => api.send('PATCH', `traces/${id}`, JSON.stringify(body));
  const both = await post('name=both&tag=nightly&tag=gpu:a100,nightly');
  const one = await post('name=one&tag=nightly');
  await post('name=none');

  await t.test('come with an upload or a merge', async () => {
    assert.deepEqual(both.tags, ['nightly', 'gpu:a100']);
    const merge = await api.post('merges?wait=1&tag=é', JSON.stringify({ traces: [one.id] }));
    assert.deepEqual(merge.json.tags, ['é']);
  });

  await t.test('select traces, whole and all together', async () => {
    assert.deepEqual(namesOf(await api.list('tag=nightly')), ['one', 'both']);
    assert.deepEqual(namesOf(await api.list('tag=nightly&tag=gpu:a100')), ['both']);
    assert.deepEqual(await api.list('tag=night'), []);
    assert.deepEqual(namesOf(await api.list('search=A100')), ['both']);
    const pages = await api.pages('traces?tag=nightly&limit=1', 'traces');
    assert.deepEqual(pages.map(namesOf), [['one'], ['both']]);
  });

  await t.test('are replaced apart from the name', async () => {
    const tagged = (await patch(one.id, { tags: ['kept'] })).json;
    assert.deepEqual([tagged.name, tagged.tags], ['one', ['kept']]);
    const renamed = (await patch(one.id, { name: 'uno' })).json;
    assert.deepEqual([renamed.name, renamed.tags], ['uno', ['kept']]);
  });

  await t.test('are added and removed singly, by many clients at once', async () => {
    const added = Array.from({ length: 12 }, (_, i) => `tag${i}`);
    const bodies = added.map((tag) => ({ add_tags: [tag] }));
    bodies.splice(6, 0, { name: 'eins' }, { remove_tags: ['kept', 'absent'] });
    await Promise.all(bodies.map((body) => patch(one.id, body)));
    const { name, tags } = (await patch(one.id, { add_tags: ['tag0'] })).json;
    assert.deepEqual([name, tags.sort()], ['eins', added.sort()]);
    const all = { tags: ['a', 'b', 'c'], remove_tags: ['a', 'b'], add_tags: ['a'] };
    assert.deepEqual((await patch(one.id, all)).json.tags, ['c', 'a']);
  });

  await t.test('are checked', async () => {
    const many = Array.from({ length: 33 }, (_, i) => String(i).padEnd(60, 'x'));
    for (const tags of [[''], ['a b'], ['a,b'], ['\n'], ['x'.repeat(129)], [7], 'a', many]) {
      for (const key of ['tags', 'add_tags', 'remove_tags'])
        assertError(await patch(one.id, { [key]: tags }), 400, 'bad_request');
    }
    assertError(await api.post('traces?tag=%FF', SMALL), 400, 'bad_request');
    assert.deepEqual((await patch(one.id, { tags: many.slice(1) })).json.tags, many.slice(1));
    assertError(await patch(one.id, { name: 'full', add_tags: ['a'] }), 400, 'bad_request');
    const swapped = (await patch(one.id, { remove_tags: [many[1]], add_tags: ['a'] })).json;
    assert.deepEqual([swapped.name, swapped.tags], ['eins', [...many.slice(2), 'a']]);
  });

  await t.test('outlast the catalog', async () => {
    const before = await api.list();
    await api.daemon.stop();
    rmSync(join(api.store.path, 'catalog.db'));
    assert.deepEqual(await (await Api.start(t, [], api.store)).list(), before);
  });
});

test('the command line gives and selects tags', () => {
  const store = new Store();
  const file = scratchFile(SMALL);
  store.import(scratchFile(SMALL));
  const id = outputOf(store.run(['import', file, '--tag', 'a'])).trim();
  outputOf(store.run(['import', file, '--tag', 'b']));
  const { rows } = JSON.parse(outputOf(store.run(['list', '--tag=b', '--format=json'])));
  assert.deepEqual(
    rows.map((row) => [row[0], row[7]]),
    [[id, 'a,b']],
  );
  assertFails(store.run(['import', file, '--tag', 'a b']), /a tag is/, 2);
});

test('the original can be downloaded', async (t) => {
  const api = await Api.start(t, [scratchFile(SMALL)]);
  assertError(await api.get('traces/latest/original'), 404, 'not_found');
  const example = readFileSync(EXAMPLE);
  await api.upload(example, '../"run"\r\n.json.gz');
  const { bytes, headers } = await api.get('traces/latest/original');
  assert.deepEqual(bytes, example);
  assert.equal(headers['content-type'], 'application/octet-stream');
  assert.equal(headers['content-disposition'], 'attachment; filename="_.__run___.json.gz"');
});

test('identical uploads', async (t) => {
  const api = await Api.start(t);
  const example = readFileSync(EXAMPLE);
  const traces = await Promise.all(['a', 'b', 'c', 'd'].map((name) => api.upload(example, name)));
  const inodes = (fileOf) => new Set(traces.map(({ id }) => statSync(fileOf(id)).ino)).size;
  const uploadOf = (id) => join(api.store.path, 'uploads', id);

  await t.test('get their own ids, and are stored once', () => {
    assert.equal(new Set(traces.map(({ id }) => id)).size, 4);
    assert.deepEqual([inodes(uploadOf), inodes((id) => api.store.fileOf(id))], [1, 1]);
  });

  await t.test('each have their source under their own name', async () => {
    for (const { id, name } of traces) {
      assert.deepEqual(await api.rows('SELECT name FROM sources', id), [[name]]);
      assert.deepEqual(api.store.rows(id, 'SELECT name FROM sources'), [[name]]);
      assert.equal((await api.read(`traces/${id}/tracks`)).tracks[0].source_name, name);
      assert.ok((await api.read(`traces/${id}/top?source=^${name}$`)).total > 0);
    }
  });

  await t.test('outlast each other', async () => {
    const last = traces.pop();
    for (const { id } of traces) await api.send('DELETE', `traces/${id}`);
    assert.deepEqual(await api.rows('SELECT count(*) FROM slices', last.id), [[2346]]);
    assert.deepEqual((await api.get(`traces/${last.id}/original`)).bytes, example);
    await api.send('DELETE', `traces/${last.id}`);
    api.store.assertEmpty();
  });

  await t.test('do not share what has been damaged', async () => {
    const { id } = await api.upload(SMALL);
    writeFileSync(uploadOf(id), SMALL.toUpperCase());
    writeFileSync(api.store.fileOf(id), 'lost');
    await api.upload(SMALL);
    assert.equal((await api.get('traces/latest/original')).text, SMALL);
    assert.deepEqual(await api.rows('SELECT count(*) FROM slices'), [[3]]);
  });
});

test('submitters take turns', async (t) => {
  const tokens = ['flood', 'person'].map((name) => `${name}-0123456789abcdef`);
  const file = scratchFile(tokens.map((token) => `read-write ${token}\n`).join(''));
  const { daemon } = await Api.start(t, [...IN_TURN, '--token-file', file, scratchFifo()]);
  const [flood, person] = tokens.map((token) => new Api(daemon, token));
  const blocker = await flood.untilState('latest', 'importing');
  const send = (api, name) => api.post(`traces?name=${name}`, chromeTrace([slice(name, 0, 1)]));
  for (const name of ['f1', 'f2', 'f3', 'f4']) await send(flood, name);
  for (const name of ['p1', 'p2']) await send(person, name);
  await flood.send('DELETE', `traces/${blocker.id}`);
  const order = () => [...daemon.log().matchAll(/(\w+): ready as/g)].map((match) => match[1]);
  await until('all are imported', () => order().length === 6);
  assert.deepEqual(order(), ['f1', 'p1', 'f2', 'p2', 'f3', 'f4']);
});

test('an upload that was refused as no trace is kept, and not tried again', async (t) => {
  const first = await Api.start(t);
  const { id } = (await first.post('traces', '<html></html>')).json;
  const failed = await first.untilState(id, 'failed');
  await first.daemon.stop();
  const second = await Api.start(t, [], first.store);
  assert.deepEqual(await second.list(), [failed]);
  assert.equal((await second.get(`traces/${id}/original`)).text, '<html></html>');
});
