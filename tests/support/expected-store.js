// Changes a daemon's store, and tracks which states the store may be in after a crash or a fault.
// An acknowledged change must have happened. Any other change must have happened completely or not
// at all.
import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

import { asForm, assertTotals, BROKEN, FORM, stepTrace, TOTALS } from './step-traces.js';
import { outputOf } from './store.js';
import { until } from './until.js';

const ABSENT = 'absent';

/**
 * A trace's name starts with its key, which identifies it even if the reply with its id was lost.
 */
function keyOf(trace) {
  return trace.name.split(' ')[0];
}

function stateOf({ name, tags }) {
  return `${name} [${tags}]`;
}

export class ExpectedStore {
  #records = new Map();

  /** `send(method, path, body, headers)` returns the reply, or nothing if the request failed. */
  constructor(send) {
    this.send = send;
  }

  async #change(record, state, ...request) {
    record.allowedStates.push(state);
    record.isInDoubt = true;
    const reply = await this.send(...request);
    if (reply?.status < 300)
      Object.assign(record, { id: reply.json.id, allowedStates: [state], isInDoubt: false });
    return reply;
  }

  #add(key, contents, ...request) {
    const record = { contents, allowedStates: [ABSENT] };
    this.#records.set(key, record);
    return this.#change(record, stateOf({ name: key, tags: ['new'] }), 'POST', ...request);
  }

  upload(key, contents, { wait = 0, form = false } = {}) {
    const body = form ? [asForm(contents.bytes), FORM] : [contents.bytes];
    return this.#add(key, contents, `traces?name=${key}&tag=new&wait=${wait}`, ...body);
  }

  merge(key, ...keys) {
    const parts = keys.map((part) => this.#records.get(part));
    const steps = parts.reduce((sum, part) => sum + part.contents.steps, 0);
    const body = JSON.stringify({ name: key, traces: parts.map((part) => part.id) });
    return this.#add(key, { steps }, 'merges?tag=new&wait=1', body);
  }

  renameAndRetag(key) {
    const record = this.#records.get(key);
    const state = { name: `${key} renamed`, tags: ['kept', 'tagged'] };
    const request = ['PATCH', `traces/${record.id}`, JSON.stringify(state)];
    return this.#change(record, stateOf(state), ...request);
  }

  remove(key) {
    const record = this.#records.get(key);
    return record.id && this.#change(record, ABSENT, 'DELETE', `traces/${record.id}`);
  }

  /**
   * Waits for the imports, and checks each trace against its allowed states. From then on, only the
   * observed state is allowed. `mayHaveFailed(trace)` permits a failed import, whose upload must
   * still be intact.
   */
  async verify(api, mayHaveFailed = () => false) {
    const traces = await until('nothing is unfinished', async () => {
      if (api.store.files().some(isUnfinished)) return false;
      const listed = await api.list();
      return listed.every(({ state }) => state === 'ready' || state === 'failed') && listed;
    });
    const unseen = new Map(this.#records);
    for (const trace of traces) {
      const record = unseen.get(keyOf(trace));
      assert.ok(unseen.delete(keyOf(trace)), `nobody sent ${JSON.stringify(trace)}`);
      assert.ok(
        record.allowedStates.includes(stateOf(trace)),
        `${stateOf(trace)} is not ${record.allowedStates}`,
      );
      assert.equal(trace.id, (record.id ??= trace.id));
      record.allowedStates = [stateOf(trace)];
      await verifyContents(api, trace, record.contents, mayHaveFailed);
    }
    for (const [key, record] of unseen) {
      assert.ok(record.allowedStates.includes(ABSENT), `${key} is lost`);
      record.allowedStates = [ABSENT];
    }
    return traces;
  }

  /**
   * Verifies the store of a daemon that has just started, stops the daemon, checks the files on
   * disk, and empties the store.
   */
  async verifyAndEmpty(api) {
    // Only uploads can be retried, so any other import may have failed.
    const traces = await this.verify(api, (trace) => !trace.upload);
    const { store } = api;
    assert.deepEqual(store.files().filter(isUnfinished), []);
    const { text } = await api.get('/metrics');
    assert.equal(Number(/^traced_store_bytes (.*)/m.exec(text)[1]), store.size());
    await api.daemon.stop();
    outputOf(store.run(['check']));

    // A catalog rebuilt from the files must list the same traces, or deleted ones would come back.
    // The one exception is an unacknowledged rename, which may have reached only the sidecar.
    const ready = () =>
      store
        .list()
        .filter(({ state }) => state === 'ready')
        .map((row) => (this.#records.get(keyOf(row)).isInDoubt ? row.id : row));
    const before = ready();
    const catalogFiles = readdirSync(store.path).filter((name) => name.startsWith('catalog.db'));
    for (const name of catalogFiles) rmSync(join(store.path, name));
    assert.deepEqual(ready(), before);
    const kept = traces.filter(({ state, upload }) => state === 'ready' || upload);
    assert.deepEqual(store.ids().sort(), kept.map(({ id }) => id).sort());

    // A file that remains after all traces are removed was leaked.
    if (kept.length) outputOf(store.run(['rm', ...store.ids()]));
    store.assertEmpty();
  }
}

export function isUnfinished(file) {
  return /\/work\/[^/]+\/[^/]+$/.test(file);
}

async function verifyContents(api, trace, contents, mayHaveFailed) {
  if (contents.bytes) {
    const original = await api.get(`traces/${trace.id}/original`);
    assert.ok(original.bytes.equals(contents.bytes), `${trace.name} has lost its upload`);
  }
  if (trace.state === 'failed') {
    const isExpected = contents === BROKEN && trace.error.code === 'bad_input';
    assert.ok(isExpected || mayHaveFailed(trace), JSON.stringify(trace));
  } else {
    assert.equal(trace.counts.slices, 2 * contents.steps);
    assertTotals(await api.rows(TOTALS, trace.id), contents);
  }
}

const [FIRST, SECOND, THIRD, LONG] = [3, 20, 50, 6000].map((steps) => stepTrace(steps));
const GZIPPED = stepTrace(400, { gzipped: true });

/** Uploads the traces that the store holds before any fault is injected. */
export async function fill(expected) {
  await expected.upload('first', FIRST, { wait: 1 });
  await expected.upload('second', SECOND, { wait: 1 });
  await expected.upload('third', THIRD, { wait: 1 });
}

/** Every kind of change to a store. Uploads without `wait` are imported during the next steps. */
export const CHANGES = [
  (expected) => expected.upload('long', LONG),
  (expected) => expected.upload('long-duplicate', LONG),
  (expected) => expected.upload('first-duplicate', FIRST, { wait: 1 }),
  (expected) => expected.renameAndRetag('first'),
  (expected) => expected.upload('broken', BROKEN),
  (expected) => expected.merge('merged', 'first', 'second'),
  (expected) => expected.remove('first'),
  (expected) => expected.remove('second'),
  (expected) => expected.upload('cancelled', SECOND),
  (expected) => expected.remove('cancelled'),
  (expected) => expected.upload('refused', BROKEN, { wait: 1 }),
  (expected) => expected.upload('form', GZIPPED, { wait: 1, form: true }),
];
