// The files that native, Java and Python profilers write, each at least 200 MB. Where a format has a
// tool of its own, that tool reads the same file. ROWS, a regular expression, chooses rows by name.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';

import { callgrind, pstats, xdebug } from './native/call-graphs.js';
import { heaptrack } from './native/heaptrack.js';
import { jfr } from './native/jfr.js';
import { perfDwarf, perfFramePointers } from './native/perf-data.js';
import { perfetto } from './native/perfetto.js';
import {
  DATA,
  ROUNDS,
  emptyStore,
  measure,
  medianSeconds,
  peakMib,
  seconds,
  table,
  traced,
} from './tools.js';

/**
 * @typedef {object} NativeFormat
 * @property {string} name
 * @property {string} file the recording's name, in a folder of its own under DATA
 * @property {string} [needs] a program without which the format is left out
 * @property {(path: string) => unknown} write records or generates it; may put other files beside it
 * @property {(path: string) => string[]} [flags] more arguments for `traced import`
 * @property {{name: string, command: (path: string) => string[] | null}} [peer] its command is
 *   null if the tool is missing
 */

/** @type {NativeFormat[]} Each is defined by a file in native/. */
const FORMATS = [
  // One on each line.
  perfFramePointers,
  perfDwarf,
  perfetto,
  jfr,
  heaptrack,
  callgrind,
  xdebug,
  pstats,
];

const MAX_PEER_ROUNDS = 3;

/**
 * Makes the recording, unless it is there already.
 * @param {NativeFormat} format
 */
async function recording({ file, write }) {
  const folder = join(DATA, 'native', file);
  const [path, part] = [join(folder, file), join(folder, `part-${file}`)];
  if (!existsSync(path)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    await write(part);
    renameSync(part, path);
    execFileSync('sync', [path]); // or the first imports would share the disk with it
  }
  return path;
}

/** @param {string[]} command */
const measureSilently = (command) => measure('sh', '-c', 'exec "$@" >/dev/null', 'sh', ...command);

export async function native() {
  const row = table(
    ...['Format', 'MB', 'Import', 'MB/s', 'Peak MiB'],
    ...['Peer', 'Its time', '× import', 'Its peak MiB'],
  );
  const chosen = new RegExp(process.env.ROWS ?? '', 'i');
  for (const format of FORMATS.filter(({ name }) => chosen.test(name))) {
    if (format.needs && spawnSync('which', [format.needs]).status !== 0) {
      console.error(`${format.name} is left out: it needs ${format.needs}`);
      continue;
    }
    const path = await recording(format);
    const command = format.peer?.command(path);
    const [ours, theirs] = /** @type {import('./tools.js').Run[][]} */ ([[], []]);
    // The programs take turns, so that a slow minute of the machine slows each alike.
    for (let round = 0; round < ROUNDS; round++) {
      emptyStore();
      ours.push(traced('import', ...(format.flags?.(path) ?? []), path));
      if (command && round < MAX_PEER_ROUNDS) theirs.push(measureSilently(command));
    }
    const megabytes = statSync(path).size / 1e6;
    const [time, peerTime] = [medianSeconds(ours), medianSeconds(theirs)];
    row(
      ...[format.name, megabytes.toFixed(0), seconds(time), (megabytes / time).toFixed(0)],
      peakMib(ours),
      ...(format.peer && command
        ? [format.peer.name, seconds(peerTime), (peerTime / time).toFixed(1), peakMib(theirs)]
        : ['', '', '', '']),
    );
  }
}
