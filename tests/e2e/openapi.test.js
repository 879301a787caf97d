// Holds docs/openapi.json against the table of routes, and against what a daemon really answers.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, it } from 'node:test';

import { Api } from '../support/api.js';
import { DOCUMENT, violationsOf, OPERATIONS, resolved } from '../support/openapi.js';
import { speedscope } from '../support/profiles.js';
import { bearer, READER, tokenFile, WRITER } from '../support/tokens.js';
import { ROOT } from '../support/traced.js';
import { chromeTrace, CUT_SHORT, fixture, scratchFile, slice, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const WITH_COUNTER = chromeTrace([
  slice('step', 0, 100),
  { ph: 'B', name: 'open', ts: 5, pid: 1, tid: 2 },
  { ph: 'C', name: 'queue', ts: 10, pid: 1, args: { length: 1.5 } },
]);
// clickhouse.test.js checks the others.
const OWN_OPERATIONS = OPERATIONS.filter(({ tags }) => !tags.includes('ClickHouse'));
const JIT_CODE = 'app 7 1.0: 1 cycles:\n\t1010 [unknown] (/tmp/perf-7.map)\n\n';
const RECORDINGS = ['torch.json.gz', 'app.cpuprofile.gz', 'memory-gc-line.Rprof.gz'];

/** Calls operations by their ids, and fails on any request or reply that the document lacks. */
class Client {
  constructor(api) {
    this.api = api;
  }

  static async start(t, args = []) {
    return new Client(await Api.start(t, ['--token-file', tokenFile(), ...args]));
  }

  async send(operationId, parameters = {}, body = undefined, headers = bearer(WRITER)) {
    const operation = OPERATIONS.find((other) => other.operationId === operationId);
    const isJson = body?.constructor === Object;
    if (isJson) {
      assert.deepEqual(
        violationsOf(body, operation.requestBody.content['application/json'].schema),
        [],
      );
    }
    const target = targetOf(operation, parameters);
    const bytes = isJson ? JSON.stringify(body) : body;
    const reply = await this.api.send(operation.method, target, bytes, headers);
    assertDocumented(operation, reply, `${operation.method} ${target}: ${reply.status}`);
    return reply;
  }

  async expect(status, ...call) {
    const reply = await this.send(...call);
    assert.equal(reply.status, status, `${JSON.stringify(call.slice(0, 2))}: ${reply.text}`);
    return reply;
  }

  async add(content) {
    return (await this.expect(201, 'addTrace', { wait: 1 }, content)).json.id;
  }
}

function targetOf(operation, { id = 'latest', ...parameters }) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    const parameter = operation.parameters.find((other) => other.name === name);
    assert.ok(parameter, `${operation.operationId} has no parameter ${name}`);
    assert.deepEqual(violationsOf(value, parameter.schema, name), []);
    for (const item of parameter.explode === false ? [value] : [value].flat()) {
      query.append(name, item);
    }
  }
  return `${operation.path.replace('{id}', id)}?${query}`;
}

function assertDocumented(operation, reply, what) {
  assert.ok(operation.responses[reply.status], `${what} is not documented: ${reply.text}`);
  const { content, headers = {} } = resolved(operation.responses[reply.status]);
  const [type] = reply.headers['content-type'].split(';');
  assert.ok(content[type], `${what} is ${type}`);
  for (const [name, { required = true }] of Object.entries(headers)) {
    assert.ok(!required || reply.headers[name.toLowerCase()], `${what} lacks ${name}`);
  }
  if (type !== 'application/json' || !content[type].schema) return;
  assert.deepEqual(violationsOf(reply.json, content[type].schema, what), []);
}

