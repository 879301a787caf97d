import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { makeCertificate } from '../support/certificate.js';
import { assertFails, Store } from '../support/store.js';
import { scratchFile, SMALL } from '../support/traces.js';

const WRITER = 'writer-0123456789abcdef';
const READER = 'reader-0123456789abcdef';
const TOKENS = `# the lab\nread-write ${WRITER} training jobs\r\n\nread-only\t${READER}\n`;

function tokenFile(contents = TOKENS) {
  const file = scratchFile(contents, 'tokens');
  chmodSync(file, 0o600);
  return file;
}

function bearer(token) {
  return { authorization: `Bearer ${token}` };
}

/** Gives the Set-Cookie header, and the headers that send it back. */
async function signIn(api, token, headers) {
  const reply = await api.post('session', JSON.stringify({ token }), headers);
  assert.equal(reply.status, 200, reply.text);
  const [line] = reply.headers['set-cookie'];
  return { line, headers: { cookie: line.split(';')[0] } };
}

function failsToStart(args, message, status = 2) {
  const result = new Store().run(['--httpd', '--http-port=0', ...args]);
  assertFails(result, message, status);
  return result.stderr;
}

test('tokens', async (t) => {
  const stranger = await Api.start(t, ['--token-file', tokenFile()]);
  const [writer, reader] = [WRITER, READER].map((token) => new Api(stranger.daemon, token));
  const trace = await writer.upload(SMALL);
  const { paths } = await stranger.read('openapi.json');
  const operations = Object.entries(paths).flatMap(([path, item]) =>
    ['get', 'post', 'patch', 'delete']
      .filter((method) => item[method])
      .map((method) => [method.toUpperCase(), path.replace('{id}', trace.id).replace(/^.*api\/v1/, '')]),
  );

  await t.test('every route but three needs one', async () => {
    assert.ok(operations.length > 20);
    for (const [method, path] of operations) {
      if (['/health', '/session', '/openapi.json'].includes(path)) continue;
      const reply = await stranger.send(method, path === '/metrics' ? path : path.slice(1));
      assertError(reply, 401, 'unauthorized');
      assert.match(reply.headers['www-authenticate'], /^Bearer/);
    }
    assert.equal((await stranger.get('/')).status, 200);
    assert.deepEqual(await stranger.read('health'), { status: 'ok' });
  });

  await t.test('only the exact token will do, and only in its header', async () => {
    for (const wrong of ['', WRITER.slice(0, -1), `${WRITER}0`, WRITER.toUpperCase(), 'read-only']) {
      assertError(await stranger.get('traces', bearer(wrong)), 401, 'unauthorized');
    }
    assertError(await stranger.get(`traces?token=${WRITER}`), 401, 'unauthorized');
    assert.equal((await stranger.get('traces', { authorization: `bearer ${READER}` })).status, 200);
  });

  await t.test('a read-only one reads and queries, and changes nothing', async () => {
    assert.deepEqual(await reader.rows('SELECT count(*) FROM slices'), [[3]]);
    for (const [method, path, body] of [
      ['POST', 'traces', SMALL],
      ['POST', 'merges', JSON.stringify({ traces: [trace.id] })],
      ['POST', 'traces/latest/symbolize'],
      ['PATCH', 'traces/latest', '{"name": "mine"}'],
      ['DELETE', 'traces/latest'],
    ]) {
      assert.match(assertError(await reader.send(method, path, body), 403, 'forbidden'), /read-only/);
    }
    assert.deepEqual(await reader.list(), [trace]);
  });

  await t.test('a client that is still sending gets to read the refusal', async () => {
    assertError(await stranger.post('traces', Buffer.alloc(32 << 20)), 401, 'unauthorized');
  });

  await t.test('signing in gives a cookie that is not the token', async () => {
    assert.deepEqual(await stranger.read('session'), { required: true, access: 'none', name: null });
    assertError(await stranger.post('session', '{"token": "guess"}'), 401, 'unauthorized');
    assertError(await stranger.post('session', WRITER), 400, 'bad_request');
    const { line, headers } = await signIn(stranger, WRITER);
    assert.match(line, /; Path=\/; Max-Age=\d+; HttpOnly; SameSite=Strict$/);
    assert.ok(!line.includes(WRITER));
    const { json } = await stranger.get('session', headers);
    assert.deepEqual(json, { required: true, access: 'write', name: 'training jobs' });
    const out = await stranger.send('DELETE', 'session', undefined, headers);
    assert.match(out.headers['set-cookie'][0], /^traced-\d+=; .*Max-Age=0;/);
  });

  await t.test('a cookie has the rights of its token, and none for another site', async () => {
    const { headers } = await signIn(stranger, READER);
    assert.equal((await stranger.get('traces', headers)).status, 200);
    assertError(await stranger.send('DELETE', 'traces/latest', undefined, headers), 403, 'forbidden');
    const foreign = { ...(await signIn(stranger, WRITER)).headers, origin: 'http://other.example' };
    assertError(await stranger.send('DELETE', 'traces/latest', undefined, foreign), 403, 'forbidden');
  });

  await t.test('a cookie expires, and cannot be altered', async () => {
    const [name, value] = (await signIn(stranger, WRITER)).headers.cookie.split('=');
    const [expiry, signature] = value.split('.');
    const hmac = (key, text) => createHmac('sha256', key).update(text).digest('hex');
    const signed = (time) => `${time}.${hmac(hmac('traced token', WRITER), time)}`;
    assert.equal(signed(expiry), value);
    for (const wrong of [signed('1000'), `${Number(expiry) + 1}.${signature}`, `${expiry}.`, WRITER]) {
      assertError(await stranger.get('traces', { cookie: `${name}=${wrong}` }), 401, 'unauthorized');
    }
  });

  await t.test('the log has their names, and never the tokens', async () => {
    await stranger.daemon.stop();
    assert.match(stranger.daemon.log(), /127\.0\.0\.1 training jobs "POST \/api\/v1\/traces" 201/);
    assert.doesNotMatch(stranger.daemon.log(), /0123456789abcde/i);
  });
});

