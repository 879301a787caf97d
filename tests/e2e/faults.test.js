// Whatever call fails, traced gives its whole and right result or says why it cannot, and loses
// nothing else. $FAULTS says how many calls are tried in each case, and $SEED which.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';

import { Api, assertError } from '../support/api.js';
import {
  always,
  digest,
  faultsBeyond,
  GO,
  LATER,
  newTrace,
  testCommand,
  TORCH,
} from '../support/command-faults.js';
import { CHANGES, fill, isUnfinished, ExpectedStore } from '../support/expected-store.js';
import { holdsDeletedFile } from '../support/process.js';
import { FORMATS } from '../support/profiles.js';
import { Shim } from '../support/shim.js';
import { asForm, FORM, stepTrace } from '../support/step-traces.js';
import { FAULTS, sweep } from '../support/sweep.js';
import { EXAMPLE, IN_TURN, scratchDirectory } from '../support/traced.js';
import {
  chromeTrace,
  CUT_SHORT,
  fixture,
  scratchFifo,
  scratchFile,
  SMALL,
} from '../support/traces.js';
import { until } from '../support/until.js';

const shim = new Shim();

test('on a full disk, the reserve makes room to remove a trace', async (t) => {
  const { store, daemon } = await Api.start(t);
  const id = store.import(scratchFile(SMALL));
  await daemon.stop();
  const removeOnFullDisk = () => {
    shim.arm({ calls: ['create'], error: 'ENOSPC' }, 1);
    const result = store.run(['rm', id], { env: { ...process.env, ...shim.env } });
    shim.disarm();
    return result;
  };
  assert.equal(removeOnFullDisk().status, 0);
  store.assertEmpty();
  assert.match(removeOnFullDisk().stderr, /No space left|is full/, 'the reserve is gone');
});

function archiveOf(...files) {
  const archive = join(scratchDirectory(), 'all.tar');
  execFileSync('tar', ['-cf', archive, '-C', fixture('.'), ...files]);
  return archive;
}

const IMPORT = ['import', '--tag=nightly', fixture('torch.json.gz')];
const BACKUP = scratchFile(gunzipSync(readFileSync(fixture('format-1.db.gz'))));
const ARCHIVE = archiveOf('go-heap.pb.gz', 'py-spy.speedscope.json.gz');
const OF_IMPORTS = faultsBeyond(IMPORT, 'a failed allocation', 'a failed write', 'a failed read');

testCommand('an import', IMPORT, FAULTS, newTrace);
testCommand('a merge', ['merge', TORCH, GO, fixture('py-spy.folded.gz')], FAULTS, newTrace);
testCommand('the import of an archive', ['import', ARCHIVE], always(10, OF_IMPORTS), newTrace);
testCommand('the import of a backup', ['import', BACKUP], OF_IMPORTS, newTrace);

const REPAIRED = CUT_SHORT.replace('"load"', '"C:\\dir"').replace('7', 'NaN');
const FIREFOX = JSON.stringify({
  meta: { interval: 1, startTime: 0, version: 27, preprocessedProfileVersion: 47 },
  libs: [],
  threads: [
    {
      name: 'main',
      pid: '1',
      tid: 1,
      stringArray: ['main', 'work', 'paint'],
      funcTable: { length: 2, name: [0, 1], fileName: [null, null], resource: [-1, -1] },
      frameTable: { length: 2, func: [0, 1], line: [3, 9] },
      stackTable: { length: 2, prefix: [null, 0], frame: [0, 1] },
      samples: { length: 3, stack: [0, 1, 1], time: [0, 1, 2] },
      markers: { length: 1, name: [2], startTime: [0], endTime: [2], phase: [1], data: [{ n: 1 }] },
    },
  ],
});

const OF_READERS = faultsBeyond(IMPORT, 'a failed allocation');

for (const file of [scratchFile(REPAIRED, 'repaired.json'), scratchFile(FIREFOX, 'firefox.json')]) {
  testCommand(
    `the import of ${basename(file)}`,
    ['import', file],
    always(40, OF_READERS),
    newTrace,
  );
}

