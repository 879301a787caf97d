// Runs the program under test: $TRACED, or else src/traced.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const TRACED = resolve(process.env.TRACED ?? join(ROOT, 'src/traced'));
export const EXAMPLE = join(ROOT, 'examples/pytorch-training.json.gz');
/** Flags under which one import that does not end keeps all others queued. */
export const IN_TURN = ['--jobs=1', '--express-size=0'];

const scratchRoot = mkdtempSync(join(tmpdir(), 'traced-test-'));
process.on('exit', () => rmSync(scratchRoot, { recursive: true, force: true }));

/** A new directory that is removed when the test file ends. */
export function scratchDirectory() {
  return mkdtempSync(join(scratchRoot, 'dir-'));
}

/** Runs one command to its end. `options` are those of spawnSync. */
export function run(args, options = {}) {
  return spawnSync(TRACED, args, {
    encoding: 'utf8',
    timeout: 120_000,
    maxBuffer: 256 << 20,
    ...options,
  });
}

/** Starts a daemon on a free loopback port, and stops it when test `t` ends. */
export async function startDaemon(t, args = [], store = scratchDirectory(), options = {}) {
  const { env, program = TRACED } = options;
  const words = ['--httpd', '--http-port', '0', '--store', store, ...args];
  const child = spawn(program, words, { env: { ...process.env, ...env } });
  let log = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (log += text));
  const closed = once(child, 'close');
  let stopped = false;

  /**
   * Stops the daemon. Except after SIGKILL it must exit with 0, which it does not if a sanitizer
   * found a leak.
   */
  async function stop(signal = 'SIGTERM') {
    if (stopped) return;
    stopped = true;
    child.kill(signal);
    const [status, endedBy] = await closed;
    if (signal !== 'SIGKILL' && status !== 0) {
      throw new Error(`traced ended with ${status ?? endedBy}:\n${log}`);
    }
  }
  t.after(() => stop());

  const [url] = await Promise.race([
    once(createInterface({ input: child.stdout }), 'line'),
    closed.then(() => [null]),
  ]);
  if (!url) throw new Error(`traced did not start:\n${log}`);
  return { url, api: `${url}api/v1`, store, child, stop, log: () => log };
}
