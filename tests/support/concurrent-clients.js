// Concurrent clients of one daemon, for the stress tests. Each client adds, changes and deletes its
// own traces, reads those of any client, and checks every reply.
import assert from 'node:assert/strict';

import { assertError } from './api.js';
import { Random } from './random.js';
import { asForm, assertTotals, BROKEN, FORM, stepTrace, TOTALS } from './step-traces.js';
import { until } from './until.js';

const MAX_OWNED = 3;
const COMMON = [stepTrace(2), stepTrace(60), stepTrace(300, { gzipped: true }), stepTrace(2500)];

/** The routes that read a trace, each with a check of its reply against the trace's `steps`. */
const READS = {
  '': ({ json }, { steps }) => assert.equal(json.counts.slices, 2 * steps),
  [`/query?sql=${encodeURIComponent(TOTALS)}`]: ({ json }, known) => assertTotals(json.rows, known),
  '/query?format=csv&sql=SELECT+*+FROM+slices': ({ text }, { steps }) =>
    assert.equal(text.match(/,work,/g).length, steps),
  '/tracks': ({ json }, { steps }) =>
    assert.equal(sum(json.tracks.map((track) => track.event_count)), 2 * steps),
  '/slices?width=500': ({ json }, { steps }) =>
    assert.equal(sum(json.slices.map((run) => run.count)), 2 * steps),
  '/overview?width=50': ({ json }, { steps }) => assert.equal(sum(json.counts), 2 * steps),
  '/search?name=work': ({ json }, { steps }) => assert.equal(json.count, steps),
  '/flamegraph': ({ json }, { steps }) =>
    assert.deepEqual(
      json.boxes.map((box) => box.total),
      [3000 * steps, 3000 * steps, 1000 * steps],
    ),
  '/top?hide=work': ({ json }, { steps }) => assert.equal(json.total, 3000 * steps),
  '/export?format=folded': ({ text }, { steps }) =>
    assert.equal(text, `step ${2000 * steps}\nstep;work ${1000 * steps}\n`),
  '/export?format=chrome': ({ json }, { steps }) =>
    assert.equal(json.traceEvents.filter(({ ph }) => ph === 'X').length, 2 * steps),
};

function sum(numbers) {
  return numbers.reduce((a, b) => a + b, 0);
}

function jsonOf(reply, status) {
  assert.equal(reply.status, status, reply.text);
  return reply.json;
}

class Client {
  owned = [];
  uploads = 0;

  /** `ready` is shared by all clients: the traces that are ready and not yet being deleted. */
  constructor(name, writer, reader, ready) {
    Object.assign(this, { name, writer, reader, ready, random: new Random(name) });
  }

  anyTrace() {
    return this.random.pick([...this.ready]);
  }

  /** A 404 is acceptable only if the owner of one of `traces` has begun to delete it. */
  isGone(reply, ...traces) {
    const gone = reply.status === 404 && traces.some((trace) => !this.ready.has(trace));
    return gone && assertError(reply, 404, 'not_found');
  }

  keep(id, contents) {
    const trace = { id, ...contents };
    this.owned.push(trace);
    this.ready.add(trace);
  }

  /** Half of the uploads come from COMMON, so that the daemon has duplicates to detect. */
  contents() {
    const variant = `${this.name} ${this.uploads++}`;
    return this.random.below(2)
      ? this.random.pick(COMMON)
      : stepTrace(1 + this.random.below(200), { variant });
  }

  async upload() {
    const contents = this.contents();
    const body = this.random.below(3) ? [contents.bytes] : [asForm(contents.bytes), FORM];
    this.keep(jsonOf(await this.writer.post('traces?wait=1', ...body), 201).id, contents);
  }

  async uploadAndPoll() {
    const contents = this.contents();
    const { id } = jsonOf(await this.writer.post('traces', contents.bytes), 202);
    await until(`${id} is ready`, async () => {
      const { state, error } = await this.reader.read(`traces/${id}`);
      assert.equal(error, null);
      return state === 'ready';
    });
    this.keep(id, contents);
  }

  async uploadAndCancel() {
    const { bytes } = this.random.below(3) ? this.contents() : BROKEN;
    const { id } = jsonOf(await this.writer.post('traces', bytes), 202);
    jsonOf(await this.writer.send('DELETE', `traces/${id}`), 200);
  }

  async uploadBroken() {
    assertError(await this.writer.post('traces?wait=1', BROKEN.bytes), 422, 'bad_input');
  }

  async dropUpload() {
    const { bytes } = this.contents();
    const { outgoing, leave } = this.writer.open('POST', 'traces', {
      'Content-Length': bytes.length,
    });
    const part = bytes.subarray(0, 1 + this.random.below(bytes.length - 1));
    await new Promise((resolve) => outgoing.write(part, resolve));
    await leave();
  }

