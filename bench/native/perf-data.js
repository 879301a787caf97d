// Records a generated C program with perf. Its 4 threads run through 600 functions in 24 layers,
// each of which calls a few of the next, so that some paths are hot and most are rare.
import { execFileSync, spawnSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { times } from '../tools.js';

const [LAYERS, WIDTH, MEGABYTES] = [24, 25, 200];

/**
 * @param {number} layer
 * @param {number} index
 */
function definition(layer, index) {
  /** @param {number} choice */
  const callee = (choice) => `step_${layer + 1}_${(index * 7 + layer + choice * 5) % WIDTH}(x)`;
  const calls =
    layer + 1 < LAYERS
      ? `x % 16 < 14 ? ${callee(0)} : x % 32 < 31 ? ${callee(1)} : ${callee(2)}`
      : `(unsigned long)snprintf(text, sizeof text, "%lu %g", x, x / 7.0)`;
  return `__attribute__((noinline)) unsigned long step_${layer}_${index}(unsigned long x) {
  char text[${48 + 16 * (index % 8)}];
  for (int i = 0; i < ${4 + ((layer * index) % 40)}; i++) x = mix(x);
  return x ^ (${calls});
}`;
}

const SOURCE = `#include <pthread.h>
#include <stdio.h>
static inline unsigned long mix(unsigned long x) { return (x ^ x >> 29) * 0xbf58476d1ce4e5b9 + 1; }
${times(LAYERS * WIDTH, (i) => definition(LAYERS - 1 - Math.floor(i / WIDTH), i % WIDTH)).join('\n')}
static void *work(void *seed) {
  unsigned long x = (unsigned long)seed;
  for (long i = 0; i < 20000000; i++) x += step_0_0(x);
  return (void *)x;
}
int main(void) {
  pthread_t threads[4];
  for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, (void *)i);
  for (long i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
`;

/**
 * perf ends the program once the file is large enough.
 * @param {string} path
 * @param {string} compilerFlag
 * @param {string[]} perfFlags
 */
function record(path, compilerFlag, perfFlags) {
  const [source, program] = ['layers.c', 'layers'].map((name) => join(dirname(path), name));
  writeFileSync(source, SOURCE);
  execFileSync('cc', ['-O2', '-g', compilerFlag, '-pthread', '-o', program, source]);
  const flags = ['--quiet', '--no-buildid-cache', '-e', 'cpu-clock', `--max-size=${MEGABYTES}M`];
  spawnSync('perf', ['record', ...flags, ...perfFlags, '-o', path, program], { stdio: 'inherit' });
  if (statSync(path).size < MEGABYTES * 1e6) throw new Error('perf recorded too little');
}

/** @type {import('../native.js').NativeFormat} */
export const perfFramePointers = {
  name: 'perf.data, frame pointers',
  file: 'fp.perf.data',
  needs: 'perf',
  write: (path) => record(path, '-fno-omit-frame-pointer', ['-g', '-c', '25000']),
  peer: { name: 'perf report', command: (path) => ['perf', 'report', '--stdio', '-i', path] },
};

/** @type {import('../native.js').NativeFormat} */
export const perfDwarf = {
  name: 'perf.data, DWARF',
  file: 'dwarf.perf.data',
  needs: 'perf',
  write: (path) => record(path, '-fomit-frame-pointer', ['--call-graph=dwarf', '-F', '2000']),
  // Without --no-inline, perf would also ask addr2line about the frames.
  peer: { name: 'perf script', command: (path) => ['perf', 'script', '--no-inline', '-i', path] },
};