/** For each operation, parameters and a body with which it succeeds on the latest trace. */
function usualCall({ operationId }, more = {}) {
  const [parameters, body] =
    {
      addTrace: [{ wait: 1 }, SMALL],
      changeTrace: [{}, { name: 'renamed', tags: ['nightly'] }],
      mergeTraces: [{ wait: 1 }, { traces: ['latest'], name: 'merge' }],
      symbolizeTrace: [{ wait: 1, filename: 'perf-7.map' }, '1000 100 hot\n'],
      queryByParameter: [{ sql: `SELECT 1, 1.5, 'text', NULL, x'00'` }],
      query: [{ origins: 1 }, 'SELECT *, 1 FROM slices LIMIT 10'],
      queryEachByParameter: [{ sql: 'SELECT count(*) FROM slices' }],
      queryEach: [{}, 'SELECT * FROM slices LIMIT 10'],
      exportTogether: [{ format: 'folded' }],
      getAnnotation: [{ search: '.' }],
      findSlice: [{ name: 'e' }],
      exportTrace: [{ format: 'folded' }],
      signIn: [{}, { token: READER }],
    }[operationId] ?? [];
  return [operationId, { ...parameters, ...more }, body];
}

/** Values that the documented schema of a parameter allows. */
function valuesFor({ schema: reference }) {
  const schema = resolved(reference);
  if (schema.enum) return schema.enum;
  if (schema.type === 'array') return [[schema.items.type === 'integer' ? 1 : '.']];
  if (schema.type === 'integer') return [schema.minimum ?? 1, schema.maximum ?? 2];
  return ['1'];
}

/** For a route over several traces: the parameters, changed so that they choose a trace. */
function choosingOne({ id, ...parameters }) {
  if (id) return { ...parameters, trace: [id] };
  if (parameters.fail_above) return { ...parameters, tag: ['torch'], together: 1 };
  if (parameters.name) return { name: '*', tag: ['torch'] };
  if (parameters.tag) return { tag: ['torch'] };
  return parameters.trace ? parameters : { ...parameters, tag: ['torch'] };
}

