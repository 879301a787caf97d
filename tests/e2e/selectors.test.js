// Choosing stored traces: selectors, name:X and tag:X.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { scratchFile } from '../support/traces.js';

const COMMIT = `commit=${'0123456789abcdef'.repeat(4)}`;

// In the order of import, which is not that of recording.
const RUNS = [
  ['night-3', '2025-03-03T00:00:00Z', 'main,branch=fix/top-row'],
  ['night-1', '2025-03-01T23:59:59.900Z', `main,${COMMIT}`],
  ['pr[7]', '2025-03-02T01:00+02:00', 'mainly'],
  ['night-2', '2025-03-02', 'main'],
];

/** The total of each run is its position in RUNS, from 1. */
function storeWithRuns() {
  const store = new Store();
  const ids = RUNS.map(([name, recorded, tags], i) => {
    const flags = ['--name', name, '--recorded', recorded, '--tag', tags];
    return outputOf(store.run(['import', scratchFile(`main ${i + 1}\n`), ...flags])).trim();
  });
  return { store, ids };
}

function namesIn(result) {
  return JSON.parse(result.stdout).rows.map(([, name]) => name);
}

test('stored traces', async (t) => {
  const { store, ids } = storeWithRuns();
  const api = await Api.start(t, [], store);

  await t.test('are chosen alike by list and over HTTP, in the order of submission', async () => {
    for (const [selector, names] of [
      ['tag=main', ['night-2', 'night-1', 'night-3']],
      [`tag=main&tag=${COMMIT}`, ['night-1']],
      ['name=night-[12]', ['night-2', 'night-1']],
      ['name=pr[7]', ['pr[7]']],
      ['name=night', []],
      ['since=2025-03-02', ['night-2', 'night-3']],
      ['until=2025-03-01', ['pr[7]', 'night-1']],
      ['since=2025-03-01T23:59:59Z&until=2025-03-01T23:59:59Z', ['night-1']],
      ['last=2', ['night-2', 'night-3']],
      ['last=1&tag=main&until=2025-03-01', ['night-1']],
    ]) {
      const flags = selector.split('&').map((pair) => `--${pair}`);
      assert.deepEqual(namesIn(store.run(['list', '--format=json', ...flags])), names, selector);
      const pages = await api.pages(`traces?limit=1&${selector}`, 'traces');
      assert.deepEqual(pages.flat().map(({ name }) => name), names, selector);
    }
    for (const pair of ['since=yesterday', 'until=2025-02-30', 'last=0']) {
      assertFails(store.run(['list', `--${pair}`]), /needs a (date|number)/, 2);
      assertError(await api.get(`traces?${pair}`), 400, 'bad_request');
    }
  });

  await t.test('are named by a label, if they are ready', async () => {
    await api.untilState((await api.post('traces?tag=main', 'no trace')).json.id, 'failed');
    const total = 'SELECT sum(value) FROM samples';
    for (const [label, index] of [['tag:main', 0], ['name:night-1', 1], ['tag:branch=fix/top-row', 0]]) {
      assert.deepEqual(store.rows(label, total), [[index + 1]]);
      assert.deepEqual(await api.rows(total, encodeURIComponent(label)), [[index + 1]]);
      assert.equal((await api.read(`traces/${label}`)).id, ids[index]);
    }
    assertFails(store.run(['top', 'name:night-*']), /no ready trace has the name night-\*/);
    assertFails(store.run(['top', 'tag:']), /needs a tag/, 2);
    assertError(await api.get('traces/tag:other/top'), 404, 'not_found');

    const cwd = scratchDirectory();
    scratchFile('main 9\n', 'tag:main', cwd);
    assert.deepEqual(store.rows('tag:main', total, { cwd }), [[9]]);
    assert.deepEqual(store.rows('id:tag:main', total, { cwd }), [[1]]);
  });

  await t.test('are never their own base by a label', async () => {
    const result = store.run(['top', ids[0], '--base', 'tag:main', '--format=csv']);
    assert.equal(outputOf(result), outputOf(store.run(['top', ids[0], '--base', ids[3], '--format=csv'])));
    assert.ok(result.stderr.includes(`tag:main is ${ids[3]} (night-2, recorded 2025-03-02T00:00:00Z)`));
    const reply = await api.get('traces/tag:main/top?base=tag:main');
    assert.deepEqual([reply.headers['traced-base'], reply.json.base_total], [ids[3], 4]);
    assertFails(store.run(['top', ids[0], '--base', 'name:night-3']), /other than the one compared/);
  });
});

test('a labelled base is no part or copy of what is compared', () => {
  const store = new Store();
  const add = (input, name, day) => {
    const flags = ['--tag=main', `--name=${name}`, `--recorded=2025-03-0${day}`];
    return outputOf(store.run(['import', input, ...flags])).trim();
  };
  const baseOf = (...operands) =>
    /tag:main is (\w+)/.exec(store.run(['top', ...operands, '--base=tag:main']).stderr)[1];
  const profile = (value, folder = scratchDirectory()) =>
    scratchFile(`main ${value}\n`, 'profile', folder);
  const [file, folder] = [profile(2), scratchDirectory()];
  profile(3, folder);
  const [oldest, ...parts] = [profile(1), file, folder].map((input, i) => add(input, i, i + 1));
  assert.equal(baseOf(...parts), oldest);
  assert.equal(baseOf(file, folder), oldest);
  assert.equal(baseOf(parts[1], profile(9)), parts[0]);

  const [, repeated] = [4, 5].map((day) => add(profile(4), 'build-4', day));
  assert.equal(baseOf(repeated), parts[1]);
  // Another build may give the same figures.
  assert.equal(baseOf(add(profile(4), 'build-6', 6)), repeated);
});

test('rm removes by selector only with --yes', () => {
  const { store, ids } = storeWithRuns();
  const old = ['rm', '--format=json', '--tag=main', '--until=2025-03-02'];
  const unconfirmed = store.run(old);
  assertFails(unconfirmed, /nothing was removed; --yes removes the 2 listed/, 2);
  assert.deepEqual(namesIn(unconfirmed), ['night-2', 'night-1']);
  for (const words of [[], ['--tag', ''], ['--tag', ','], ['--name='], ['--tag=main', ids[2]]]) {
    assertFails(store.run(['rm', '--yes', ...words]), /rm takes|needs a value|a tag is/, 2);
  }
  assert.equal(store.ids().length, RUNS.length);
  assert.equal(outputOf(store.run([...old, '--yes'])), unconfirmed.stdout);
  assert.deepEqual(store.ids(), [ids[2], ids[0]]);
  assert.deepEqual(JSON.parse(outputOf(store.run(old))).rows, []);
});