for (const file of [
  scratchFile(Buffer.from(`\ufeff${SMALL}`, 'utf16le'), 'utf-16.json'),
  ...[
    'alloc.Rprofmem.gz',
    'app.cpuprofile.gz',
    'app.heapprofile.gz',
    'go-cpu.pb.gz',
    'inlined.perf.txt.gz',
    'memory-gc-line.Rprof.gz',
    'node-profile.json.gz',
    'node-trace.json.gz',
    'py-spy.folded.gz',
    'pyinstrument.speedscope.json.gz',
    'stackprof-graph.dump.gz',
    'stackprof-wall.dump.gz',
    'stackprof-wall.json.gz',
  ].map((name) => scratchFile(readFileSync(fixture(name)), name)),
]) {
  testCommand(`the import of ${basename(file)}`, ['import', file], OF_READERS, newTrace);
}

const query = (sql) => ['query', TORCH, sql];
const SLICES = 'SELECT *, stack_text(stack_id) FROM slices ORDER BY dur, id LIMIT 500';
const SPILLING = `CREATE TEMP TABLE big AS
  SELECT id, hex(zeroblob(900)) || args AS text FROM slices;
  SELECT id, length(text) FROM big ORDER BY text, id`;
const OF_ANSWERS = faultsBeyond(query(SLICES), 'a failed allocation', 'a failed read');

testCommand('a query', query(SLICES), FAULTS, digest);
testCommand('a query that spills', query(SPILLING), FAULTS, digest);

for (const [what, args] of Object.entries({
  list: ['list'],
  "a query of traced's functions": query(`
    SELECT name, median(dur), (SELECT count(*) FROM descendant_slice(s.id)) FROM slices s
    WHERE name REGEXP 'mm$' GROUP BY name`),
  "a query of Perfetto's tables": query(`
    SELECT name, key, display_value, extract_arg(arg_set_id, 'args.Ev Idx')
    FROM slice JOIN args USING (arg_set_id) WHERE slice.id < 100`),
  top: ['top', TORCH, '--preset=pytorch', '--hide=aten', '--limit=0'],
  'top of live bytes': ['top', TORCH, '--metric=live_bytes', '--at=peak', '--format=json'],
  'a query of each trace': [
    'query',
    '--each',
    'SELECT name FROM frames',
    '--then',
    'SELECT max(name) FROM results',
  ],
  'a sum': ['top', '--together', GO, LATER],
  'a comparison': ['top', LATER, '--base', GO, '--by=line', '--format=csv'],
})) {
  testCommand(what, args, OF_ANSWERS, digest);
}

const SHORTAGES = {
  'a failed allocation': FAULTS['a failed allocation'],
  'a full disk': FAULTS['a full disk'],
};
testCommand('the rebuilding of the catalog', ['list'], SHORTAGES, digest, (store) =>
  rmSync(join(store.path, 'catalog.db')),
);

for (const format of FORMATS) {
  const file = join(scratchDirectory(), 'export.gz');
  const faults = { ...OF_ANSWERS, 'a failed write': FAULTS['a failed write'] };
  const args = ['export', TORCH, '--format', format, '-o', file];
  testCommand(`an export to ${format}`, args, faults, () => {
    const bytes = readFileSync(file);
    rmSync(file);
    return digest(bytes);
  });
}

/** Checks that a reply which is not the right one says so. */
function assertOwnsUp(reply, fault) {
  // Without memory or a thread there may be no way to answer. A reply that has begun breaks off.
  if (!reply) return assert.ok(fault.calls.some((call) => ['allocate', 'thread'].includes(call)));
  if (!reply.complete) return assert.equal(reply.status, 200);
  const { code, message } = reply.json.error;
  assert.match(message, fault.messagePattern);
  assert.equal(code, fault.code);
  assert.ok([200, code === 'disk_full' ? 507 : 500].includes(reply.status), reply.text);
}

/** Gives nothing if the daemon hangs up, and fails if it does not answer. */
function sendOrNothing(api, ...request) {
  return api.send(...request).catch((error) => assert.match(`${error.code}`, /ECONNRESET|EPIPE/));
}

