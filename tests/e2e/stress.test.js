// Many clients at once. $STRESS_SECONDS says for how long, and $SEED what each of them does.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, statSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';

import { Api } from '../support/api.js';
import { runClients, runReaders } from '../support/concurrent-clients.js';
import { ENDLESS, measureSharing } from '../support/overload.js';
import { childrenOf, isSanitized, memoryMiB, openFiles, threadCount } from '../support/process.js';
import { setting } from '../support/random.js';
import { stepTrace } from '../support/step-traces.js';
import { outputOf, Store } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { scratchFile, ticks } from '../support/traces.js';
import { until } from '../support/until.js';

const SECONDS = setting('STRESS_SECONDS', 4);
const ROUNDS = 4;
const PIPES_PER_PROCESS = 2;
// The first half of the rounds is the warm-up, which a short run does not finish.
const MAX_GROWTH_MIB = SECONDS < 100 ? 16 : 6;
// As many heaps as two cores get. With more, the warm-up would be longer.
const FEW_HEAPS = { env: { MALLOC_ARENA_MAX: '16' } };
const MEMORY_MIB = 256;
const ONLY_IN_STRESS_RUNS = { skip: !process.env.STRESS_SECONDS && 'scripts/stress runs it' };

async function startWithTokens(t, args = []) {
  const [WRITE, READ] = ['a-token-for-writing', 'a-token-for-reading'];
  const file = scratchFile(`read-write ${WRITE}\nread-only ${READ}\n`, 'tokens');
  chmodSync(file, 0o600);
  const writer = await Api.start(t, ['--token-file', file, ...args], undefined, FEW_HEAPS);
  const reader = new Api(writer.daemon);
  [writer.token, reader.token] = [WRITE, READ];
  return { writer, reader, daemon: writer.daemon, pid: writer.daemon.child.pid };
}

// Closing a descriptor would drop the process's locks on its file, so SQLite keeps those of closed
// catalog connections for reuse. A connection that leaks still shows, by its -wal file.
function holdings(pid) {
  const files = openFiles(pid).filter((file) => !file.endsWith('/catalog.db'));
  const ofQueryProcesses = PIPES_PER_PROCESS * childrenOf(pid).length;
  return { descriptors: files.length - ofQueryProcesses, threads: threadCount(pid), files };
}

test('32 clients get right answers, and the daemon does not grow', async (t) => {
  const { writer, reader, daemon, pid } = await startWithTokens(t, [
    '--max-store-size=1G',
    '--retain=1w',
  ]);
  const atRest = holdings(pid);
  const memory = [];
  for (let round = 0; round < ROUNDS; round++) {
    const clients = {
      name: `round${round}`,
      clientCount: 32,
      seconds: SECONDS / ROUNDS,
      writer,
      reader,
    };
    const actions = await runClients(clients);
    assert.deepEqual(await reader.list(), []);
    await until('descriptors and threads are as at the start', () => {
      const { descriptors, threads } = holdings(pid);
      return descriptors <= atRest.descriptors && threads <= atRest.threads;
    }).catch(() => assert.deepEqual(holdings(pid), atRest));
    await until('no file is left', () => !writer.store.files().length);
    memory.push(memoryMiB(pid));
    t.diagnostic(`${actions} actions, then ${memory.at(-1).toFixed(1)} MiB`);
  }
  if (!isSanitized(pid)) {
    assert.ok(
      memory.at(-1) <= Math.max(...memory.slice(0, ROUNDS / 2)) + MAX_GROWTH_MIB,
      `${memory} MiB`,
    );
  }
  await daemon.stop();
  assert.doesNotMatch(daemon.log(), /Sanitizer/);
  outputOf(writer.store.run(['check']));
});

