// Controls the preloaded library in tests/faults, which makes a chosen libc call of the program
// fail, or kills the program at that call.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';

import { TRACED } from './traced.js';
import { scratchFile } from './traces.js';

const LIBRARY = join(TRACED, '../../tests/faults/shim.so');

// These must match POISON and CallKind in trigger.h and the layout of FaultPlan in trigger.c.
export const POISON = 'poison for the fault shim';
const KINDS = 'write create sync rename link remove read open allocate thread poison'.split(' ');
const [COUNT_AT, BACKTRACE_AT, SEEN_AT] = [6, 7, 17];
const WORDS = SEEN_AT + (1 << 14);

export class Shim {
  #file = scratchFile(new Uint32Array(WORDS), 'fault-plan');

  /** The environment variables that load the shim into a program. */
  get env() {
    assert.ok(existsSync(LIBRARY), `\`make check\` builds ${LIBRARY}`);
    return {
      LD_PRELOAD: LIBRARY,
      TRACED_FAULTS: this.#file,
      ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ''}:verify_asan_link_order=0`,
    };
  }

  #write(at, words) {
    const fd = openSync(this.#file, 'r+');
    writeSync(fd, words, 0, words.byteLength, 4 * at);
    closeSync(fd);
  }

  #read() {
    return new Uint32Array(new Uint8Array(readFileSync(this.#file)).buffer);
  }

  /**
   * Starts counting calls of the kinds in `calls`. The `nth` one fails with `error`, and so do all
   * later ones if the fault `persists`. Without an `error`, that call raises `signal`, which may
   * also be 'stack overflow'. An `nth` of 0 only counts.
   *
   * With `byCallSite`, only the first call from each call site counts, so that a loop does not use
   * up all of a test's attempts. Call sites in `skippedSites` do not count at all.
   */
  arm(fault, nth = 0) {
    const { calls, error, signal = 'SIGKILL', persists, byCallSite, skippedSites = [] } = fault;
    const plan = new Uint32Array(WORDS - 1);
    const errno = error ? constants.errno[error] : 0;
    const number = signal === 'stack overflow' ? 0 : constants.signals[signal];
    plan.set([nth, errno, number, Boolean(persists), Boolean(byCallSite)]);
    plan.set(skippedSites, SEEN_AT - 1);
    this.#write(1, plan);
    const kinds = calls.reduce((bits, call) => bits | (1 << KINDS.indexOf(call)), 0);
    this.#write(0, Uint32Array.of(kinds));
  }

  /** Stops counting, and returns the number of calls counted. */
  disarm() {
    this.#write(0, Uint32Array.of(0));
    return this.#read()[COUNT_AT];
  }

  /** The bitmap of the call sites that were counted, to pass as `skippedSites`. */
  get callSites() {
    return this.#read().subarray(SEEN_AT);
  }

  get hasTriggered() {
    const words = this.#read();
    return words[1] > 0 && words[COUNT_AT] >= words[1];
  }

  /** The backtrace of the call that was made to fail, for a failing test's message. */
  backtrace() {
    const calls = [...this.#read().subarray(BACKTRACE_AT, SEEN_AT)].filter(Boolean);
    const addresses = calls.map((offset) => offset.toString(16));
    const options = { encoding: 'utf8', input: addresses.join('\n') };
    return spawnSync('addr2line', ['-fips', '-e', TRACED], options).stdout ?? addresses.join(' ');
  }
}
