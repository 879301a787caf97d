// Ranges, gzip and entity tags.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, copyFileSync, readFileSync, truncateSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { constants, gunzipSync } from 'node:zlib';

import { Api, assertError } from '../support/api.js';
import { writeJob } from '../support/jobs.js';
import { scratchDirectory, TRACED } from '../support/traced.js';
import { chromeTrace, scratchFile, slice, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const GZIP = { 'Accept-Encoding': 'gzip, br' };
const THREADS = chromeTrace(Array.from({ length: 1500 }, (_, tid) => slice('work', tid, 5, { tid })));
const NUMBERS = 'WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 50000)';

const revalidate = (api, path, { headers }) => api.get(path, { 'If-None-Match': headers.etag });

test('ranges of an original', async (t) => {
  const api = await Api.start(t);
  const { id, upload } = await api.upload(SMALL);
  const path = `traces/${id}/original`;
  const etag = `"${upload.sha256}"`;

  await t.test('a part, for GET and HEAD', async () => {
    for (const [method, body] of [['GET', SMALL.slice(5, 10)], ['HEAD', '']]) {
      const { status, headers, text } = await api.send(method, path, undefined, { Range: 'bytes=5-9', ...GZIP });
      assert.deepEqual(
        [status, text, headers['content-range'], headers['content-length'], headers['accept-ranges'], headers.etag],
        [206, body, `bytes 5-9/${SMALL.length}`, '5', 'bytes', etag],
      );
    }
  });

  await t.test('beyond the end', async () => {
    const reply = await api.get(path, { Range: `bytes=${SMALL.length}-` });
    assertError(reply, 416, 'bad_request');
    assert.equal(reply.headers['content-range'], `bytes */${SMALL.length}`);
  });

  await t.test('conditions', async () => {
    for (const [condition, status, body] of [
      [{ 'If-Range': etag }, 206, SMALL.slice(-4)],
      [{ 'If-Range': '"other"' }, 200, SMALL],
      [{ 'If-Range': `W/${etag}` }, 200, SMALL],
      [{ 'If-None-Match': etag }, 304, ''],
    ]) {
      const reply = await api.get(path, { Range: 'bytes=-4', ...condition });
      assert.deepEqual([reply.status, reply.text], [status, body]);
    }
  });

  await t.test('curl resumes, also beyond 4 GiB', () => {
    const curl = (...args) => execFileSync('curl', ['-sSf', '--noproxy', '*', ...args, `${api.daemon.api}/${path}`]);
    const partial = scratchFile(SMALL.slice(0, 33));
    curl('-C', '-', '-o', partial);
    assert.equal(readFileSync(partial, 'utf8'), SMALL);
    const stored = join(api.store.path, 'uploads', id);
    truncateSync(stored, 5 * 2 ** 30);
    appendFileSync(stored, 'the end');
    assert.equal(String(curl('-C', String(5 * 2 ** 30))), 'the end');
  });
});

test('gzip', async (t) => {
  const api = await Api.start(t);
  await api.upload(THREADS);
  const query = (sql) => `traces/latest/query?format=csv&sql=${encodeURIComponent(`${NUMBERS} ${sql}`)}`;

  await t.test('whole and streamed replies unpack to the plain ones', async () => {
    const routes = ['slices?width=1000', 'tracks', 'export?format=chrome'];
    for (const path of [...routes.map((route) => `traces/latest/${route}`), query('SELECT i FROM n'), 'openapi.json']) {
      const [plain, packed] = [await api.get(path), await api.get(path, GZIP)];
      assert.deepEqual([plain.headers['content-encoding'], plain.headers.vary], [undefined, 'Accept-Encoding'], path);
      assert.deepEqual([packed.headers['content-encoding'], packed.headers.vary], ['gzip', 'Accept-Encoding'], path);
      assert.equal(String(gunzipSync(packed.bytes)), plain.text, path);
      assert.ok(packed.bytes.length < plain.bytes.length / 2, path);
    }
  });

  await t.test('not for what is tiny, packed already, or refused by weight', async () => {
    for (const [path, headers] of [
      ['health', GZIP],
      ['traces/latest/export?format=pprof', GZIP],
      ['traces/latest/original', GZIP],
      ['openapi.json', { 'Accept-Encoding': 'gzip;q=0' }],
    ]) {
      const reply = await api.get(path, headers);
      assert.deepEqual([reply.status, reply.headers['content-encoding']], [200, undefined], path);
    }
  });

  await t.test('a stream that fails has its rows so far, and no end', async () => {
    const path = query("SELECT iif(i < 40000, i, json('{')) FROM n");
    const { complete, bytes } = await api.get(path, GZIP);
    assert.equal(complete, false);
    assert.throws(() => gunzipSync(bytes), /unexpected end/);
    assert.equal(String(gunzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH })), (await api.get(path)).text);
  });

  await t.test('HEAD and 304 leave nothing behind on a connection', async () => {
    const head = (method, more) => `${method} /api/v1/traces/latest/tracks HTTP/1.1\r\nAccept-Encoding: gzip\r\n${more}\r\n`;
    const socket = connect(new URL(api.daemon.url).port, '127.0.0.1');
    socket.write(head('GET', 'If-None-Match: *\r\n') + head('HEAD', 'Connection: close\r\n'));
    const replies = (await socket.toArray()).join('').split('\r\n\r\n');
    assert.deepEqual(replies.map((reply) => reply.slice(0, 12)), ['HTTP/1.1 304', 'HTTP/1.1 200', '']);
  });
});

