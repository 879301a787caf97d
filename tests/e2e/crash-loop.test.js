// An import that keeps crashing the daemon is given up, so that the other traces are served.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';

import { Api } from '../support/api.js';
import { POISON, Shim } from '../support/shim.js';
import { Store } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';
import { scratchFile, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const POISONED = `main;${POISON} 7\n`;
const shim = new Shim();

/** Uploads a good trace, and then one whose import makes the daemon die from `signal`. */
async function firstDeath(t, signal) {
  const api = await Api.start(t, [], undefined, { env: shim.env });
  const good = await api.upload(SMALL);
  shim.arm({ calls: ['poison'], signal }, 1);
  const closed = once(api.daemon.child, 'close');
  await api.post('traces?name=poisoned', POISONED).catch(() => {});
  await closed;
  await api.daemon.stop('SIGKILL'); // so that the clean-up expects no orderly exit
  const store = new Store(api.store.path);
  const [{ id, state }] = store.list();
  assert.equal(state, 'queued');
  return { store, id, good: good.id };
}

async function dieAgain(t, store, signal, args = []) {
  shim.arm({ calls: ['poison'], signal }, 1);
  await store.start(t, ['--httpd', '--http-port=0', ...args], shim.env).ended;
  assert.ok(shim.hasTriggered);
}

async function assertGivenUp(t, { store, id, good }, message) {
  shim.arm({ calls: ['poison'] }, 1);
  for (let start = 0; start < 2; start++) {
    const api = await Api.start(t, [], store, { env: shim.env });
    const trace = await api.read(`traces/${id}`);
    assert.equal(trace.state, 'failed');
    assert.match(trace.error.message, message);
    assert.equal((await api.get(`traces/${id}/original`)).text, POISONED);
    assert.deepEqual(await api.rows('SELECT count(*) > 0 FROM slices', good), [[1]]);
    await api.daemon.stop();
  }
  assert.equal(shim.disarm(), 0);
}

async function assertResumes(t, { store, id }) {
  const api = await Api.start(t, [], store);
  await api.untilState(id, 'ready');
  assert.deepEqual(await api.rows('SELECT sum(value) FROM samples', id), [[7]]);
}

for (const signal of ['SIGSEGV', 'SIGABRT', 'SIGBUS', 'stack overflow']) {
  test(`after two crashes by ${signal}, the import has failed and its upload is kept`, async (t) => {
    const crashed = await firstDeath(t, signal);
    await dieAgain(t, crashed.store, signal);
    await assertGivenUp(t, crashed, /crashed 2 times/);
  });
}

test('after one crash and several kills, the import resumes', async (t) => {
  const crashed = await firstDeath(t, 'SIGSEGV');
  for (let kills = 0; kills < 4; kills++) await dieAgain(t, crashed.store, 'SIGKILL');
  await assertResumes(t, crashed);
});

test('an import that is always killed, as for lack of memory, is given up too', async (t) => {
  const killed = await firstDeath(t, 'SIGKILL');
  for (let kills = 1; kills < 10; kills++) await dieAgain(t, killed.store, 'SIGKILL');
  await assertGivenUp(t, killed, /killed 10 times/);
});

test('a file that is imported by path is given up, until it is submitted again', async (t) => {
  const directory = scratchDirectory();
  const route = `traces?path=${scratchFile(POISONED, 'poisoned', directory)}`;
  const args = ['--allow-path', directory];
  const first = await Api.start(t, args, undefined, { env: shim.env });
  shim.arm({ calls: ['poison'], signal: 'SIGSEGV' }, 1);
  const closed = once(first.daemon.child, 'close');
  await first.post(route).catch(() => {});
  await closed;
  await first.daemon.stop('SIGKILL');
  const store = new Store(first.store.path);
  await dieAgain(t, store, 'SIGSEGV');
  const api = await Api.start(t, args, store);
  assert.match((await api.list())[0].error.message, /crashed 2 times/);
  await api.post(`${route}&wait=1`);
  const states = (await api.list()).map((trace) => trace.state);
  assert.deepEqual(states, ['ready']);
});

test('a watched file is given up, and not submitted again', async (t) => {
  const directory = scratchDirectory();
  scratchFile(POISONED, 'poisoned', directory);
  const args = ['--watch', directory, '--watch-quiet=0'];
  const store = new Store();
  await dieAgain(t, store, 'SIGSEGV', args);
  await dieAgain(t, store, 'SIGSEGV'); // no --watch, so only the first run records the file
  scratchFile(SMALL, 'sound', directory); // scanned after the other
  const api = await Api.start(t, args, store);
  const states = async () => (await api.list()).map(({ name, state }) => `${name} ${state}`);
  await until('the sound file is ready', async () => (await states()).includes('sound ready'));
  assert.deepEqual(await states(), ['sound ready', 'poisoned failed']);
});
