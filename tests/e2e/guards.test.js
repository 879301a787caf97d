import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { assertFails, Store } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { scratchFifo, scratchFile, SMALL } from '../support/traces.js';

function importPath(api, path, more = '') {
  return api.post(`traces?wait=1&path=${encodeURIComponent(path)}${more}`);
}

test('headers', async (t) => {
  const api = await Api.start(t, ['--allow-host', 'traces.example']);
  const { origin, port } = new URL(api.daemon.url);
  const trace = await api.upload(SMALL);

  await t.test('Host must be loopback or allowed, with any port', async () => {
    for (const Host of ['localhost', 'LOCALHOST:1', `[::1]:${port}`, 'traces.example:443']) {
      assert.equal((await api.get('traces', { Host })).status, 200, Host);
    }
    const alike = ['localhost.other.example', '127.0.0.1.other.example', 'a.traces.example'];
    for (const Host of [...alike, '192.0.2.1', 'localhost:1@other.example', '[::1]x']) {
      assertError(await api.get('traces', { Host }), 403, 'forbidden');
      assertError(await api.get('/', { Host }), 403, 'forbidden');
    }
  });

  await t.test('Origin must be the daemon itself', async () => {
    assert.equal((await api.get('traces', { Origin: origin })).status, 200);
    for (const Origin of ['http://other.example', 'null', 'http://127.0.0.1:1', `${origin}0`]) {
      const reply = await api.send('DELETE', 'traces/latest', undefined, { Origin });
      assertError(reply, 403, 'forbidden');
      assert.equal(reply.headers['access-control-allow-origin'], undefined);
      assertError(await api.post('traces', undefined, { Origin }), 403, 'forbidden');
    }
    assert.deepEqual(await api.list(), [trace]);
  });

  await t.test('another site may link to the page, but not use the API', async () => {
    for (const [site, status] of [
      ['same-origin', 200],
      ['none', 200],
      ['same-site', 403],
      ['cross-site', 403],
    ]) {
      assert.equal((await api.get('traces', { 'Sec-Fetch-Site': site })).status, status, site);
      assert.equal((await api.get('/', { 'Sec-Fetch-Site': site })).status, 200, site);
    }
  });
});

test('?path=', async (t) => {
  const root = scratchDirectory();
  const [allowed, sibling] = [join(root, 'data'), join(root, 'data-private')];
  for (const directory of [allowed, sibling]) mkdirSync(directory);
  const inside = scratchFile(SMALL, 'inside.json', allowed);
  const outside = scratchFile(SMALL, 'outside.json', sibling);
  symlinkSync(inside, join(allowed, 'to-inside'));
  symlinkSync(outside, join(allowed, 'to-outside'));
  symlinkSync(sibling, join(allowed, 'to-sibling'));
  const api = await Api.start(t, ['--allow-path', scratchDirectory(), '--allow-path', allowed]);

  await t.test('refuses what lies outside, without telling whether it exists', async () => {
    const messages = new Set();
    for (const path of [
      outside,
      `${sibling}/missing`,
      `${allowed}/../data-private/outside.json`,
      `${allowed}/to-outside`,
      `${allowed}/to-sibling/outside.json`,
      `${allowed}/to-sibling/missing`,
    ]) {
      messages.add(assertError(await importPath(api, path), 403, 'forbidden'));
    }
    assert.equal(messages.size, 1);
  });

  await t.test('reads only regular files', async () => {
    assertError(await importPath(api, scratchFifo(allowed)), 400, 'bad_request');
    assertError(await importPath(api, allowed), 400, 'bad_request');
    assertError(await importPath(api, `${allowed}/missing`), 404, 'not_found');
  });

  await t.test('takes no body', async () => {
    const reply = await api.post(`traces?path=${encodeURIComponent(inside)}`, SMALL);
    assertError(reply, 400, 'bad_request');
    api.store.assertEmpty();
  });

  await t.test('imports a file inside once, however it is reached', async () => {
    const { status, json } = await importPath(api, inside);
    assert.deepEqual([status, json.name, json.counts.slices], [201, 'inside.json', 3]);
    const again = (await importPath(api, `${allowed}/to-inside`, '&name=again')).json;
    assert.deepEqual([again.id, again.name], [json.id, 'again']);
  });
});

test('?path= is off without --allow-path', async (t) => {
  const reply = await importPath(await Api.start(t), scratchFile(SMALL));
  assert.match(assertError(reply, 403, 'forbidden'), /--allow-path/);
});

test('an address beyond loopback needs --no-auth', () => {
  // Reserved for documentation: no interface has them, so even a broken guard binds nothing.
  for (const address of ['192.0.2.1', '2001:db8::1']) {
    const args = ['--httpd', '--http-port=0', '--http-ip-address', address];
    assertFails(new Store().run(args), /--no-auth/, 2);
  }
});