test('watched files are evicted and rebuilt under their readers', async (t) => {
  const watched = scratchDirectory();
  const files = Array.from({ length: 12 }, (_, i) =>
    scratchFile(stepTrace(i + 1).bytes, `${i + 1}`, watched),
  );
  const sizing = new Store();
  const roomForThree = 3 * statSync(sizing.fileOf(sizing.import(files[0]))).size;
  const { reader, daemon } = await startWithTokens(t, [
    `--watch=${watched}`,
    '--watch-quiet=0',
    `--max-store-size=${roomForThree}`,
  ]);
  const listed = await until('all are imported', async () => {
    const ready = (await reader.list()).filter(({ state }) => state === 'ready');
    return ready.length === files.length && ready;
  });
  const traces = listed.map(({ id, name }) => ({ id, steps: Number(name) }));
  const evictions = () => daemon.log().match(/: evicted /g)?.length ?? 0;
  let isOver = false;
  const readers = runReaders({ clientCount: 16, reader, traces, isOver: () => isOver });
  const evicting = sleep(100 * SECONDS).then(() =>
    until('some are evicted twice', () => evictions() > files.length),
  );
  await Promise.all([readers, evicting.finally(() => (isOver = true))]);
  t.diagnostic(`${evictions()} evictions`);
  await daemon.stop();
  outputOf(reader.store.run(['check']));
});

test('heavy queries and slow clients stall nobody', async (t) => {
  const { writer, reader } = await startWithTokens(t, ['--query-timeout=0']);
  const contents = stepTrace(4000, { variant: 'x'.repeat(4000) });
  const trace = `traces/${(await writer.upload(contents.bytes)).id}`;

  // More of each than there are import threads. None of these ends unless the test ends it.
  const laggards = [];
  for (let i = 0; i < 5; i++) {
    const upload = writer.open('POST', 'traces', { 'Content-Length': contents.bytes.length });
    upload.outgoing.write(contents.bytes.subarray(0, 1000));
    const query = reader.open('POST', `${trace}/query`);
    query.outgoing.end(ENDLESS);
    laggards.push(upload, query);
    for (const route of ['query?sql=SELECT+*+FROM+slices', 'export?format=chrome', 'original']) {
      const download = reader.open('GET', `${trace}/${route}`);
      const [response] = await once(download.outgoing.end(), 'response');
      response.pause();
      laggards.push(download);
    }
  }
  let ended = 0;
  for (const { reply } of laggards) reply.catch(() => {}).then(() => ended++);

  const { id } = await writer.upload(stepTrace(10).bytes);
  assert.equal((await reader.read(`${trace}/flamegraph`)).total, 3000 * contents.steps);
  assert.ok(await runClients({ name: 'beside', clientCount: 8, seconds: 0.5, writer, reader }));
  for (const path of [trace, `traces/${id}`]) {
    assert.equal((await writer.send('DELETE', path)).status, 200);
  }
  assert.equal(ended, 0);
  await Promise.all(laggards.map(({ leave }) => leave()));
  await until('no file is left', () => !writer.store.files().length);
});

test('a light user is served within the memory limit', ONLY_IN_STRESS_RUNS, async (t) => {
  const api = await Api.start(t, [`--max-memory=${MEMORY_MIB}M`, '--query-timeout=0']);
  const { daemon } = api;
  const { pid } = daemon.child;
  if (isSanitized(pid)) return t.skip('a sanitizer distorts times and memory');
  const events = JSON.stringify(ticks(20_000));
  const stacks = Array.from({ length: 20_000 }, (_, i) => `main;f${i % 97};g${i % 991};h${i} 1\n`);
  const fourMillionSlices = Buffer.concat([
    gzipSync('['),
    ...Array(199).fill(gzipSync(`${events.slice(1, -1)},`)),
    gzipSync(events.slice(1)),
  ]);
  const { idle, overloaded, heavy } = await measureSharing({
    api: daemon.api,
    pid,
    light: (await api.upload(events)).id,
    deep: (await api.upload(stacks.join(''), 'stacks.folded')).id,
    gzipped: fourMillionSlices,
    steps: Math.ceil(3 * SECONDS),
  });
  const [before, during] = [idle, overloaded].map(({ timeline }) => timeline.p95);
  t.diagnostic(
    `timeline, 95th percentile: ${before.toFixed(1)} ms idle, ${during.toFixed(1)} ms overloaded ` +
      `(${(during / before).toFixed(1)} times)`,
  );
  t.diagnostic(`peak memory: ${overloaded.peakMiB.toFixed(0)} of ${MEMORY_MIB} MiB`);
  t.diagnostic(`${heavy.answered} imports and flame graphs finished`);
  assert.deepEqual(heavy.failures, []);
  assert.ok(idle.peakMiB < overloaded.peakMiB && overloaded.peakMiB < MEMORY_MIB);
});