test('reading over HTTP', async (t) => {
  const token = 'a-token-for-everything';
  const tokens = scratchFile(`read-write ${token}\n`, 'tokens');
  const api = await Api.start(t, ['--token-file', tokens], undefined, { env: shim.env });
  api.token = token;
  const trace = `traces/${(await api.upload(readFileSync(EXAMPLE))).id}`;
  const profile = `traces/${(await api.upload(readFileSync(fixture('app.cpuprofile.gz')))).id}`;
  const counted = await api.upload(
    chromeTrace([{ ph: 'C', name: 'n', ts: 1, pid: 1, args: { n: 2 } }]),
  );
  const sql = (text) => `${trace}/query?sql=${encodeURIComponent(text)}`;
  const routes = {
    'the list': 'traces?limit=2',
    'a trace': trace,
    'its upload': `${trace}/original`,
    'a query': sql(SLICES),
    'a query as CSV': `${sql(SLICES)}&format=csv`,
    'a query as Parquet': `${sql(SLICES)}&format=parquet`,
    'a query that spills': sql(SPILLING),
    tracks: `${trace}/tracks`,
    'a window': `${trace}/slices?width=800`,
    'a page of slices': `${trace}/slices?limit=100`,
    counters: `traces/${counted.id}/counters`,
    samples: `${profile}/samples?thread=1&width=800`,
    'the overview': `${trace}/overview?width=100`,
    'a search': `${trace}/search?name=mm`,
    'a list of matches': `${trace}/search?text=1&limit=5&histogram=1`,
    top: `${trace}/top?preset=pytorch`,
    'a flame graph': `${trace}/flamegraph?search=mm&base=${trace.split('/')[1]}`,
    'a memory curve': `${trace}/memory?width=100`,
    'a long export': `${trace}/export?format=chrome`,
    'an export through a file': `${trace}/export?format=sqlite`,
    'Parquet tables': `${trace}/export?format=parquet`,
    presets: 'presets',
    'the session': 'session',
    'the page': '/',
  };
  for (const [what, path] of Object.entries(routes)) {
    const right = await api.get(path);
    assert.equal(right.status, 200, right.text);
    for (const [name, fault] of Object.entries(FAULTS)) {
      await t.test(`${what} meets ${name}`, (t) =>
        sweep(t, shim, { always: what === 'the list' ? 100 : 0 }, async (nth) => {
          shim.arm(fault, nth);
          const reply = await sendOrNothing(api, 'GET', path).finally(() => shim.disarm());
          const isRight = reply?.complete && reply.bytes.equals(right.bytes);
          if (!isRight) assertOwnsUp(reply, fault);
          assert.ok(isRight || shim.hasTriggered);
          if (!shim.hasTriggered) return shim.disarm();
          const next = await api.get(path).catch(() => assert.fail(api.daemon.log().slice(-2000)));
          assert.ok(next.bytes.equals(right.bytes), `and then: ${next.text.slice(0, 200)}`);
          return shim.disarm();
        }),
      );
    }
  }
});

for (const [name, fault] of Object.entries(FAULTS)) {
  test(`changes over HTTP meet ${name}`, (t) =>
    sweep(t, shim, fault, async (nth) => {
      const api = await Api.start(t, [], undefined, { env: shim.env });
      const expected = new ExpectedStore(async (...request) => {
        const reply = await sendOrNothing(api, ...request);
        const isDue = reply?.status < 300 || (reply?.status === 422 && /HTML/.test(reply.text));
        if (!isDue) assertOwnsUp(reply, fault);
        return reply;
      });
      try {
        await fill(expected);
        shim.arm(fault, nth);
        for (const change of CHANGES)
          if (fault.persists || !shim.hasTriggered) await change(expected);
        shim.disarm();
        await expected.verify(api, ({ error }) => fault.messagePattern.test(error.message));
        assert.equal((await expected.upload('next', stepTrace(5), { wait: 1 })).status, 201);
      } finally {
        shim.disarm();
        await api.daemon.stop();
      }
      await expected.verifyAndEmpty(await Api.start(t, [], api.store));
      return shim.disarm();
    }));
}

