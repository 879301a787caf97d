// A real recording of Python, which is made to call malloc for every object. Its allocations and
// frees are repeated, each time later.
import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const SIZE = 200e6;
const SCRIPT = `
import ast, inspect, json, argparse, difflib, tarfile
for module in argparse, difflib, tarfile, inspect:
    tree = ast.parse(inspect.getsource(module))
    json.loads(json.dumps(ast.dump(tree).split(",")))
    compile(tree, module.__name__, "exec")
`;

/** @param {string} folder an empty one */
function record(folder) {
  execFileSync('heaptrack', ['-o', join(folder, 'python'), '/usr/bin/python3', '-'], {
    env: { ...process.env, PYTHONMALLOC: 'malloc' },
    input: SCRIPT,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const packed = join(folder, readdirSync(folder)[0]);
  const unpacker = packed.endsWith('.zst') ? 'zstd' : 'gzip';
  const text = execFileSync(unpacker, ['-dc', packed], { encoding: 'utf8', maxBuffer: SIZE });
  rmSync(packed);
  return text;
}

/** @param {string} path */
function write(path) {
  const text = record(dirname(path));
  const footer = text.lastIndexOf('# strings:');
  writeFileSync(path, text.slice(0, footer));
  const events = `${text.match(/^[-+cR] [0-9a-f]+$/gm)?.join('\n')}\n`;
  const period = parseInt(events.slice(events.lastIndexOf('\nc ') + 3), 16) + 10;
  for (let round = 1; round * events.length < SIZE + events.length; round++) {
    const later = (/** @type {string} */ ms) => (parseInt(ms, 16) + round * period).toString(16);
    appendFileSync(path, events.replace(/(?<=^c ).*/gm, later));
  }
  appendFileSync(path, text.slice(footer));
}

/** @type {import('../native.js').NativeFormat} */
export const heaptrack = {
  name: 'heaptrack',
  file: 'python.heaptrack',
  needs: 'heaptrack',
  write,
  peer: { name: '`heaptrack_print`', command: (path) => ['heaptrack_print', path] },
};
