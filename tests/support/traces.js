// Small traces whose contents the tests know.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT, scratchDirectory } from './traced.js';

/** A complete event. Its times are microseconds, as in the file. */
export function slice(name, ts, dur, more = {}) {
  return { ph: 'X', name, ts, dur, pid: 1, tid: 1, ...more };
}

export function chromeTrace(events) {
  return JSON.stringify({ traceEvents: events });
}

/** `count` slices on one thread, each 1 µs long and 2 µs after the one before. */
export function ticks(count) {
  return Array.from({ length: count }, (_, i) => slice('tick', 2 * i, 1));
}

export const SMALL = chromeTrace([
  slice('step', 10, 100, { args: { batch: 7 } }),
  slice('load', 20, 30),
  slice('save', 60, 40),
]);

/** SMALL, ending inside its third event. */
export const CUT_SHORT = SMALL.slice(0, SMALL.indexOf('save'));

export function fixture(name) {
  return join(ROOT, 'tests/fixtures', name);
}

export function scratchFile(contents, name = 'trace.json', directory = scratchDirectory()) {
  const path = join(directory, name);
  writeFileSync(path, contents);
  return path;
}

/** A named pipe. An import from it stays in progress until the test writes to it. */
export function scratchFifo(directory = scratchDirectory()) {
  const path = join(directory, 'pipe');
  execFileSync('mkfifo', [path]);
  return path;
}
