// Small traces in which functions, or threads, share their names.
import { chromeTrace, slice } from './traces.js';

/**
 * A V8 profile. `stacks` maps 'a;b' to its number of samples, and a frame is written as
 * 'name file line column', without what is unknown.
 */
export function cpuProfile(stacks) {
  const nodes = [{ id: 1, callFrame: { functionName: '(root)' }, children: [] }];
  const samples = Object.entries(stacks).flatMap(([stack, count]) => {
    let parent = nodes[0];
    for (const key of stack.split(';')) {
      const [functionName, url = '', line = 0, column = 0] = key.split(' ');
      const callFrame = { functionName, url, lineNumber: line - 1, columnNumber: column - 1 };
      const node = { id: nodes.length + 1, callFrame, children: [] };
      parent.children.push(node.id);
      nodes.push((parent = node));
    }
    return Array(count).fill(parent.id);
  });
  const timeDeltas = samples.map(() => 1000);
  const endTime = 1000 * (samples.length + 1);
  return JSON.stringify({ nodes, startTime: 0, endTime, samples, timeDeltas });
}

/**
 * 63 samples, in which five functions are called `f`. Each sum of them is different.
 * `shift` moves the lines, and `root` the files, as another build would.
 */
export function namesakeFunctions({ shift = 0, root = '/new', scale = 1 } = {}) {
  const at = (file, line, column = 1) => `${root}/${file} ${line + shift} ${column}`;
  return cpuProfile({
    [`one;f ${at('src/a&b.js', 6)};x`]: 32 * scale,
    [`two;f ${at('src/a&b.js', 6, 40)};y`]: 16 * scale,
    [`three;f ${at('src/a&b.js', 20)}`]: 8 * scale,
    [`four;f ${at('lib/c.js', 6)}`]: 4 * scale,
    'five;f': 2 * scale,
    six: scale,
  });
}

/** Three threads called `worker`, of 1, 2 and 4 µs, and one of 8 µs in a process of that name. */
export function namesakeThreads() {
  const threads = [
    [1, 7, 'worker'],
    [1, 8, 'worker'],
    [2, 7, 'worker'],
    [3, 9, 'other'],
  ];
  return chromeTrace([
    { ph: 'M', name: 'process_name', pid: 3, args: { name: 'worker' } },
    ...threads.flatMap(([pid, tid, name], index) => [
      { ph: 'M', name: 'thread_name', pid, tid, args: { name } },
      slice(`job${index}`, 0, 2 ** index, { pid, tid }),
    ]),
  ]);
}
