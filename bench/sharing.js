// A light user's requests, on an idle daemon and while others overload it.
import { spawn } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import {
  STORE,
  TRACED,
  emptyStore,
  generated,
  percentile,
  shaped,
  table,
  timeRequest,
  times,
  traced,
} from './tools.js';

const MEMORY_MIB = 512;
const REQUESTS = 200;
const ENDLESS =
  'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n';

/**
 * The resident memory of a process and its children. Shared pages count once.
 * @param {number | string} pid
 * @returns {number}
 */
function treeMib(pid) {
  try {
    const own = /^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1];
    const children = readdirSync('/proc').filter((other) => parentOf(other) === `${pid}`);
    return children.reduce((sum, child) => sum + treeMib(child), Number(own) / 1024);
  } catch {
    return 0; // it has ended
  }
}

/** @param {string} pid */
function parentOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')[1];
  } catch {
    return null;
  }
}

/**
 * Pans and zooms, and looks up a slice after each step, as the page does.
 * @param {string} trace its URL
 * @param {() => void} between runs now and then, while no request is being timed
 */
async function browse(trace, between) {
  const { start, end } = await (await fetch(trace)).json();
  const whole = Number(BigInt(end) - BigInt(start));
  const windows = [];
  const queries = [];
  for (let i = 0; i < REQUESTS; i++) {
    const width = Math.round(whole / 2 ** (i % 16));
    const from = BigInt(start) + BigInt(Math.round((whole - width) * ((i * 0.618034) % 1)));
    const range = `start=${from}&end=${from + BigInt(width)}`;
    const sql = encodeURIComponent(`SELECT * FROM slices WHERE id = ${1 + 997 * i}`);
    windows.push((await timeRequest(`${trace}/slices?width=2000&${range}`)).seconds);
    queries.push((await timeRequest(`${trace}/query?sql=${sql}`)).seconds);
    if (i % 4 === 0) between();
    await sleep(20);
  }
  return [windows, queries].flatMap((all) => [0.5, 0.95].map((share) => percentile(all, share)));
}

/**
 * Keeps the daemon overloaded until `signal` aborts, and counts what has been answered.
 * @param {string} api
 * @param {string} deep the id of a trace with many stacks
 * @param {string} file to import
 * @param {AbortSignal} signal
 */
function overload(api, deep, file, signal) {
  const { hostname, port } = new URL(api);
  const open = () => connect({ host: hostname, port: Number(port), signal }).on('error', () => {});
  times(100, open);
  const head = `POST /api/v1/traces HTTP/1.1\r\nHost: ${hostname}\r\nContent-Length: 9999999\r\n\r\n`;
  times(4, () => open().write(`${head}[`));

  const counts = { succeeded: 0, failed: 0 };
  /** @param {(round: number) => Promise<Response>} send */
  async function repeat(send) {
    for (let round = 0; !signal.aborted; round++) {
      const reply = await send(round);
      await reply.arrayBuffer();
      counts[reply.ok ? 'succeeded' : 'failed']++;
    }
  }
  const body = readFileSync(file);
  // An empty gzip member with its own time makes each upload a new one.
  const unique = () => {
    const member = Buffer.from('1f8b080000000000000303000000000000000000', 'hex');
    member.writeUInt32LE(Math.floor(Math.random() * 2 ** 32), 4);
    return Buffer.concat([body, member]);
  };
  const clients = [
    ...times(
      8,
      () => () => fetch(`${api}/traces/${deep}/query`, { method: 'POST', body: ENDLESS, signal }),
    ),
    ...times(
      4,
      (i) => (/** @type {number} */ round) =>
        fetch(`${api}/traces/${deep}/flamegraph?hide=^none-${i}-${round}`, { signal }),
    ),
    ...times(
      2,
      () => () => fetch(`${api}/traces?wait=1`, { method: 'POST', body: unique(), signal }),
    ),
  ];
  return Promise.allSettled(clients.map(repeat)).then(() => counts);
}

export async function sharing() {
  const calls = generated('chrome', 2e6);
  emptyStore();
  const [light, deep] = [calls, shaped('stacks', 1e6)].map(({ path }) =>
    traced('import', path).stdout.trim(),
  );
  const flags = [`--max-memory=${MEMORY_MIB}M`, '--query-timeout=0'];
  const child = spawn(TRACED, ['--httpd', '--http-port=0', '--store', STORE, ...flags], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const row = table(
    ...[`With \`--max-memory ${MEMORY_MIB}M\``, 'Timeline, median', '95th percentile'],
    ...['Small query, median', '95th percentile', 'Peak MiB'],
  );
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  try {
    const [url] = await once(createInterface({ input: child.stdout }), 'line');
    /** @param {string} name */
    const measureRow = async (name) => {
      let peak = 0;
      const results = await browse(`${url}api/v1/traces/${light}`, () => {
        peak = Math.max(peak, treeMib(child.pid ?? 0));
      });
      row(name, ...results.map((value) => `${(1000 * value).toFixed(1)} ms`), peak.toFixed(0));
    };
    await measureRow('Idle');
    const counts = overload(`${url}api/v1`, deep, calls.path, stopper.signal);
    await sleep(1000);
    await measureRow('Overloaded');
    stopper.abort();
    const { succeeded, failed } = await counts;
    await sleep(5000);
    const left = treeMib(child.pid ?? 0).toFixed(0);
    console.log(
      `\n${succeeded} heavy requests succeeded and ${failed} failed; ${left} MiB stayed.`,
    );
  } finally {
    stopper.abort();
    child.kill();
    await once(child, 'close');
  }
}
