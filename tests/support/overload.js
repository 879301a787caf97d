// A light user's requests, on an idle daemon and while others overload it. The stress test and the
// benchmark both use this.
import assert from 'node:assert/strict';
import { once, setMaxListeners } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { gzipSync } from 'node:zlib';

import { treeMiB } from './process.js';

export const ENDLESS =
  'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n';
const PAUSE_MS = 20;

/** The body of a request that must succeed. */
async function read(url, options) {
  const reply = await fetch(url, options);
  const body = Buffer.from(await reply.arrayBuffer());
  if (!reply.ok) assert.fail(`${url}: ${reply.status} ${body}`);
  return body;
}

async function millisecondsOf(url) {
  const start = performance.now();
  await read(url);
  return performance.now() - start;
}

function summarize(times) {
  times.sort((a, b) => a - b);
  const at = (share) => times[Math.ceil(share * times.length) - 1];
  return { median: at(0.5), p95: at(0.95) };
}

/** Pans and zooms, and looks up a slice after each step, as the page does. */
async function browse({ api, pid, light }, steps) {
  const trace = `${api}/traces/${light}`;
  const { start, end } = JSON.parse(await read(trace));
  const whole = Number(BigInt(end) - BigInt(start));
  const [windows, queries] = [[], []];
  let peakMiB = 0;
  for (let i = 0; i < steps; i++) {
    const width = Math.ceil(whole / 2 ** (i % 16));
    const from = BigInt(start) + BigInt(Math.round((whole - width) * ((i * 0.618034) % 1)));
    const range = `start=${from}&end=${from + BigInt(width)}`;
    const sql = encodeURIComponent(`SELECT * FROM slices WHERE id = ${1 + 997 * i}`);
    windows.push(await millisecondsOf(`${trace}/slices?width=2000&${range}`));
    queries.push(await millisecondsOf(`${trace}/query?sql=${sql}`));
    if (i % 4 === 0) peakMiB = Math.max(peakMiB, treeMiB(pid));
    await sleep(PAUSE_MS);
  }
  return { timeline: summarize(windows), query: summarize(queries), peakMiB };
}

/** Connects, and resolves a moment after the daemon has closed the connection. */
async function holdConnection(api, signal) {
  const { hostname, port } = new URL(api);
  const socket = connect({ host: hostname, port: Number(port), signal });
  await new Promise((resolve) => socket.on('error', () => {}).on('close', resolve).resume());
  await sleep(100, undefined, { signal });
}

/** Uploads a kilobyte a second, without end. */
function uploadSlowly(api, signal) {
  async function* pieces() {
    for (; !signal.aborted; await sleep(100)) yield Buffer.alloc(100, ' ');
  }
  return read(`${api}/traces`, { method: 'POST', body: pieces(), duplex: 'half', signal });
}

/** An empty gzip member at the end makes the file a new one, by the time in its header. */
function variantOf(gzipped, number) {
  const member = gzipSync('');
  member.writeUInt32LE(number, 4);
  return Buffer.concat([gzipped, member]);
}

/** Keeps the daemon overloaded until `signal` aborts. Never rejects. */
async function overload({ api, deep, gzipped }, signal) {
  const heavy = { answered: 0, failures: [] };
  let serial = 0;
  const post = (path, body) => read(`${api}/${path}`, { method: 'POST', body, signal });
  const clients = [
    [100, () => holdConnection(api, signal)],
    [4, () => uploadSlowly(api, signal)],
    [2, () => post('traces?wait=1', variantOf(gzipped, ++serial))],
    [8, () => post(`traces/${deep}/query`, ENDLESS)],
    // A new filter each time gets past the cache.
    [4, () => read(`${api}/traces/${deep}/flamegraph?hide=^none-${++serial}`, { signal })],
  ];
  async function repeat(send) {
    try {
      while (!signal.aborted) if (await send()) heavy.answered++;
    } catch (error) {
      if (!signal.aborted) heavy.failures.push(error.message);
    }
  }
  await Promise.all(clients.flatMap(([count, send]) => Array(count).fill(send)).map(repeat));
  return heavy;
}

/**
 * Times the light user in milliseconds, and rejects if one of that user's requests fails.
 * @param {object} scene
 * @param {string} scene.api the URL of a daemon that has no time limit on queries
 * @param {number} scene.pid its process
 * @param {string} scene.light the id of the trace that the light user views
 * @param {string} scene.deep the id of the trace for flame graphs and runaway queries
 * @param {Buffer} scene.gzipped a trace that takes long to import
 * @param {number} scene.steps how many timeline windows to time, idle and overloaded
 */
export async function measureSharing(scene) {
  await browse(scene, 4); // to warm up
  const idle = await browse(scene, scene.steps);
  // The others get a thread, or the light user's times would include the reading of their replies.
  const others = new Worker(new URL(import.meta.url), { workerData: scene });
  await once(others, 'message');
  const report = once(others, 'message');
  const overloaded = await sleep(Math.min(1000, 20 * scene.steps))
    .then(() => browse(scene, scene.steps))
    .finally(() => others.postMessage('stop'));
  const [heavy] = await report;
  await others.terminate();
  return { idle, overloaded, heavy };
}

if (!isMainThread) {
  const stopper = new AbortController();
  setMaxListeners(0, stopper.signal);
  parentPort.once('message', () => stopper.abort());
  overload(workerData, stopper.signal).then((heavy) => parentPort.postMessage(heavy));
  parentPort.postMessage('started');
}
