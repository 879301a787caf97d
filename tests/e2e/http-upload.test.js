import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { deflateRawSync, deflateSync, gzipSync } from 'node:zlib';

import { Api, assertError } from '../support/api.js';
import { ID } from '../support/store.js';
import { bearer, READER, tokenFile, WRITER } from '../support/tokens.js';
import { EXAMPLE } from '../support/traced.js';
import { chromeTrace, CUT_SHORT, SMALL, ticks } from '../support/traces.js';
import { until } from '../support/until.js';

const FORM = { 'Content-Type': 'multipart/form-data; boundary=BOUNDARY' };

/** Each part is its Content-Disposition parameters and its contents. */
function form(...parts) {
  const pieces = parts.flatMap(([parameters, contents]) => [
    `--BOUNDARY\r\nContent-Disposition: form-data; ${parameters}\r\n\r\n`,
    contents,
    '\r\n',
  ]);
  return Buffer.concat([...pieces, '--BOUNDARY--\r\n'].map((piece) => Buffer.from(piece)));
}

test('uploads that succeed', async (t) => {
  const api = await Api.start(t);
  const example = readFileSync(EXAMPLE);

  await t.test('wait=1 answers 201 and the ready trace', async () => {
    const reply = await api.post('traces?name=run-1&wait=1', SMALL);
    assert.equal(reply.status, 201);
    const { id, created, recorded, ...trace } = reply.json;
    assert.match(id, ID);
    assert.equal(recorded, created);
    assert.match(created, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
    const absent = { counters: 0, samples: 0, allocations: 0, flows: 0 };
    assert.deepEqual(trace, {
      name: 'run-1',
      tags: [],
      upload: { size: SMALL.length, sha256: createHash('sha256').update(SMALL).digest('hex') },
      evicted: false,
      rank: null,
      ranks: null,
      run: null,
      format: 'chrome',
      state: 'ready',
      progress: 1,
      error: null,
      start: '10000',
      end: '110000',
      counts: { slices: 3, tracks: 1, threads: 1, processes: 1, sources: 1, ...absent },
      metrics: [{ name: 'duration', unit: 'ns' }],
      warnings: [],
      missing_symbols: [],
    });
    assert.deepEqual(await api.read(reply.headers.location), reply.json);
  });

  await t.test('without wait the answer is 202, and progress rises to 1', async () => {
    const reply = await api.post('traces', chromeTrace(ticks(100_000)));
    assert.equal(reply.status, 202);
    let reached = 0;
    const ready = await until('the trace is ready', async () => {
      const trace = await api.read(`traces/${reply.json.id}`);
      assert.ok(trace.progress >= reached && trace.progress <= 1, `${trace.progress}`);
      reached = trace.progress;
      return trace.state === 'ready' && trace;
    });
    assert.deepEqual([ready.progress, ready.counts.slices], [1, 100_000]);
  });

  await t.test('a chunked body', async () => {
    const { outgoing, reply } = api.open('POST', 'traces?wait=1');
    for (let at = 0; at < example.length; at += 999) outgoing.write(example.subarray(at, at + 999));
    outgoing.end();
    const { counts, warnings } = (await reply).json;
    assert.deepEqual([counts.slices, warnings], [2346, []]);
  });

  await t.test('a raw body that curl --data-binary labels as a form', async () => {
    const headers = { 'Content-Type': 'application/x-www-form-urlencoded' };
    assert.equal((await api.post('traces?wait=1', example, headers)).json.counts.slices, 2346);
  });

  await t.test('a multipart form, whose file name is the default name', async () => {
    const body = form(['name="file"; filename="a.gz"', example]);
    const { name, counts, warnings } = (await api.post('traces?wait=1', body, FORM)).json;
    assert.deepEqual([name, counts.slices, warnings], ['a.gz', 2346, []]);
    assert.equal((await api.post('traces?wait=1&name=b', body, FORM)).json.name, 'b');
  });

  await t.test('a form as .NET writes it, with fields around the file', async () => {
    const body = form(['name=tag', 'a,b'], ['name=file; filename=t.json', SMALL], ['name=name', 'é'],
      ['name=tag', 'c'], ['name=recorded', '2020-01-02T03:04:05Z']);
    const headers = { 'Content-Type': 'multipart/form-data; boundary="BOUNDARY"; charset=UTF-8' };
    const { name, tags, recorded } = (await api.post('traces?wait=1&tag=q', body, headers)).json;
    assert.deepEqual([name, tags, recorded], ['é', ['q', 'a', 'b', 'c'], '2020-01-02T03:04:05Z']);
    assert.equal((await api.post('traces?name=given', body, headers)).json.name, 'given');
  });

  await t.test('other fields of a form are ignored, and named', async () => {
    const file = ['name=file', SMALL];
    const send = async (...parts) => {
      const { status, json, headers } = await api.post('traces?wait=1', form(...parts), FORM);
      assert.deepEqual([status, json.counts.slices], [201, 3]);
      return headers['traced-ignored-fields'];
    };
    assert.equal(await send(file), undefined);
    assert.equal(await send(['name=tags', '\0'.repeat(99_999)], file, ["name*=UTF-8''a%0D%0Ab", 'x']), 'tags, a??b');
    await until('it is logged', () => /ignored form fields .*: tags, a\?\?b$/m.test(api.daemon.log()));
    assert.match(await send(...Array(99).fill(['name=note', 'x']), file), /^(note, ){33}n$/);
  });

  await t.test('a Content-Encoding that does not describe the body is ignored', async () => {
    for (const [encoding, body, headers] of [
      ['UTF-8', SMALL],
      ['gzip', form(['name=file', gzipSync(SMALL)]), FORM],
    ]) {
      const reply = await api.post('traces?wait=1', body, { 'Content-Encoding': encoding, ...headers });
      assert.deepEqual([reply.status, reply.json.counts?.slices], [201, 3]);
    }
  });

  await t.test('Content-Encoding is undone, however the body is divided', async () => {
    const trace = SMALL.padEnd(300_000);
    const inForm = form(['name=file', trace]);
    for (const [encoding, body, headers] of [
      ['deflate', deflateSync(trace)],
      ['Deflate', deflateRawSync(trace)],
      ['deflate', deflateSync(inForm), FORM],
      ['gzip', Buffer.concat([gzipSync(inForm.subarray(0, 9)), gzipSync(inForm.subarray(9))]), FORM],
    ]) {
      const { outgoing, reply } = api.open('POST', 'traces?wait=1', { 'Content-Encoding': encoding, ...headers });
      outgoing.write(body.subarray(0, 1));
      outgoing.write(body.subarray(1, 20));
      outgoing.end(body.subarray(20));
      assert.equal((await reply).status, 201, (await reply).text);
      assert.equal((await api.get('traces/latest/original')).text, trace);
    }
    const reply = await api.post('traces/latest/query', gzipSync('SELECT 7'), { 'Content-Encoding': 'gzip' });
    assert.deepEqual(reply.json.rows, [[7]]);
  });

  await t.test('a name is only a label', async () => {
    const name = '../"<é> +&\n';
    assert.equal((await api.upload(SMALL, name)).name, name);
  });

  await t.test('repairs are listed, and the original is kept', async () => {
    const { id, counts, warnings } = await api.upload(CUT_SHORT);
    assert.equal(counts.slices, 2);
    assert.deepEqual(Object.keys(warnings[0]), ['kind', 'count', 'first_offset', 'message']);
    assert.deepEqual([warnings.length, warnings[0].kind, warnings[0].count], [1, 'truncated', 1]);
    assert.equal((await api.get(`traces/${id}/original`)).text, CUT_SHORT);
  });
});

test('uploads that fail leave nothing', async (t) => {
  const api = await Api.start(t, ['--strict']);

  await t.test('wait=1 answers 422 and the reason', async () => {
    for (const [body, message] of [
      ['', /empty/],
      ['<html></html>', /HTML/],
      [CUT_SHORT, /--strict/],
    ]) {
      assert.match(assertError(await api.post('traces?wait=1', body), 422, 'bad_input'), message);
    }
    api.store.assertEmpty();
  });

  await t.test('without wait the failure is listed until it is deleted', async () => {
    const { id } = (await api.post('traces', '<html></html>')).json;
    const failed = await api.untilState(id, 'failed');
    assert.equal(failed.error.code, 'bad_input');
    assert.match(failed.error.message, /HTML/);
    assert.deepEqual(await api.list(), [failed]);
    assert.equal((await api.get(`traces/${id}/original`)).text, '<html></html>');
    assert.match(assertError(await api.query('SELECT 1', id), 409, 'not_ready'), /HTML/);
    assert.deepEqual((await api.send('DELETE', `traces/${id}`)).json, failed);
    api.store.assertEmpty();
  });

  await t.test('a form needs exactly one whole file', async () => {
    const file = ['name="file"; filename="a"', SMALL];
    for (const body of [
      form(['name="name"', 'x']),
      form(file, file),
      form(file).subarray(0, -30),
    ]) {
      assertError(await api.post('traces', body, FORM), 400, 'bad_request');
    }
    api.store.assertEmpty();
  });

  await t.test('a body that does not fit its Content-Encoding', async () => {
    const packed = deflateSync(SMALL);
    const send = (body, encoding) => api.post('traces', body, { 'Content-Encoding': encoding });
    for (const body of [packed.subarray(0, -1), Buffer.concat([packed, packed]), Buffer.alloc(9, 255)]) {
      assert.match(assertError(await send(body, 'deflate'), 422, 'bad_input'), /Content-Encoding/);
    }
    assertError(await send(SMALL, 'br'), 400, 'bad_request');
    api.store.assertEmpty();
  });

  await t.test('the client leaves in the middle', async () => {
    const { outgoing, leave } = api.open('POST', 'traces', { 'Content-Length': SMALL.length });
    outgoing.write(CUT_SHORT);
    await until('the upload begins', () => api.store.files().length);
    await leave();
    await until('the upload is gone', () => !api.store.files().length);
    api.store.assertEmpty();
  });
});

test('uploads that are refused while they arrive', async (t) => {
  const tokens = tokenFile();
  const api = await Api.start(t, ['--token-file', tokens, '--max-upload-size=1M']);

  await t.test('a small body that inflates past the limit', async () => {
    const headers = { 'Content-Encoding': 'deflate', ...bearer(WRITER) };
    assertError(await api.post('traces', deflateSync(Buffer.alloc(2 << 20)), headers), 413, 'too_large');
    api.store.assertEmpty();
  });

  async function beginAndRevoke(remaining) {
    tokenFile(undefined, tokens);
    const upload = api.open('POST', 'traces', bearer(WRITER));
    upload.outgoing.write(SMALL);
    await until('the upload begins', () => api.store.files().length);
    tokenFile(remaining, tokens);
    return upload;
  }

  await t.test('the token is revoked just before the end', async () => {
    const { outgoing, reply } = await beginAndRevoke(`read-only ${READER}`);
    outgoing.end();
    assert.match(assertError(await reply, 401, 'unauthorized'), /revoked/);
    api.store.assertEmpty();
  });

  await t.test('the token becomes read-only, and the body never ends', async () => {
    const { outgoing, reply } = await beginAndRevoke(`read-only ${WRITER}`);
    const drip = setInterval(() => outgoing.write(' '), 20);
    assertError(await reply.finally(() => clearInterval(drip)), 403, 'forbidden');
    api.store.assertEmpty();
  });
});
