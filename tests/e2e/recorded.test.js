// When a trace was recorded: where that time comes from, and that it lasts.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { outputOf, Store } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { fixture, scratchFile, slice, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const MODIFIED = '2022-02-02T02:02:02Z';
const GIVEN = '2021-01-01T00:00:00Z';
const STATED = '2025-02-01T00:00:00Z';
const JANUARY = Date.parse('2025-01-01T00:00:00Z');
const MONTH_US = (Date.parse(STATED) - JANUARY) * 1000;

function chrome(members, ...times) {
  const traceEvents = times.map((ts, i) => slice('step', ts, 1, { tid: i + 1 }));
  return JSON.stringify({ traceEvents, ...members }).replace(/"(\d{19})"/, '$1');
}

const BASE = { baseTimeNanoseconds: `${JANUARY}000000` };
const PYTORCH = chrome(BASE, MONTH_US);
const PERF = 'app 7 100.5: 1 cycles:\n\t1f main (/app)\n\n';
const CAPTURED = '# captured on    : Sat Feb  1 09:00:00 2025\n';

function firefox(startTime) {
  const schema = { name: 0, startTime: 1, endTime: 2, phase: 3 };
  const thread = { name: 'main', markers: { schema, data: [[0, 60_000, 60_001, 1]] }, stringTable: ['step'] };
  return JSON.stringify({ meta: { version: 24, interval: 1, startTime }, libs: [], threads: [thread] });
}

function modified(contents, name, directory, date = MODIFIED) {
  const file = scratchFile(contents, name, directory);
  utimesSync(file, new Date(date), new Date(date));
  return file;
}

function recordedOf(store, ids) {
  const traces = store.list();
  return ids.map((id) => traces.find((trace) => trace.id === id).recorded);
}

function add(store, ...words) {
  return outputOf(store.run(words)).trim();
}

test('a file is recorded when it says, or else when it was modified', () => {
  const cases = {
    pytorch: [PYTORCH, STATED],
    'pytorch with a lost time': [chrome(BASE, 0, MONTH_US), STATED],
    'epoch microseconds': [chrome({}, JANUARY * 1000 + MONTH_US), STATED],
    viztracer: [chrome({ viztracer_metadata: BASE }, MONTH_US), STATED],
    clang: [chrome({ beginningOfTime: Date.parse(STATED) * 1000 }, 0), STATED],
    devtools: [chrome({ metadata: { startTime: '2025-02-01T00:00:00.473Z' } }, 5), STATED],
    chrome: [chrome({ metadata: { 'trace-capture-datetime': '2025-2-1 0:0:0' } }, 5), STATED],
    firefox: [firefox(Date.parse(STATED) - 60_000), STATED],
    perf: [CAPTURED + PERF, '2025-02-01T09:00:00Z'],
    'perf with a clock id': [
      `${CAPTURED}# reference time: 2025-02-01 09:00:00.1 = 1738368000.1 (TOD) = 100.4 (monotonic)\n${PERF}`,
      STATED,
    ],
    pprof: [readFileSync(fixture('go-cpu.pb.gz')), '2026-12-25T05:32:07Z'],
    'a year of uptime': [chrome({}, 12 * MONTH_US), MODIFIED],
    'a monotonic base': [firefox(5_000_000), MODIFIED],
    'no date in the header': [`# captured on : never\n${PERF}`, MODIFIED],
    folded: ['main 1\n', MODIFIED],
  };
  const store = new Store();
  add(store, 'import', ...Object.entries(cases).map(([name, [contents]]) => modified(contents, name)));
  assert.deepEqual(
    Object.fromEntries(store.list().map(({ name, recorded }) => [name, recorded])),
    Object.fromEntries(Object.entries(cases).map(([name, [, recorded]]) => [name, recorded])),
  );
});

test('a merge is recorded when its earliest input was', () => {
  const store = new Store();
  const directory = scratchDirectory();
  const later = modified(chrome({ baseTimeNanoseconds: `${JANUARY - 1e9}000000` }, 2 * MONTH_US), 'a', directory);
  const stating = modified(PYTORCH, 'b', directory);
  modified('<html>', 'not a trace', directory);
  const silent = modified(SMALL);
  const archive = join(scratchDirectory(), 'ranks.tar');
  execFileSync('tar', ['-cPf', archive, later, stating, silent]);
  const given = add(store, 'import', stating, '--recorded', GIVEN);
  const ids = [
    add(store, 'import', directory),
    add(store, 'import', archive),
    add(store, 'merge', stating, silent),
    add(store, 'merge', silent, given),
    add(store, 'merge', later, given, '--recorded', MODIFIED),
  ];
  assert.deepEqual(recordedOf(store, ids), [STATED, STATED, MODIFIED, GIVEN, MODIFIED]);
});

