// What the parts of the benchmark share: the programs, generated files, timing and tables.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

export const TRACED = resolve(process.env.TRACED ?? 'src/traced');
export const MAKE_LARGE = resolve(process.env.MAKE_LARGE ?? 'bench/make-large');
export const PERFETTO = process.env.PERFETTO || null;
export const DATA = resolve(process.env.DATA || 'bench/data');
export const STORE = join(DATA, 'store');
export const ROUNDS = Number(process.env.ROUNDS || 5);

mkdirSync(DATA, { recursive: true });

/** @typedef {{seconds: number, mib: number, stdout: string, stderr: string}} Run */
/** @typedef {{path: string, totals?: string}} Input */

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
 * A file of make-large's, made once.
 * @param {string} kind
 * @param {number} calls
 * @param {{seed?: number, plain?: boolean}} [options]
 * @returns {Required<Input>}
 */
export function generated(kind, calls, { seed = 1, plain = false } = {}) {
  const path = join(
    DATA,
    `${kind}-${calls}${seed > 1 ? `-${seed}` : ''}.json${plain ? '' : '.gz'}`,
  );
  if (!existsSync(path)) {
    const script = `"$0" "$1" "$2" "$3" 2>"$4.totals" | ${plain ? 'cat' : 'gzip -6'} >"$4.part"`;
    const args = [MAKE_LARGE, kind, `${calls}`, `${seed}`, path];
    execFileSync('bash', ['-o', 'pipefail', '-c', script, ...args]);
    renameSync(`${path}.part`, path);
  }
  return { path, totals: readFileSync(`${path}.totals`, 'utf8') };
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

/** @param {Run[]} runs */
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