describe('the OpenAPI document', () => {
  it('has the routes of the daemon, and no others', () => {
    const source = readFileSync(join(ROOT, 'src/http/router.c'), 'utf8');
    const ours = source.slice(0, source.indexOf("// Perfetto's protocol"));
    const routes = [...ours.matchAll(/^ *\{"([A-Z]+)", "(\/[^"]*)",/gm)];
    assert.deepEqual(
      OPERATIONS.map(({ method, path }) => `${method} ${path.replace('{id}', '*')}`).sort(),
      routes.map(([, method, path]) => `${method} ${path}`).sort(),
    );
  });

  it('has every code of an error', () => {
    const source = readFileSync(join(ROOT, 'src/base/error.c'), 'utf8');
    const codes = [...source.matchAll(/\[ERROR_(?!NONE)\w+\] = "(\w+)"/g)].map(([, code]) => code);
    const documented = DOCUMENT.components.schemas.Failure.properties.code.enum;
    assert.deepEqual([...documented].sort(), codes.sort());
  });

  it('is checked by something that finds faults', () => {
    const session = { required: true, access: 'read', name: null };
    const faults = (value) => violationsOf(value, { $ref: '#/components/schemas/Session' }).join();
    assert.equal(faults(session), '');
    assert.equal(faults({ ...session, extra: 1 }), 'body.extra is not documented');
    assert.match(faults({ ...session, name: undefined }), /^body breaks required/);
    assert.match(faults({ ...session, required: null }), /^body.required breaks type/);
    assert.match(faults({ ...session, access: 'all' }), /^body.access breaks enum/);
  });

  it('is what the daemon serves', async (t) => {
    const client = await Client.start(t);
    assert.deepEqual((await client.expect(200, 'getOpenApi')).json, DOCUMENT);
  });

  it('describes the reply of every operation, and who may call it', async (t) => {
    const client = await Client.start(t);
    const { headers } = await client.expect(200, 'signIn', {}, { token: WRITER });
    const [Cookie] = headers['set-cookie'][0].split(';');
    const { name } = DOCUMENT.components.securitySchemes.cookie;
    assert.equal(Cookie.split('=')[0], name.replace('9011', new URL(client.api.daemon.url).port));
    for (const operation of OWN_OPERATIONS) {
      const symbolizes = operation.operationId === 'symbolizeTrace';
      await client.add(symbolizes ? JIT_CODE : SMALL);
      const call = usualCall(operation);
      const success = Number(Object.keys(operation.responses)[0]);
      const isOpen = operation.security?.length === 0;
      await client.expect(isOpen ? success : 401, ...call, {});
      await client.expect(operation.responses[403] ? 403 : success, ...call, bearer(READER));
      await client.expect(success, ...call, operation.operationId === 'signOut' ? {} : { Cookie });
      // That trace and its copy lack the metric of the others, which later operations add up.
      for (let i = 0; symbolizes && i < 2; i++) await client.expect(200, 'deleteTrace');
    }
  });

  it('describes what is read from traces of each kind', async (t) => {
    const client = await Client.start(t);
    const recordings = RECORDINGS.map((name) => readFileSync(fixture(name)));
    for (const content of [WITH_COUNTER, CUT_SHORT, ...recordings]) {
      const id = await client.add(content);
      for (const operation of OPERATIONS) {
        if (operation.method !== 'GET' || !operation.path.includes('{id}')) continue;
        const [operationId, parameters] = usualCall(operation, { id });
        const { status } = await client.send(operationId, parameters);
        assert.ok(status === 200 || operationId === 'getMemory', `${operationId}: ${status}`);
      }
    }
  });

  it('has only parameters and values that the daemon takes', async (t) => {
    const client = await Client.start(t);
    const [name, file] = ['load', 'app.rb'];
    const id = await client.add(speedscope({ 'main;load': 1 }, { file }));
    const torch = readFileSync(fixture('torch.json.gz'));
    await client.expect(201, 'addTrace', { wait: 1, tag: ['torch'] }, torch);
    // These have to name something in the trace, or need another parameter.
    const special = {
      at: { at: 'peak' },
      base: { base: 'latest' },
      callees_of: { id, callees_of: name },
      callers_of: { id, callers_of: name },
      clickhouse: { clickhouse: 0 },
      fail_above: { fail_above: '5%', base: 'latest' },
      id: {},
      in_file: { id, in_file: file, callers_of: name },
      metric: { metric: 'duration' },
      min_share: { min_share: '0.5', fail_above: '5', base: 'latest' },
      normalize: { normalize: 1, base: 'latest' },
      preset: { preset: ['go', 'python'] },
      rank: { rank: ['0'] },
      since: { since: '2000-01-01' },
      sql: {},
      then: { then: 'SELECT * FROM results JOIN traces ON id = trace_id' },
      trace: { trace: [id, id] },
      until: { until: '2100-01-01T00:00:00Z' },
      zoom: { zoom: '0.0' },
    };
    for (const operation of OWN_OPERATIONS.filter(({ method }) => method === 'GET')) {
      for (const parameter of operation.parameters) {
        const plain = valuesFor(parameter).map((value) => ({ [parameter.name]: value }));
        for (const parameters of [special[parameter.name] ?? plain].flat()) {
          const isOfMany = operation.tags.includes('Several traces');
          const chosen = isOfMany ? choosingOne(parameters) : parameters;
          await client.expect(200, ...usualCall(operation, chosen));
        }
      }
    }
  });

  it('describes imports that are queued, read from a path, or failed', async (t) => {
    const path = scratchFile(SMALL);
    const client = await Client.start(t, ['--allow-path', dirname(path)]);
    await client.expect(201, 'addTrace', { path, name: 'local', tag: ['a', 'b'], wait: 1 });
    await client.expect(404, 'getOriginal');
    await client.expect(202, 'mergeTraces', { name: 'm', tag: ['c'] }, { traces: ['latest'] });
    const { id } = (await client.expect(202, 'addTrace', {}, '<html>')).json;
    await until('it has failed', async () => (await client.send('getTrace', { id })).json.error);
    await client.expect(409, 'getTracks', { id });
    assert.equal((await client.expect(200, 'listTraces')).json.traces.length, 3);
  });

  it('describes refusals', async (t) => {
    const client = await Client.start(t, ['--max-upload-size', '1K']);
    await client.expect(404, 'getTrace', { id: 'missing' });
    await client.expect(401, 'signIn', {}, { token: 'not one of the tokens' });
    await client.expect(413, 'addTrace', {}, SMALL.padEnd(2000));
    await client.expect(422, 'addTrace', { wait: 1 }, '<html>');
    await client.add(SMALL);
    await client.expect(400, 'query', {}, 'SELECT nothing');
    const full = await Client.start(t, ['--max-store-size', '1']);
    await full.expect(507, 'addTrace', {}, SMALL);
  });
});