test('an unchanged file stays one trace, and an overwritten one becomes another', () => {
  const store = new Store();
  const file = modified(SMALL, 'night.json');
  const id = add(store, 'import', file, '--name=first', '--tag=a');
  const again = store.run(['import', file, '--name=second', '--tag=b', '--recorded', GIVEN]);
  assert.ok(again.stderr.includes(`${id} (first, recorded ${MODIFIED}) is now second, recorded ${GIVEN}`));
  assert.equal(store.run(['import', file]).stderr, '');
  add(store, 'import', modified(PYTORCH, 'night.json', dirname(file)));
  assert.deepEqual(
    store.list().map(({ name, tags, recorded }) => [name, tags, recorded]),
    [['night.json', '', STATED], ['second', 'a,b', GIVEN]],
  );
});

test('the time of recording', async (t) => {
  const store = new Store();
  const ids = [
    add(store, 'import', modified(PYTORCH), '--recorded=1970-01-01'),
    add(store, 'import', modified(SMALL)),
  ];
  const expected = ['1970-01-01T00:00:00Z', MODIFIED, GIVEN, STATED, MODIFIED];

  await t.test('is its own for each of several identical uploads', async (t) => {
    const api = await Api.start(t, [], store);
    for (const query of [`recorded=${GIVEN}`, '', '']) {
      ids.push((await api.post(`traces?wait=1&${query}`, PYTORCH)).json.id);
    }
    await api.send('PATCH', `traces/${ids[4]}`, JSON.stringify({ recorded: MODIFIED }));
    assertError(await api.send('PATCH', `traces/${ids[4]}`, '{"recorded": 5}'), 400, 'bad_request');
    assertError(await api.post('traces?recorded=today', PYTORCH), 400, 'bad_request');
    assert.deepEqual(recordedOf(store, ids), expected);
    const merge = await api.post('merges?wait=1', JSON.stringify({ traces: ids.slice(3) }));
    assert.equal(merge.json.recorded, MODIFIED);
    add(store, 'rm', merge.json.id);
  });

  await t.test('outlasts a repair', () => {
    for (const id of ids) writeFileSync(store.fileOf(id), 'damage');
    add(store, 'check', '--repair');
    assert.deepEqual(recordedOf(store, ids), expected);
  });

  await t.test('outlasts an eviction and the catalog', async (t) => {
    store.rows(ids[1], 'SELECT 1'); // the trace that was used last is spared
    const api = await Api.start(t, ['--max-store-size=1'], store);
    await until('it is evicted', async () => (await api.read(`traces/${ids[0]}`)).evicted);
    await api.daemon.stop();
    rmSync(join(store.path, 'catalog.db'));
    store.rows(ids[0], 'SELECT 1');
    assert.deepEqual(recordedOf(store, ids), expected);
  });

  await t.test('outlasts an upload that is imported by the next daemon', async (t) => {
    rmSync(store.fileOf(ids[2]));
    rmSync(join(store.path, 'catalog.db'));
    const api = await Api.start(t, [], store);
    assert.equal((await api.untilState(ids[2], 'ready')).recorded, GIVEN);
  });
});

test('the traces of a released store are recorded when they say, or else when they were submitted', () => {
  for (const losesCatalog of [false, true]) {
    const store = new Store();
    execFileSync('tar', ['--no-same-owner', '-xzf', fixture('store-2.tar.gz'), '-C', store.path]);
    const stating = new Store();
    const file = store.files().find((path) => path.endsWith('.db'));
    writeFileSync(file, readFileSync(stating.fileOf(stating.import(scratchFile(PYTORCH)))));
    if (losesCatalog) rmSync(join(store.path, 'catalog.db'));
    const traces = store.list();
    assert.deepEqual(
      traces.map(({ recorded }) => recorded),
      [traces[0].created, traces[1].created, STATED],
    );
  }
});
