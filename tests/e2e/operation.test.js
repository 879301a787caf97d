import assert from 'node:assert/strict';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { IN_TURN, run, scratchDirectory } from '../support/traced.js';
import { scratchFifo, scratchFile, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const ENDLESS = 'WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n';

async function openConnection(t, api) {
  const socket = connect(new URL(api.daemon.url).port, '127.0.0.1').resume();
  t.after(() => socket.destroy());
  await once(socket, 'connect');
  return socket;
}

/** Checks the exposition's shape, and gives each series' value. */
async function readMetrics(api) {
  const { text, headers } = await api.get('/metrics');
  assert.match(headers['content-type'], /^text\/plain; version=0\.0\.4/);
  const samples = text.split('\n').filter((line) => line && !line.startsWith('#'));
  return Object.fromEntries(
    samples.map((line) => {
      const [, series, name, value] = line.match(/^((\w+)(?:\{.*\})?) ([\d.e+]+)$/);
      assert.ok(text.includes(`# TYPE ${name.replace(/_(bucket|sum|count)$/, '')} `), name);
      return [series, Number(value)];
    }),
  );
}

test('metrics count requests, imports and the store', async (t) => {
  const api = await Api.start(t, ['--max-store-size=1G']);
  await api.upload(SMALL);
  await api.untilState((await api.post('traces', 'no trace')).json.id, 'failed');
  for (const id of ['a', 'b']) await api.get(`traces/${id}/tracks`);
  const metrics = await until('they are counted', async () => {
    const now = await readMetrics(api);
    return now['traced_http_requests_total{route="/api/v1/traces/*/tracks",code="404"}'] === 2 && now;
  });
  for (const [series, value] of Object.entries({
    'traced_http_requests_total{route="/api/v1/traces",code="201"}': 1,
    'traced_traces{state="ready"}': 1,
    'traced_traces{state="failed"}': 1,
    traced_imports_succeeded_total: 1,
    traced_imports_failed_total: 1,
    traced_imports_waiting: 0,
    traced_http_received_bytes_total: SMALL.length + 'no trace'.length,
    traced_store_bytes: api.store.size(),
    traced_store_limit_bytes: 2 ** 30,
  })) {
    assert.equal(metrics[series], value, series);
  }
  assert.ok(metrics.process_resident_memory_bytes > 1 << 20 && metrics.process_open_fds > 3);
});

test('health fails once the store is gone', async (t) => {
  const api = await Api.start(t);
  assert.deepEqual(await api.read('health'), { status: 'ok' });
  rmSync(join(api.store.path, 'work'), { recursive: true });
  assertError(await api.get('health'), 500, 'system_error');
});

test('a request is one line of the log, without its parameters', async (t) => {
  const api = await Api.start(t);
  await api.get('traces?search=private');
  await api.post('traces/x%0A%1B[2J%22/query', 'SELECT private');
  await api.daemon.stop();
  const lines = api.daemon.log().trimEnd().split('\n');
  assert.deepEqual(lines.map((line) => line.replace(/ \d+\.\d{3}/, '')).sort(), [
    'traced: 127.0.0.1 - "GET /api/v1/traces" 200 0',
    'traced: 127.0.0.1 - "POST /api/v1/traces/x\\n\\x1b[2J\'/query" 404 14 not_found',
  ]);
  const quiet = await Api.start(t, ['--log-requests', 'no']);
  await quiet.list();
  await quiet.daemon.stop();
  assert.equal(quiet.daemon.log(), '');
});

test('SIGTERM ends queries, uploads and imports, and leaves no temporary file', async (t) => {
  const api = await Api.start(t);
  const { id } = await api.upload(SMALL);
  await api.daemon.stop();
  const busy = await Api.start(t, [...IN_TURN, '--query-timeout=0', scratchFifo()], api.store);
  const upload = busy.open('POST', 'traces');
  upload.outgoing.write('{');
  const replies = [upload.reply, busy.query(ENDLESS, id), busy.post('traces?wait=1', `${SMALL} `)];
  const ended = Promise.allSettled(replies);
  await until('the second upload is stored', async () => (await busy.list()).length === 3);
  await busy.daemon.stop();
  await ended;
  assert.deepEqual(api.store.files().filter((file) => file.includes('/work/')), []);
  assert.deepEqual(api.store.list().map((trace) => trace.state), ['queued', 'ready']);
});

test('--max-upload-size', async (t) => {
  const api = await Api.start(t, ['--max-upload-size', '1K']);
  await api.upload(SMALL.padEnd(1024));
  // Neither request is ever finished.
  for (const headers of [{ 'Content-Length': 1025 }, { 'Transfer-Encoding': 'chunked' }]) {
    const { outgoing, reply } = api.open('POST', 'traces', headers);
    outgoing.write(headers['Content-Length'] ? '{' : SMALL.padEnd(1025));
    assert.match(assertError(await reply, 413, 'too_large'), /1 KiB.*--max-upload-size/);
  }
  assert.equal(api.store.files().length, 3);
});

test('--max-queue', async (t) => {
  const api = await Api.start(t, [...IN_TURN, '--max-queue=2', scratchFifo()]);
  const blocker = await api.untilState('latest', 'importing');
  for (let i = 0; i < 2; i++) assert.equal((await api.post('traces', SMALL)).status, 202);
  const reply = await api.post('traces', SMALL);
  assert.match(assertError(reply, 429, 'busy'), /2 imports.*--max-queue/);
  assert.match(reply.headers['retry-after'], /^\d+$/);
  await api.send('DELETE', 'traces/latest');
  assert.equal((await api.post('traces', SMALL)).status, 202);
  await api.send('DELETE', `traces/${blocker.id}`);
  await api.untilState('latest', 'ready');
  await api.upload(SMALL);
});

test('--idle-timeout drops a silent client and its upload, but not a waiting one', async (t) => {
  const api = await Api.start(t, ['--idle-timeout=1', '--query-timeout=2.5']);
  await api.upload(SMALL);
  const waiting = api.query(ENDLESS);
  const silent = once(await openConnection(t, api), 'close');
  const { outgoing, reply } = api.open('POST', 'traces');
  outgoing.write('{');
  await Promise.all([assert.rejects(reply), silent]);
  await until('it is logged', () => /"POST \/api\/v1\/traces" 0 1 .*--idle-timeout/.test(api.daemon.log()));
  assertError(await waiting, 422, 'time_limit');
  assert.equal(api.store.files().length, 3);
});

test('a settings file', async (t) => {
  const store = new Store();
  const settings = (text) => scratchFile(text, 'traced.conf');

  await t.test('sets flags, and the command line wins or adds', async () => {
    const lines = ['\uFEFF# limits', 'max-upload-size = 1', '', ' max-store-size=2K ', 'allow-host = a'];
    const args = ['--max-upload-size=3K', '--config', settings(lines.join('\r\n')), '--allow-host=b'];
    const api = await Api.start(t, args);
    assertError(await api.post('traces', SMALL.padEnd(2500)), 507, 'disk_full');
    for (const Host of ['a', 'b']) assert.equal((await api.get('traces', { Host })).status, 200);
  });

  await t.test("gives other commands the daemon's store", () => {
    const id = store.import(scratchFile(SMALL));
    const file = settings(`store = ${store.path}\nhttp-port = 1\nstrict = no\n`);
    assert.match(outputOf(run(['list', '--config', file])), new RegExp(id));
  });

  await t.test('is refused with the line that is wrong', () => {
    for (const [line, message] of [
      ['htp-port = 1', /line 2: there is no setting 'htp-port'/],
      ['help = yes', /no setting 'help'/],
      ['no-auth', /name = value/],
      ['no-auth = maybe', /yes or no/],
      ['watch =', /needs a value/],
      ['max-upload-size = 1X', /needs a size/],
      ['idle-timeout = -1', /needs a number of seconds/],
    ]) {
      assertFails(store.run(['--httpd', '--config', settings(`\n${line}`)]), message, 2);
    }
    assertFails(store.run(['list', '--config', scratchDirectory()]), /Is a directory/);
  });
});