test('while the disk is full nothing hangs, and afterwards the daemon catches up', async (t) => {
  const expected = new ExpectedStore((...request) => api.send(...request));
  let api = await Api.start(t);
  await fill(expected);
  await api.daemon.stop();

  // Its one worker waits on a FIFO, so these two are imported only when the disk is full.
  const fifo = scratchFifo();
  api = await Api.start(t, [...IN_TURN, fifo], api.store, { env: shim.env });
  const busy = await api.untilState('latest', 'importing');
  const queued = (await expected.upload('acknowledged', stepTrace(7))).json;
  const waiting = expected.upload('waiting', stepTrace(8), { wait: 1 });
  await until('both are queued', async () => /waiting 2$/m.test((await api.get('/metrics')).text));

  shim.arm(FAULTS['a full disk'], 1);
  try {
    writeFileSync(fifo, SMALL);
    assertError(await waiting, 507, 'disk_full');
    assertError(await expected.upload('refused', stepTrace(9)), 507, 'disk_full');
    assertError(await expected.remove('second'), 507, 'disk_full');
    const [first] = await api.list('search=first');
    assert.deepEqual(await api.rows('SELECT count(*) FROM slices', first.id), [[6]]);
  } finally {
    shim.disarm();
  }

  assert.equal((await api.untilState(queued.id, 'failed')).error.code, 'disk_full');
  await until('the removal is finished', async () => !(await api.list('search=second')).length);
  assert.equal((await api.send('DELETE', `traces/${busy.id}`)).status, 200);
  await api.daemon.stop();
  await expected.verifyAndEmpty(await Api.start(t, [], api.store));
});

test('a dropped upload leaves nothing, and spares the same upload beside it', async (t) => {
  const api = await Api.start(t);
  const expected = new ExpectedStore((...request) => api.send(...request));
  const contents = stepTrace(3000);
  const form = asForm(contents.bytes);
  for (const [i, [body, headers]] of [
    [contents.bytes, { 'Content-Length': contents.bytes.length }],
    [contents.bytes, { 'Transfer-Encoding': 'chunked' }],
    [form, { ...FORM, 'Content-Length': form.length }],
  ].entries()) {
    for (const size of [1, body.length >> 1, body.length - 1]) {
      const { outgoing, leave } = api.open('POST', 'traces?name=dropped', headers);
      await new Promise((resolve) => outgoing.write(body.subarray(0, size), resolve));
      await until('the upload begins', () => api.store.files().some(isUnfinished));
      assert.equal((await expected.upload(`${i}-${size}`, contents, { wait: 1 })).status, 201);
      await leave();
      await until('the upload is gone', () => !api.store.files().some(isUnfinished));
    }
  }
  await expected.verifyAndEmpty(api);
});

test('a reply that has begun outlives the deletion of its trace', async (t) => {
  const api = await Api.start(t);
  // Each reply is far more than the sockets between the two ends can hold.
  const contents = stepTrace(4000, { variant: 'x'.repeat(4000) });
  const bystander = await api.upload(SMALL);
  for (const route of ['query?sql=SELECT+*+FROM+slices', 'export?format=chrome', 'original']) {
    const trace = `traces/${(await api.upload(contents.bytes)).id}`;
    const right = await api.get(`${trace}/${route}`);
    const { outgoing, reply } = api.open('GET', `${trace}/${route}`);
    const [response] = await once(outgoing.end(), 'response');
    response.pause();
    assert.equal((await api.send('DELETE', trace)).status, 200);
    assertError(await api.get(`${trace}/${route}`), 404, 'not_found');
    response.resume();
    const { complete, bytes } = await reply;
    assert.ok(complete && right.status === 200 && bytes.equals(right.bytes), route);
  }
  assert.deepEqual(await api.list(), [bystander]);
  await until('their space is given back', () => !holdsDeletedFile(api.daemon.child.pid));
});
