import assert from 'node:assert/strict';
import {
  closeSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api } from '../support/api.js';
import { assertFails, Store } from '../support/store.js';
import { IN_TURN, scratchDirectory } from '../support/traced.js';
import { chromeTrace, CUT_SHORT, scratchFifo, scratchFile, SMALL, ticks } from '../support/traces.js';
import { until } from '../support/until.js';

class Watched {
  static async start(t, { directory = scratchDirectory(), store, args = [] } = {}) {
    const api = await Api.start(t, ['--watch', directory, '--watch-quiet=0', ...args], store);
    return Object.assign(new Watched(), { api, directory });
  }

  find(name, state = 'ready') {
    return until(`${name} is ${state}`, async () =>
      (await this.api.list()).find((trace) => trace.name === name && trace.state === state),
    );
  }

  /** The names of the listed traces, once the daemon has seen all that was written before. */
  async names() {
    const last = `zz-${process.hrtime.bigint()}`;
    scratchFile(SMALL, last, this.directory);
    await this.find(last);
    const names = (await this.api.list()).map((trace) => trace.name);
    return names.filter((name) => !name.startsWith('zz-')).sort();
  }
}

test('--watch', async (t) => {
  const directory = scratchDirectory();
  scratchFile(SMALL, 'before.json', directory);
  const watched = await Watched.start(t, { directory, store: new Store(join(directory, 'store')) });

  await t.test('imports what is there and what comes, also below, but not the store', async () => {
    mkdirSync(join(directory, 'run/7'), { recursive: true });
    scratchFile(SMALL, 'run/7/rank0.json', directory);
    assert.equal((await watched.find('run/7/rank0.json')).counts.slices, 3);
    assert.deepEqual(await watched.names(), ['before.json', 'run/7/rank0.json']);
  });

  await t.test('waits for a writer that has paused', async () => {
    const fd = openSync(join(directory, 'slow.json'), 'w');
    writeSync(fd, CUT_SHORT);
    assert.ok(!(await watched.names()).includes('slow.json'));
    writeSync(fd, SMALL.slice(CUT_SHORT.length));
    closeSync(fd);
    const { counts, warnings } = await watched.find('slow.json');
    assert.deepEqual([counts.slices, warnings], [3, []]);
  });

  await t.test('leaves links, pipes, and empty, hidden and temporary files alone', async () => {
    const before = await watched.names();
    const outside = scratchFile(SMALL);
    symlinkSync(outside, join(directory, 'link.json'));
    symlinkSync(join(outside, '..'), join(directory, 'linked'));
    scratchFifo(directory);
    scratchFile('', 'empty.json', directory);
    for (const name of ['.hidden', 'a.tmp', 'b.json.part']) scratchFile(SMALL, name, directory);
    assert.deepEqual(await watched.names(), before);
    renameSync(join(directory, 'b.json.part'), join(directory, 'b.json'));
    await watched.find('b.json');
  });

  await t.test('takes a rewritten file as a further trace', async () => {
    scratchFile(chromeTrace(ticks(5)), 'before.json', directory);
    const counts = async () =>
      (await watched.api.list('search=before')).map((trace) => trace.counts?.slices);
    await until('both are ready', async () => String(await counts()) === '5,3');
  });

  await t.test('lists a file that is no trace as failed', async () => {
    scratchFile('<html></html>', 'page.html', directory);
    assert.match((await watched.find('page.html', 'failed')).error.message, /HTML/);
  });
});

test('a file must stay unchanged for --watch-quiet', async (t) => {
  const directory = scratchDirectory();
  scratchFile(SMALL, 'fresh.json', directory);
  const { api } = await Watched.start(t, { directory, args: ['--watch-quiet=1h'] });
  await api.upload(SMALL, 'other');
  await api.daemon.stop();
  assert.deepEqual(api.store.list().map((trace) => trace.name), ['other']);
});

test('a restart imports nothing twice, and a deleted trace stays deleted', async (t) => {
  const first = await Watched.start(t);
  const { directory, api } = first;
  for (const name of ['kept', 'deleted']) scratchFile(SMALL, name, directory);
  const kept = await first.find('kept');
  await api.send('DELETE', `traces/${(await first.find('deleted')).id}`);
  assert.deepEqual(await first.names(), ['kept']);
  await api.daemon.stop();
  const second = await Watched.start(t, { directory, store: api.store });
  assert.deepEqual(await second.names(), ['kept']);
  assert.deepEqual(await second.find('kept'), kept);
});

test('a file that was still queued at a crash is imported after it', async (t) => {
  const first = await Watched.start(t, { args: [...IN_TURN, scratchFifo()] });
  const { directory, api } = first;
  scratchFile(SMALL, 'run.json', directory);
  await first.find('run.json', 'queued');
  await api.daemon.stop('SIGKILL');
  const second = await Watched.start(t, { directory, store: api.store });
  assert.deepEqual(await second.names(), ['run.json']);
});

test('a directory may go away and come back', async (t) => {
  const watched = await Watched.start(t);
  rmSync(watched.directory, { recursive: true });
  await until('that is logged', () => /--watch: .*cannot list/.test(watched.api.daemon.log()));
  mkdirSync(watched.directory);
  scratchFile(SMALL, 'back.json', watched.directory);
  await watched.find('back.json');
});

test('--watch needs a directory', () => {
  assertFails(new Store().run(['--httpd', '--http-port=0', '--watch', 'missing']), /not one/, 2);
});