test('a change to the token file holds from the next request on', async (t) => {
  const file = tokenFile();
  const api = await Api.start(t, ['--token-file', file]);
  const cookie = (await signIn(api, READER)).headers;
  const statuses = () =>
    Promise.all(
      [bearer(WRITER), bearer(READER), cookie].map(async (h) => (await api.get('traces', h)).status),
    );
  writeFileSync(file, `read-write ${WRITER}\n`);
  assert.deepEqual(await statuses(), [200, 401, 401]);
  writeFileSync(file, `${TOKENS}half a line`);
  assert.deepEqual(await statuses(), [401, 401, 401]);
  rmSync(file);
  assert.deepEqual(await statuses(), [401, 401, 401]);
  writeFileSync(file, TOKENS);
  assert.deepEqual(await statuses(), [200, 200, 200]);
});

test('a wrong token file stops the daemon, and is not quoted', () => {
  for (const [contents, message] of [
    ['# nobody\n', /has no token/],
    [`${WRITER}\n`, /line 1: expected 'read-only TOKEN/],
    [`${TOKENS}read-only short`, /line 5: .*at least 16/],
    [`${TOKENS}read-only ${WRITER}`, /line 5: .*earlier line/],
  ]) {
    assert.ok(!failsToStart(['--token-file', tokenFile(contents)], message).includes(WRITER));
  }
  failsToStart(['--token-file', 'missing'], /cannot open missing/, 1);
  failsToStart(['--token-file', tokenFile(), '--no-auth'], /contradict/);
});

test('a token file allows an address beyond loopback', () => {
  // Reserved for documentation, so that binding is as far as it gets.
  failsToStart(['--token-file', tokenFile(), '--http-ip-address=192.0.2.1'], /cannot listen/, 1);
});

test('without a token file, everybody is signed in', async (t) => {
  const api = await Api.start(t);
  assert.deepEqual(await api.read('session'), { required: false, access: 'write', name: null });
});

test('TLS', async (t) => {
  const { certificate, key } = makeCertificate();
  const tls = ['--tls-cert', certificate, '--tls-key', key];
  const api = await Api.start(t, [...tls, '--token-file', tokenFile(), '--max-upload-size=1M']);
  Object.assign(api, { token: WRITER, caCertificate: readFileSync(certificate) });

  await t.test('carries uploads, queries and downloads', async () => {
    assert.match(api.daemon.url, /^https:/);
    await api.upload(SMALL);
    assert.deepEqual(await api.rows('SELECT count(*) FROM slices'), [[3]]);
    assert.equal((await api.get('traces/latest/original')).text, SMALL);
    assert.match((await signIn(api, READER)).line, /; Secure$/);
  });

  await t.test('carries a refusal in the middle of a body', async () => {
    const { outgoing, reply } = api.open('POST', 'traces');
    outgoing.write(Buffer.alloc(2 << 20));
    assertError(await reply, 413, 'too_large');
  });

  await t.test('is all that the port speaks', async () => {
    await assert.rejects(fetch(`${api.daemon.api.replace('https', 'http')}/health`));
  });

  await t.test('needs a certificate and its own key', () => {
    failsToStart(['--tls-cert', certificate], /go together/);
    failsToStart(['--tls-cert', certificate, '--tls-key', makeCertificate().key], /do not match/);
    failsToStart(['--tls-cert', key, '--tls-key', certificate], /need a PEM certificate/);
  });
});

test('a path prefix', async (t) => {
  const api = await Api.start(t, ['--path-prefix', '/lab/traced/', '--token-file', tokenFile()]);
  api.token = WRITER;
  assert.match(api.daemon.url, /:\d+\/lab\/traced\/$/);
  const { headers, json } = await api.post('traces?wait=1', SMALL);
  assert.equal(headers.location, `/lab/traced/api/v1/traces/${json.id}`);
  assert.deepEqual(await api.read(`/api/v1/traces/${json.id}`), json);
  assert.equal((await api.get('/lab/traced')).headers.location, '/lab/traced/');
  assertError(await api.get('/lab/traced2/api/v1/traces'), 404, 'not_found');
  assert.match((await signIn(api, READER)).line, /; Path=\/lab\/traced\/;/);
  for (const prefix of ['traced', '//other.example', '/a;b']) {
    failsToStart(['--path-prefix', prefix], /needs a plain path/);
  }
});
