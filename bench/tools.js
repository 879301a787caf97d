// What the parts of the benchmark share: the programs, generated files, timing and tables.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const TRACED = resolve(process.env.TRACED ?? 'src/traced');
const MAKE_LARGE = resolve('bench/make-large');
const MAKE_SHAPES = resolve('bench/make-shapes');
export const GPU_TRACE = process.env.GPU_TRACE ?? '';
export const PERFETTO = process.env.PERFETTO || null;
export const DATA = resolve(process.env.DATA || 'bench/data');
export const STORE = join(DATA, 'store');
export const ROUNDS = Number(process.env.ROUNDS || 5);

mkdirSync(DATA, { recursive: true });

/** @typedef {{seconds: number, mib: number, stdout: string, stderr: string}} Run */
/** @typedef {{path: string, totals?: string}} Input */

/**
 * @template T
 * @param {number} count
 * @param {(index: number) => T} make
 */
export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/**
 * Runs a command to its end.
 * @param {string} command
 * @param {...string} args
 * @returns {Run}
 */
export function measure(command, ...args) {
  const report = join(DATA, 'peak');
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(
    '/usr/bin/time',
    ['-f', '%M', '-o', report, command, ...args],
    { encoding: 'utf8', maxBuffer: 1 << 28 },
  );
  const seconds = (performance.now() - start) / 1000;
  if (status !== 0) throw new Error(`${command} ${args.join(' ')}: ${error ?? stderr}`);
  return { seconds, mib: Number(readFileSync(report, 'utf8')) / 1024, stdout, stderr };
}

/**
 * @param {string} command
 * @param {...string} args
 */
export const traced = (command, ...args) => measure(TRACED, command, '--store', STORE, ...args);

export const emptyStore = () => rmSync(STORE, { recursive: true, force: true });

/** The bytes of the store's traces, with their sidecars. */
export function storedSize() {
  const folder = join(STORE, 'traces');
  return readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
}

/**
 * Imports into an empty store, and holds a generated file to its generator's totals.
 * @param {Input} input
 */
export function importAfresh({ path, totals }) {
  emptyStore();
  const run = traced('import', path);
  if (totals) checkTotals('latest', totals);
  return run;
}

/**
 * @param {string} trace
 * @param {string} totals the count and the sum of durations, as JSON
 */
export function checkTotals(trace, totals) {
  const sql = 'SELECT count(*), sum(dur) FROM slices';
  const found = traced('query', '--format', 'csv', trace, sql).stdout.trim().split('\n').at(-1);
  if (found !== totals.replace(/[[\]\s]/g, '')) throw new Error(`${trace}: ${found} for ${totals}`);
}

/**
 * Makes a file under DATA, unless it is there already. What the generator writes to its standard
 * error is kept beside it, as NAME.totals.
 * @param {string} name
 * @param {string} packer a shell command
 * @param {...string} generator a command and its arguments
 */
function generate(name, packer, ...generator) {
  const path = join(DATA, name);
  if (!existsSync(path)) {
    const script = `"$@" 2>"$0.totals" | ${packer} >"$0.part"`;
    execFileSync('bash', ['-o', 'pipefail', '-c', script, path, ...generator]);
    renameSync(`${path}.part`, path);
  }
  return path;
}

/**
 * A file of make-large's.
 * @param {string} kind
 * @param {number} calls
 * @param {{seed?: number, plain?: boolean}} [options]
 * @returns {Required<Input>}
 */
export function generated(kind, calls, { seed = 1, plain = false } = {}) {
  const name = `${kind}-${calls}${seed > 1 ? `-${seed}` : ''}.json${plain ? '' : '.gz'}`;
  const path = generate(name, plain ? 'cat' : 'gzip -6', MAKE_LARGE, kind, `${calls}`, `${seed}`);
  return { path, totals: readFileSync(`${path}.totals`, 'utf8') };
}

/**
 * A file of make-shapes'.
 * @param {string} shape
 * @param {number} count
 * @returns {Input}
 */
export const shaped = (shape, count) => ({
  path: generate(`${shape}-${count}.gz`, 'gzip -1', MAKE_SHAPES, shape, `${count}`),
});

/**
 * @param {number} copies
 * @returns {Input | null} null without GPU_TRACE
 */
export function repeatedGpuTrace(copies) {
  if (!existsSync(GPU_TRACE)) return null;
  const repeat = [process.execPath, fileURLToPath(new URL('repeat-trace.js', import.meta.url))];
  return { path: generate(`gpu-${copies}.json.gz`, 'gzip -6', ...repeat, GPU_TRACE, `${copies}`) };
}

/** @param {string} url */
export async function timeRequest(url) {
  const start = performance.now();
  const reply = await fetch(url);
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${url}: ${text}`);
  return { seconds: (performance.now() - start) / 1000, text };
}

/**
 * Runs a daemon on the store for as long as `use` takes.
 * @template T
 * @param {string[]} files
 * @param {(trace: string) => Promise<T>} use gets the URL of the latest trace
 */
export async function withDaemon(files, use) {
  const child = spawn(TRACED, ['--httpd', '--http-port', '0', '--store', STORE, ...files], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const [url] = await once(createInterface({ input: child.stdout }), 'line');
    return await use(`${url}api/v1/traces/latest`);
  } finally {
    child.kill();
    await once(child, 'close');
  }
}

/**
 * @param {number[]} values
 * @param {number} share
 */
export function percentile(values, share) {
  return [...values].sort((a, b) => a - b)[Math.max(Math.ceil(share * values.length) - 1, 0)];
}

/** @param {{seconds: number}[]} runs */
export const medianSeconds = (runs) =>
  percentile(
    runs.map((run) => run.seconds),
    0.5,
  );

/** @param {{mib: number}[]} runs */
export const peakMib = (runs) => Math.max(...runs.map((run) => run.mib)).toFixed(0);

/** @param {number} value */
export const seconds = (value) => `${value.toFixed(value < 0.1 ? 3 : 2)} s`;

/**
 * Starts a Markdown table, and returns what prints its rows.
 * @param {...string} columns
 */
export function table(...columns) {
  /** @param {...string} cells */
  const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
  console.log();
  row(...columns);
  console.log(`|${'---|'.repeat(columns.length)}`);
  return row;
}
