// Compiles a tiny program, and writes the perf.data of a run that never happened.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { scratchDirectory } from './traced.js';

// The label marks an address in `inner`, which is inlined into `outer`.
const SOURCE = `static inline __attribute__((always_inline)) void inner(void) {
  __asm__ volatile("nop; .globl spot; .type spot, @object; spot: nop");
}
void outer(void) {
  inner();
}
int puts(const char *);
int main(void) { return puts("") < 0; }
`;

/** The name, line and start line of each frame at `spot`. */
export const FRAMES = [
  ['inner', 2, 1],
  ['outer', 5, 4],
];

/** Runs a program in `cwd`, and returns its output. */
export function tool(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, stdio: ['ignore', 'pipe', 'inherit'] });
}

/** Returns a new directory with these contents, by path. */
export function directoryOf(files) {
  const directory = scratchDirectory();
  for (const [path, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), bytes);
  }
  return directory;
}

/**
 * Builds `app` in a new directory. Returns it whole, stripped and as a debug file, with the file
 * offsets of `spot` and of the stub for `puts`. `buildId` is hexadecimal, or null for none.
 */
export function compile(buildId, ...flags) {
  const directory = directoryOf({ 'app.c': SOURCE, 'sub/empty': '' });
  const run = (...words) => tool(directory, ...words).toString();
  const idFlag = `-Wl,--build-id=${buildId ? `0x${buildId}` : 'none'}`;
  run('gcc', '-O1', '-g', idFlag, ...flags, './sub/../app.c', '-o', 'app');
  run('objcopy', '--only-keep-debug', 'app', 'linked.dbg');
  run('objcopy', '--strip-all', '--add-gnu-debuglink=linked.dbg', 'app', 'stripped');
  const listing = run('objdump', '--disassemble', '--file-offsets', 'app');
  const offsetOf = (label) => Number(listing.match(`<${label}> \\(File Offset: (\\w+)\\):`)[1]);
  const [whole, stripped, debug] = ['app', 'stripped', 'linked.dbg'].map((name) =>
    readFileSync(join(directory, name)),
  );
  const [spot, stub] = ['spot', 'puts@plt'].map(offsetOf);
  return { directory, buildId, whole, stripped, debug, spot, stub };
}

function words(...values) {
  return Buffer.from(new BigUint64Array(values.map(BigInt)).buffer);
}

function record(type, misc, ...parts) {
  const body = Buffer.concat(parts);
  const size = 8 + Math.ceil(body.length / 8) * 8;
  const header = words((BigInt(size) << 48n) | (BigInt(misc) << 32n) | BigInt(type));
  return Buffer.concat([header, body], size);
}

/** Perf's output to a pipe, with a sample at each module's `spot`, or at each of its `offsets`. */
export function recording(...modules) {
  const [SAMPLE, MMAP2, ATTRIBUTE, USER, HAS_BUILD_ID, IP_AND_TID] = [9, 10, 64, 2, 1 << 14, 3];
  const [PID, SIZE, SOFTWARE, EXECUTABLE] = [7 + 7 * 2 ** 32, 1 << 24, 1, 5];
  const attribute = words(SOFTWARE + 64 * 2 ** 32, 0, 1, IP_AND_TID, 0, 0, 0, 0);
  const records = modules.flatMap(({ path = '/gone/app', buildId, spot, offsets = [spot] }, i) => {
    const start = (i + 1) * SIZE;
    const id = Buffer.alloc(24);
    if (buildId) id[0] = id.write(buildId, 4, 'hex');
    const fields = [words(PID, start, SIZE, 0), id, words(EXECUTABLE), Buffer.from(`${path}\0`)];
    return [
      record(MMAP2, USER | (buildId ? HAS_BUILD_ID : 0), ...fields),
      ...offsets.map((offset) => record(SAMPLE, USER, words(start + offset, PID))),
    ];
  });
  const header = [Buffer.from('PERFILE2'), words(16), record(ATTRIBUTE, 0, attribute, words(1))];
  return Buffer.concat([...header, ...records]);
}
