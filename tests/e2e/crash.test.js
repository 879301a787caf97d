// kill -9 at any moment loses nothing that was acknowledged, and leaves nothing behind.
// $KILLS says how many moments are tried, and $SEED which.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { Api } from '../support/api.js';
import { CHANGES, fill, ExpectedStore } from '../support/expected-store.js';
import { Random, SEED, setting } from '../support/random.js';
import { Shim } from '../support/shim.js';
import { assertTotals, stepTrace, TOTALS } from '../support/step-traces.js';
import { outputOf, Store } from '../support/store.js';
import { TRACED } from '../support/traced.js';
import { scratchFile } from '../support/traces.js';
import { until } from '../support/until.js';

const KILLS = setting('KILLS', 12);
const STEPS_ON_DISK = ['create', 'sync', 'rename', 'link', 'remove'];

const shim = new Shim();

/** Makes the changes until the daemon dies. `arm(api)` sees to that, or else it dies at the end. */
async function crash(t, arm) {
  const api = await Api.start(t, [], undefined, { env: shim.env });
  let isDead = false;
  const expected = new ExpectedStore(async (...request) => {
    const reply = await api.send(...request).catch(() => {});
    isDead = !reply?.complete;
    assert.ok(isDead || reply.status < 300 || reply.status === 422, reply?.text);
    return isDead ? undefined : reply;
  });
  await fill(expected);
  const started = performance.now();
  const armed = arm(api);
  for (const change of CHANGES) if (!isDead) await change(expected);
  const duration = performance.now() - started;
  await armed;
  await kill(api.daemon);
  return { expected, store: api.store, duration, count: shim.disarm() };
}

async function kill(daemon) {
  await daemon.stop('SIGKILL');
  assert.equal(daemon.child.signalCode, 'SIGKILL', daemon.log());
  assert.doesNotMatch(daemon.log(), /Sanitizer|runtime error/);
}

/** Starts a daemon that dies at the given step of clearing up and of resuming the imports. */
async function crashInRecovery(t, store, nth) {
  shim.arm({ calls: STEPS_ON_DISK }, nth);
  const args = ['--httpd', '--http-port=0', '--store', store.path];
  const child = spawn(TRACED, args, {
    env: { ...process.env, ...shim.env },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  t.after(() => child.kill('SIGKILL'));
  const closed = once(child, 'close');
  await Promise.race([once(child.stdout, 'data'), closed]);
  const isBusy = ({ state }) => state === 'queued' || state === 'importing';
  await until('it is dead or done', () => shim.hasTriggered || !store.list().some(isBusy));
  child.kill('SIGKILL');
  assert.deepEqual(await closed, [null, 'SIGKILL']);
  shim.disarm();
}

async function recover(t, { expected, store }) {
  await expected.verifyAndEmpty(await Api.start(t, [], store));
}

/** A run that is killed only at its end shows how long one is. */
async function rehearse(t, calls) {
  const crashed = await crash(t, () => shim.arm({ calls }));
  await recover(t, crashed);
  return crashed;
}

function chooseCalls(t, count, share) {
  assert.ok(count > 0);
  return new Random(t.name).spread(count, Math.ceil(KILLS * share));
}

for (const [what, calls, share] of [
  ['a write', ['write'], 1 / 6],
  ['a sync or a new file', ['sync', 'create'], 1 / 6],
  ['a rename, link or unlink', ['rename', 'link', 'remove'], 1 / 3],
]) {
  test(`killed before ${what}`, async (t) => {
    const { count } = await rehearse(t, calls);
    for (const nth of chooseCalls(t, count, share)) {
      await t.test(`number ${nth} of ${count}, seed ${SEED}`, async (t) => {
        await recover(t, await crash(t, () => shim.arm({ calls }, nth)));
      });
    }
  });
}

test('killed after a delay', async (t) => {
  const { duration } = await rehearse(t, []);
  for (const thousandths of chooseCalls(t, 1000, 1 / 6)) {
    await t.test(`${thousandths}/1000 of the way, seed ${SEED}`, async (t) => {
      const delay = (duration * thousandths) / 1000;
      await recover(t, await crash(t, ({ daemon }) => sleep(delay).then(() => kill(daemon))));
    });
  }
});

test('killed, and again while it recovers', async (t) => {
  const STEPS_OF_RECOVERY = 20;
  const { count } = await rehearse(t, STEPS_ON_DISK);
  for (const nth of chooseCalls(t, count, 1 / 6)) {
    const next = 1 + new Random(nth).below(STEPS_OF_RECOVERY);
    await t.test(`at steps ${nth} and ${next}, seed ${SEED}`, async (t) => {
      const crashed = await crash(t, () => shim.arm({ calls: STEPS_ON_DISK }, nth));
      await crashInRecovery(t, crashed.store, next);
      await recover(t, crashed);
    });
  }
});

test('killed while it rebuilds an evicted trace', async (t) => {
  const contents = stepTrace(5);
  const file = scratchFile(contents.bytes);
  async function rebuild(t, nth) {
    const store = new Store();
    const id = store.import(file);
    rmSync(store.fileOf(id));
    const api = await Api.start(t, [], store, { env: shim.env });
    // Under another name, the new file is not the same as the old.
    assert.equal((await api.send('PATCH', `traces/${id}`, '{"name": "other"}')).status, 200);
    shim.arm({ calls: ['sync'] }, nth);
    await api.query(TOTALS, id).catch(() => {});
    await kill(api.daemon);
    const count = shim.disarm();
    outputOf(store.run(['check']));
    assertTotals(store.rows(id, TOTALS), contents);
    assert.equal(store.files().length, 2);
    return count;
  }
  const count = await rebuild(t, 0);
  for (const nth of chooseCalls(t, count, 1)) {
    await t.test(`before sync ${nth} of ${count}`, (t) => rebuild(t, nth));
  }
});
