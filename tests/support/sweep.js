// Repeats an action, failing a different call each time, as SQLite's own tests do.
import assert from 'node:assert/strict';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

import { Random, SEED, setting } from './random.js';

// How many calls are tried for each action and fault. FAULTS=Infinity tries them all.
const CALLS_TO_TRY = setting('FAULTS', 1);

const NO_SPACE = { error: 'ENOSPC', code: 'disk_full', messagePattern: /is full|No space left/ };
const BAD_DISK = { error: 'EIO', code: 'system_error', messagePattern: /Input\/output error/ };
const NO_DESCRIPTOR = {
  error: 'EMFILE',
  code: 'system_error',
  messagePattern: /Too many open files/,
};
const NO_THREAD = {
  error: 'EAGAIN',
  code: 'system_error',
  messagePattern: /cannot start a thread/,
};
const NO_MEMORY = {
  error: 'ENOMEM',
  code: 'out_of_memory',
  messagePattern: /(out of|allocate) memory/,
};

/** Each fault has the options for Shim.arm, and the error `code` and `messagePattern` to expect. */
export const FAULTS = {
  'a full disk': { ...NO_SPACE, calls: ['write', 'create', 'link'], persists: true },
  'a failed write': { ...BAD_DISK, calls: ['write', 'create', 'sync', 'rename', 'link'] },
  'a failed read': { ...BAD_DISK, calls: ['read'] },
  'a failed open': { ...NO_DESCRIPTOR, calls: ['open'] },
  'no more threads': { ...NO_THREAD, calls: ['thread'], persists: true },
  'a failed allocation': { ...NO_MEMORY, calls: ['allocate'], byCallSite: true },
  'a failed allocation in a loop or library': { ...NO_MEMORY, calls: ['allocate'] },
  'no more memory': { ...NO_MEMORY, calls: ['allocate'], byCallSite: true, persists: true },
};

/**
 * `attempt(nth)` arms `shim`, runs the action, checks the outcome, and returns the number of calls
 * counted. `attempt(0)` runs first: it fails nothing, and shows how many calls there are. The first
 * `fault.always` calls are tried regardless of $FAULTS.
 */
export async function sweep(t, shim, { always = 0 }, attempt) {
  const count = await attempt(0);
  const random = new Random(t.name);
  const first = random.spread(Math.min(always, count), Infinity);
  const chosenCalls = new Set([...first, ...random.spread(count, CALLS_TO_TRY)]);
  const failures = [];
  for (const nth of chosenCalls) {
    try {
      await attempt(nth);
    } catch (error) {
      failures.push(`call ${nth}: ${error.message.slice(0, 2000)}\n${shim.backtrace()}`);
    }
  }
  t.diagnostic(`tried ${chosenCalls.size} of ${count} calls`);
  await yieldToEventLoop(); // or consecutive synchronous sweeps report nothing until the last ends
  assert.ok(!failures.length, `with SEED=${SEED} FAULTS=${CALLS_TO_TRY}\n${failures.join('\n')}`);
}
