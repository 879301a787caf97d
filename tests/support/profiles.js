// Small profiles with known totals, and helpers that run `top` and `export`.
import { outputOf } from './store.js';

export const FORMATS = ['folded', 'pprof', 'speedscope', 'chrome', 'svg', 'sqlite', 'flamegraph'];

export const FOLDED = 'main 1\nmain;lib;load 5\nmain;lib 4\n';

/** A sampled speedscope file. `stacks` maps 'a;b' to a weight; all frames lie in `file`. */
export function speedscope(stacks, { unit = 'none', file } = {}) {
  const samples = Object.keys(stacks).map((stack) => stack.split(';'));
  const names = [...new Set(samples.flat())];
  return JSON.stringify({
    shared: { frames: names.map((name) => ({ name, file })) },
    profiles: [
      {
        type: 'sampled',
        unit,
        samples: samples.map((stack) => stack.map((name) => names.indexOf(name))),
        weights: Object.values(stacks),
      },
    ],
  });
}

/** The rows of `traced top`. */
export function topRows(store, args, options) {
  return JSON.parse(outputOf(store.run(['top', '--format=json', ...args], options))).rows;
}

/** The bytes of `traced export`. */
export function exported(store, format, args) {
  const result = store.run(['export', '--format', format, ...args], { encoding: 'buffer' });
  return outputOf({ ...result, stderr: String(result.stderr) });
}