  async merge() {
    const parts = [this.anyTrace(), this.anyTrace()];
    if (parts[0] === parts[1] || !parts.every((part) => part?.bytes)) return;
    const body = JSON.stringify({ traces: parts.map(({ id }) => id) });
    const reply = await this.writer.post('merges?wait=1', body);
    if (this.isGone(reply, ...parts)) return;
    this.keep(jsonOf(reply, 201).id, { steps: sum(parts.map(({ steps }) => steps)) });
  }

  async read() {
    const trace = this.anyTrace();
    if (!trace) return;
    const [route, check] = this.random.pick(Object.entries(READS));
    const reply = await this.reader.get(`traces/${trace.id}${route}`);
    if (this.isGone(reply, trace)) return;
    assert.ok(reply.status === 200 && reply.complete, `${route}: ${reply.text.slice(0, 200)}`);
    check(reply, trace);
  }

  async download() {
    const trace = this.anyTrace();
    if (!trace?.bytes) return;
    const reply = await this.reader.get(`traces/${trace.id}/original`);
    assert.ok(
      this.isGone(reply, trace) || reply.bytes.equals(trace.bytes),
      reply.text.slice(0, 200),
    );
  }

  async dropRead() {
    const route = this.random.pick(Object.keys(READS));
    const { outgoing, leave } = this.reader.open('GET', `traces/${this.anyTrace()?.id}${route}`);
    await new Promise((resolve) => outgoing.end(resolve));
    await leave();
  }

  async retag() {
    const { id } = this.random.pick(this.owned) ?? {};
    if (!id) return;
    const tags = [`${this.name}-${this.uploads++}`];
    jsonOf(await this.writer.send('PATCH', `traces/${id}`, JSON.stringify({ tags })), 200);
    const found = await this.reader.list(`tag=${tags[0]}`);
    assert.deepEqual(
      found.map((trace) => [trace.id, trace.tags]),
      [[id, tags]],
    );
  }

  async list() {
    const listed = new Set((await this.reader.list('limit=1000')).map(({ id }) => id));
    for (const { id } of this.owned) assert.ok(listed.has(id), `${id} is not listed`);
    assert.equal((await this.reader.get('/metrics')).status, 200);
  }

  async deleteWithReadOnlyToken() {
    assertError(
      await this.reader.send('DELETE', `traces/${this.anyTrace()?.id}`),
      403,
      'forbidden',
    );
  }

  async remove() {
    const trace = this.owned.shift();
    if (!trace) return;
    this.ready.delete(trace);
    jsonOf(await this.writer.send('DELETE', `traces/${trace.id}`), 200);
    assertError(await this.reader.get(`traces/${trace.id}/tracks`), 404, 'not_found');
  }

  /** Runs random actions until `isOver()`, deletes its traces, and returns the action count. */
  async run(isOver) {
    let count = 0;
    for (; !isOver(); count++) {
      await this[this.owned.length > MAX_OWNED ? 'remove' : this.random.pick(ACTIONS)]();
    }
    while (this.owned.length) await this.remove();
    return count;
  }
}

/** The names of Client's actions, each repeated by its weight. */
const ACTIONS = Object.entries({
  read: 16,
  upload: 3,
  remove: 2,
  retag: 2,
  uploadAndPoll: 1,
  uploadAndCancel: 1,
  uploadBroken: 1,
  dropUpload: 1,
  merge: 1,
  download: 1,
  dropRead: 1,
  list: 1,
  deleteWithReadOnlyToken: 1,
}).flatMap(([action, weight]) => Array(weight).fill(action));

/** Runs `clientCount` clients that read `traces` (each `{id, steps}`) until `isOver()`. */
export function runReaders({ clientCount, reader, traces, isOver }) {
  return Promise.all(
    Array.from({ length: clientCount }, async (_, i) => {
      const client = new Client(`reader-${i}`, null, reader, new Set(traces));
      while (!isOver()) await client.read();
    }),
  );
}

/**
 * Runs `clientCount` clients for `seconds`, or until one fails, and returns the total number of
 * actions. `writer` and `reader` are Apis with a read-write and a read-only token. The clients
 * delete all the traces that they add.
 */
export async function runClients({ name, clientCount, seconds, writer, reader }) {
  const ready = new Set();
  let end = Date.now() + 1000 * seconds;
  const failures = [];
  const counts = await Promise.all(
    Array.from({ length: clientCount }, (_, i) =>
      new Client(`${name}-${i}`, writer, reader, ready)
        .run(() => Date.now() > end)
        .catch((error) => {
          end = 0;
          failures.push(error);
        }),
    ),
  );
  if (failures.length) throw failures[0];
  return sum(counts);
}
