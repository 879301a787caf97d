// Silent connections and wrong tokens shut nobody out.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { describe, test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { makeCertificate } from '../support/certificate.js';
import { bearer, READER, tokenFile } from '../support/tokens.js';
import { SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const WRONG = 'wrong-0123456789abcdef';
const HEALTH = 'GET /api/v1/health HTTP/1.1\r\nHost: localhost\r\n';

/** Connects and sends `text`. The socket gathers what it gets in `received`. */
async function open(t, api, text = '') {
  const socket = Object.assign(connect(new URL(api.daemon.url).port, '127.0.0.1'), { received: '' });
  socket.on('data', (bytes) => (socket.received += bytes)).on('error', () => {});
  t.after(() => socket.destroy());
  await once(socket, 'connect');
  socket.write(text);
  return socket;
}

const openMany = (t, api, count, text) => Promise.all(Array.from({ length: count }, () => open(t, api, text)));
const countOpen = (sockets) => sockets.filter((socket) => !socket.destroyed).length;

function drip(t, socket, text) {
  const timer = setInterval(() => socket.write(text), 100);
  t.after(() => clearInterval(timer));
  return socket;
}

test('700 silent connections give way, and an upload in progress does not', async (t) => {
  const api = await Api.start(t);
  const { outgoing, reply } = api.open('POST', 'traces?wait=1');
  outgoing.write(' ');
  await until('the upload begins', () => api.store.files().length);
  const silent = await openMany(t, api, 700);
  assert.equal((await api.get('health')).status, 200);
  await until('some are closed', () => countOpen(silent) <= 512 + 64);
  outgoing.end(SMALL);
  assert.equal((await reply).status, 201);
});

test('so does every other connection that is not being served', async (t) => {
  const api = await Api.start(t, ['--max-connections=2', '--token-file', tokenFile()]);
  api.token = READER;
  for (const text of [
    HEALTH,
    `${HEALTH}\r\n`,
    'POST /api/v1/session HTTP/1.1\r\nContent-Length: 99\r\n\r\n{',
    'POST /api/v1/traces HTTP/1.1\r\nContent-Length: 99\r\n\r\n{',
    `GET /api/v1/traces HTTP/1.1\r\nAuthorization: Bearer ${WRONG}\r\n\r\n`,
  ]) {
    const sockets = await openMany(t, api, 100, text);
    assert.equal((await api.get('traces')).status, 200, text);
    await until('some are closed', () => countOpen(sockets) <= 2 + 64);
    for (const socket of sockets) socket.destroy();
  }
});

test('--max-connections bounds the requests that are served', async (t) => {
  const api = await Api.start(t, ['--max-connections=2']);
  const uploads = [api.open('POST', 'traces'), api.open('POST', 'traces')];
  for (const { outgoing } of uploads) outgoing.write('{');
  await until('both begin', () => api.store.files().length === 2);
  assert.match(assertError(await api.get('traces'), 429, 'busy'), /2 connections.*--max-connections/);
  await uploads[0].leave();
  await until('there is room', async () => (await api.get('traces')).status === 200);
  await uploads[1].leave();
});

describe('waiting', { concurrency: true }, () => {
  test('a head that drips is cut off, also after an earlier request', async (t) => {
    const api = await Api.start(t, ['--idle-timeout=1']);
    const first = drip(t, await open(t, api, `${HEALTH}X: `), 'x');
    const second = drip(t, await open(t, api, `${HEALTH}\r\nGET /`), 'x');
    await until('both are closed', () => !countOpen([first, second]));
    assert.match(second.received, /^HTTP\/1.1 200/);
  });

  test('so is a TLS handshake, which also gives way', async (t) => {
    const { certificate, key } = makeCertificate();
    const tls = ['--tls-cert', certificate, '--tls-key', key];
    const api = await Api.start(t, [...tls, '--idle-timeout=1', '--max-connections=2']);
    api.caCertificate = readFileSync(certificate);
    const recordHeader = Buffer.from([22, 3, 1, 16, 0]);
    const stuck = await openMany(t, api, 80, recordHeader);
    assert.equal((await api.get('health')).status, 200);
    for (const socket of stuck) drip(t, socket, '\0');
    await until('all are closed', () => !countOpen(stuck));
  });

  test('wrong tokens share one pace, and a right one passes them', async (t) => {
    const api = await Api.start(t, ['--token-file', tokenFile()]);
    const cookie = { Cookie: `traced-${new URL(api.daemon.url).port}=9999999999.${'0'.repeat(64)}` };
    const start = performance.now();
    const guesses = [1, 2, 3].flatMap(() => [
      api.get('traces', bearer(WRONG)),
      api.get('traces', cookie),
      api.get('session', bearer(WRONG)),
      api.post('session', JSON.stringify({ token: WRONG })),
    ]);
    await Promise.race(guesses);
    const all = Promise.all(guesses);
    const right = Promise.all([
      api.get('traces', bearer(READER)),
      api.post('session', JSON.stringify({ token: READER }), cookie),
    ]);
    assert.deepEqual((await Promise.race([right, all])).map(({ status }) => status), [200, 200]);
    assert.deepEqual((await all).slice(0, 4).map(({ status }) => status), [401, 401, 200, 401]);
    assert.ok(performance.now() - start >= (guesses.length - 5) * 250);
  });
});