test('entity tags', async (t) => {
  const directory = scratchDirectory();
  const api = await Api.start(t, ['--watch', directory, '--watch-quiet=0']);
  const { id } = await api.upload(SMALL);

  async function assertChanges(path, change) {
    const before = await api.get(path);
    assert.equal((await revalidate(api, path, before)).status, 304);
    await change();
    const after = await revalidate(api, path, before);
    assert.equal(after.status, 200);
    assert.notEqual(after.text, before.text);
  }

  await t.test('what cannot change gets 304', async () => {
    const routes = ['tracks', 'slices', 'overview', 'top', `flamegraph?base=${id}`, 'export?format=folded'];
    for (const path of [...routes.map((route) => `traces/${id}/${route}`), '/', 'openapi.json']) {
      const first = await api.get(path);
      const { status, text, headers } = await revalidate(api, path, first);
      assert.deepEqual([status, text, headers.etag], [304, '', first.headers.etag], path);
      assert.equal(first.headers['cache-control'], 'private, no-cache');
    }
  });

  await t.test('what can change has no tag', async () => {
    const routes = ['', '/query?sql=SELECT+random()', '/top?preset=pytorch', '/top?limit=x'];
    for (const path of [...routes.map((route) => `traces/${id}${route}`), 'traces']) {
      const { headers } = await api.get(path);
      assert.deepEqual([headers.etag, headers['cache-control']], [undefined, 'no-store'], path);
    }
  });

  await t.test('a new name, another latest trace or base, and a late rank change the tag', async () => {
    await assertChanges(`traces/${id}/export?format=speedscope`, () => api.send('PATCH', `traces/${id}`, '{"name": "b"}'));
    await assertChanges('traces/latest/slices', () => api.upload(chromeTrace([slice('a', 1, 2)])));
    await assertChanges(`traces/${id}/top?base=latest`, () => api.upload(chromeTrace([slice('b', 1, 2)])));
    const addRanks = (ranks) => {
      writeJob(directory, (rank) => ranks.includes(rank) && `job/rank${rank}.json`, { ranks: 3 });
      return until('the run has them', async () => (await api.list('runs=1')).find((run) => run.ranks?.count === ranks.at(-1) + 1));
    };
    const run = await addRanks([0, 1]);
    await assertChanges(`traces/${run.id}/tracks`, () => addRanks([2]));
  });

  await t.test('a tag survives a restart, but not an upgrade or a deletion', async (inner) => {
    const path = `traces/${id}/top`;
    const first = await api.get(path);
    await api.daemon.stop();
    const again = await Api.start(inner, [], api.store);
    assert.equal((await revalidate(again, path, first)).status, 304);
    await again.daemon.stop();
    const program = join(scratchDirectory(), 'traced');
    copyFileSync(TRACED, program);
    const upgraded = await Api.start(inner, [], api.store, { program });
    const second = await revalidate(upgraded, path, first);
    assert.equal(second.status, 200);
    await upgraded.send('DELETE', `traces/${id}`);
    assertError(await revalidate(upgraded, path, second), 404, 'not_found');
  });
});
