// The daemon's everyday requests in a small and a large store. The traces are hard links to one
// file, each with a sidecar of its own, and are added as a backup is restored.
import { linkSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import {
  DATA,
  STORE,
  emptyStore,
  medianSeconds,
  table,
  timeRequest,
  traced,
  withDaemon,
} from './tools.js';

const COUNTS = [200, 20_000];
const REQUESTS = 21;
const HOUR_MS = 3_600_000;
const FIRST_MS = Date.parse('2020-01-01T00:00:00Z');

const LISTINGS = [
  '',
  'tag=nightly',
  'tag=commit=7',
  'name=run-7',
  'name=run-*',
  'tag=nightly&last=30',
  'until=2020-01-03',
  'search=nothing',
];

/** @param {number} count */
function fillStore(count) {
  emptyStore();
  mkdirSync(DATA, { recursive: true });
  const original = join(DATA, 'one.folded');
  writeFileSync(original, 'a;b 1\n');
  traced('import', original);
  const traces = join(STORE, 'traces');
  const first = join(traces, readdirSync(traces)[0].split('.')[0]);
  const sidecar = JSON.parse(readFileSync(`${first}.json`, 'utf8'));
  for (let i = 1; i < count; i++) {
    const path = join(traces, `t${String(i).padStart(9, '0')}`);
    const tags = `nightly,commit=${i}`;
    const own = { name: `run-${i}`, tags, recorded_ms: FIRST_MS + i * HOUR_MS };
    linkSync(`${first}.db`, `${path}.db`);
    writeFileSync(`${path}.json`, JSON.stringify({ ...sidecar, ...own }));
  }
  for (const end of ['', '-wal', '-shm']) rmSync(join(STORE, `catalog.db${end}`), { force: true });
  traced('check', 'latest');
}

/** @param {(index: number) => Promise<{seconds: number}>} request */
async function median(request) {
  const runs = [];
  for (let i = 0; i < 2 * REQUESTS; i++) runs.push(await request(i));
  return medianSeconds(runs.slice(REQUESTS)); // the first half warms up the client
}

/**
 * @param {string} url
 * @param {number} index makes it unlike the others
 */
async function timeUpload(url, index) {
  const start = performance.now();
  const reply = await fetch(url, { method: 'POST', body: `a;b ${index + 2}\n` });
  const { id } = await reply.json();
  const seconds = (performance.now() - start) / 1000;
  if (!reply.ok) throw new Error(`the upload got ${reply.status}`);
  while ((await (await fetch(`${url}/${id}`)).json()).state !== 'ready') await sleep(5);
  return { seconds };
}

/** @param {number} count */
function timeStore(count) {
  fillStore(count);
  const start = performance.now();
  return withDaemon(['--max-store-size=100G', '--retain=1000d'], async (latest) => {
    const times = new Map([['Starting the daemon', (performance.now() - start) / 1000]]);
    const traces = latest.replace('/latest', '');
    for (const query of LISTINGS) {
      const name = `\`/traces${query && '?'}${query}\``;
      times.set(name, await median(() => timeRequest(`${traces}?${query}`)));
    }
    times.set('`/metrics`', await median(() => timeRequest(new URL('/metrics', traces).href)));
    times.set('An upload under `--max-store-size`', await median((i) => timeUpload(traces, i)));
    return times;
  });
}

export async function storeSize() {
  const columns = [];
  for (const count of COUNTS) columns.push(await timeStore(count));
  const row = table('Median', ...COUNTS.map((count) => `${count.toLocaleString('en')} traces`));
  for (const name of columns[0].keys()) {
    row(name, ...columns.map((times) => `${(1000 * Number(times.get(name))).toFixed(1)} ms`));
  }
}
