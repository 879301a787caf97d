// The child processes that run SQL.
import assert from 'node:assert/strict';
import {
  copyFileSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import {
  childrenOf,
  holdsDeletedFile,
  memoryMiB,
  openFiles,
  statusOf,
} from '../support/process.js';
import { assertFails } from '../support/store.js';
import { scratchDirectory, TRACED } from '../support/traced.js';
import { SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

// One call of a function that takes hours, and that SQLite cannot interrupt.
const ONE_STEP = `SELECT instr(a || a, a || 'b') FROM (SELECT printf('%.5000000c', 'a') AS a)`;
const each = (sql, then) => `query?${new URLSearchParams({ sql, ...(then && { then }) })}`;
const queryProcesses = (api) => childrenOf(api.daemon.child.pid);

/** Sends a request that does not end, and finds the process that works on it. */
async function startEndless(api, path = `traces/latest/${each(ONE_STEP)}`) {
  const before = new Map(queryProcesses(api).map((pid) => [pid, statusOf(pid)?.seconds ?? 0]));
  const { outgoing, reply, leave } = api.open('GET', path);
  outgoing.end();
  const pid = await until('a process is busy', () =>
    queryProcesses(api).find((pid) => statusOf(pid)?.seconds > (before.get(pid) ?? 0.1) + 0.1),
  );
  return { pid, reply, leave };
}

test("a query's process", async (t) => {
  const env = { SECRET: 'swordfish' };
  const api = await Api.start(t, ['--query-timeout=0'], undefined, { env });
  const { id } = await api.upload(SMALL);

  await t.test('crashes alone', async () => {
    const { pid, reply } = await startEndless(api);
    process.kill(pid, 'SIGILL');
    assert.match(assertError(await reply, 500, 'system_error'), /crashed \(Illegal instruction\)/);
    assert.deepEqual(await api.rows('SELECT count(*) FROM slices'), [[3]]);
  });

  await t.test('runs the SQL for each trace, and that of then', async () => {
    const first = await startEndless(api, each(ONE_STEP));
    process.kill(first.pid, 'SIGKILL');
    assert.match((await first.reply).json.traces[0].error.message, /was killed/);
    const then = await startEndless(api, each('SELECT 1', ONE_STEP));
    process.kill(then.pid, 'SIGKILL');
    assert.match(assertError(await then.reply, 500, 'system_error'), /was killed/);
  });

  await t.test('inherits no secret, and ends when its client leaves', async () => {
    const { pid, leave } = await startEndless(api);
    const files = openFiles(pid).filter((file) => !file.startsWith('pipe:'));
    const log = readlinkSync(`/proc/${api.daemon.child.pid}/fd/2`);
    assert.deepEqual(
      new Set(files.filter((file) => file !== log)),
      new Set([realpathSync(api.store.fileOf(id))]),
    );
    assert.doesNotMatch(readFileSync(`/proc/${pid}/environ`, 'utf8'), /swordfish/);
    assert.deepEqual(await api.rows('SELECT 1'), [[1]]);
    await leave();
    await until('the process ends', () => !statusOf(pid));
  });

  await t.test('is replaced if it dies while it is idle', async () => {
    const idle = queryProcesses(api);
    for (const pid of idle) process.kill(pid, 'SIGKILL');
    await until('they have ended', () => !idle.some(statusOf));
    assert.deepEqual(await api.rows('SELECT 1'), [[1]]);
  });

  await t.test('passes on every kind of value, and gives its memory back', async () => {
    const sql = `SELECT NULL, -9223372036854775808, 0.1, '', 'a' || char(0) || 'b', x'00ff', x'',
      printf('%.200000c', 'x'), length(hex(randomblob(3e7)))`;
    const direct = api.store.run(['query', id, '--format=json', sql]);
    assert.equal((await api.query(sql)).text, direct.stdout);
    for (const pid of queryProcesses(api)) assert.ok(memoryMiB(pid) < 60);
  });

  await t.test('does not keep a deleted trace on the disk', async () => {
    const doomed = await api.upload(SMALL.replace('save', 'drop'));
    await api.rows('SELECT count(*) FROM slices', doomed.id);
    await api.send('DELETE', `traces/${doomed.id}`);
    await until('its space is given back', () => !holdsDeletedFile(api.daemon.child.pid));
  });

  await t.test('ends when the daemon stops', async () => {
    const { reply } = await startEndless(api);
    const children = queryProcesses(api);
    await Promise.all([api.daemon.stop(), reply.catch(() => {})]);
    assert.deepEqual(children.filter(statusOf), []);
  });
});

test('processes start after an upgrade, and end with a killed daemon', async (t) => {
  const program = join(scratchDirectory(), 'traced');
  copyFileSync(TRACED, program);
  const api = await Api.start(t, [], undefined, { program });
  await api.upload(SMALL);
  writeFileSync(`${program}.new`, '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  renameSync(`${program}.new`, program);
  const { reply } = await startEndless(api);
  assert.deepEqual(await api.rows('SELECT 1'), [[1]]);
  const children = queryProcesses(api);
  await Promise.all([api.daemon.stop('SIGKILL'), reply.catch(() => {})]);
  await until('they end', () => !children.some(statusOf));
});

test('the time limit ends a single step of SQLite, on the command line too', async (t) => {
  const api = await Api.start(t, ['--query-timeout=0.05']);
  const { id } = await api.upload(SMALL);
  const limit = /the time limit of 0.05 s; --query-timeout/;
  assert.match(assertError(await api.query(ONE_STEP), 422, 'time_limit'), limit);
  assertFails(api.store.run(['query', id, '--query-timeout=0.05', ONE_STEP]), limit);
  const sql = ['--each', 'SELECT dur FROM slices', '--then', 'SELECT sum(dur) AS s FROM results'];
  const sum = api.store.run(['query', '--query-timeout=9', '--format=csv', ...sql]);
  assert.equal(sum.stdout, 's\n170000\n');
});
