// Injects faults into commands. Each run gets a fresh copy of a store that holds three traces.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { test } from 'node:test';

import { exported } from './profiles.js';
import { Shim } from './shim.js';
import { assertFails, outputOf, Store } from './store.js';
import { FAULTS, sweep } from './sweep.js';
import { EXAMPLE } from './traced.js';
import { fixture } from './traces.js';

const shim = new Shim();
const store = new Store();
const template = new Store();
export const TORCH = template.import(EXAMPLE);
export const GO = template.import(fixture('go-cpu.pb.gz'));
export const LATER = template.import(fixture('go-cpu-later.pb.gz'));
const EARLIER = template.list();

export function digest(bytes) {
  return createHash('sha256').update(bytes).digest('hex');
}

/**
 * A `resultOf` for commands that print a new trace's id. Returns the trace's listing and a digest
 * of its contents, and removes the trace.
 */
export function newTrace(output) {
  const { id, created, recorded, ...listed } = store.list()[0];
  assert.deepEqual([String(output), typeof created, typeof recorded], [`${id}\n`, 'string', 'string']);
  const contents = digest(exported(store, 'sqlite', [id]));
  outputOf(store.run(['rm', id]));
  return { listed, contents };
}

function resetStore() {
  rmSync(store.path, { recursive: true });
  cpSync(template.path, store.path, { recursive: true });
}

function runUnder(fault, nth, args) {
  shim.arm(fault, nth);
  const ended = store.run(args, {
    env: { ...process.env, ...shim.env },
    encoding: 'buffer',
    timeout: 60_000,
  });
  return { ...ended, stderr: String(ended.stderr), count: shim.disarm() };
}

/** The named faults, skipping the allocation call sites that the command `common` also reaches. */
export function faultsBeyond(common, ...names) {
  resetStore();
  outputOf(runUnder(FAULTS['a failed allocation'], 0, common));
  return Object.fromEntries(
    names.map((name) => [name, { ...FAULTS[name], skippedSites: shim.callSites }]),
  );
}

/** Copies `faults` so that every sweep tries their first `count` calls. */
export function always(count, faults) {
  return Object.fromEntries(
    Object.entries(faults).map(([name, fault]) => [name, { ...fault, always: count }]),
  );
}

/**
 * Adds a test for each fault. The command must either fail with the fault's message or give the
 * same `resultOf(output)` as without a fault, and must leave the rest of the store unchanged.
 */
export function testCommand(what, args, faults, resultOf, prepare = () => {}) {
  let right;

  function attempt(fault, nth) {
    resetStore();
    const files = store.files();
    prepare(store);
    const ended = runUnder(fault, nth, args);
    assert.equal(ended.signal, null, `${ended.signal} ${ended.stderr}`);
    if (ended.status === 0 || !nth) {
      const warnings = ended.stderr.match(/warning: .*/g);
      const outcome = { result: resultOf(outputOf(ended)), warnings };
      assert.deepEqual(outcome, (right ??= outcome));
    } else {
      assertFails(ended, fault.messagePattern);
    }
    let listed = store.list();
    if (resultOf === newTrace && listed.length > EARLIER.length) {
      // The command failed after it had stored the trace.
      assert.deepEqual(newTrace(`${listed[0].id}\n`), right.result);
      listed = store.list();
    }
    assert.deepEqual(listed, EARLIER);
    assert.deepEqual(store.files().sort(), files.sort());
    return ended.count;
  }

  for (const [name, fault] of Object.entries(faults)) {
    test(`${what} meets ${name}`, (t) => sweep(t, shim, fault, (nth) => attempt(fault, nth)));
  }
}
