// Giving symbols to a trace that was stored without them.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { compile, directoryOf, recording, tool } from '../support/binaries.js';
import { Store, assertFails, outputOf } from '../support/store.js';
import { IN_TURN } from '../support/traced.js';
import { scratchFifo, scratchFile } from '../support/traces.js';

const APP = compile('ab'.repeat(20));
const OTHER = compile('ff'.repeat(20));
const DATA = recording(APP, { path: '/gone/lib.so', spot: 16 });
const STACKS = `SELECT stack, line, value FROM stack_samples WHERE metric = 'samples' ORDER BY id`;
const NAMED = [
  ['outer;inner', 2, 1],
  ['lib.so+0x10', null, 1],
];

test('the command stores a copy, and never uses another build', () => {
  const store = new Store();
  const imported = store.run(['import', scratchFile(DATA)]);
  assert.match(imported.stderr, /no symbols for 50\.0% of .* in \/gone\/app/);
  const id = imported.stdout.trim();
  const files = directoryOf({ 'wrong/app': OTHER.whole, 'right/app.debug': APP.debug });
  assertFails(store.run(['symbolize', id, join(files, 'wrong/app')]), /different build id/);
  const copy = outputOf(store.run(['symbolize', id, '--symbols', files])).trim();
  assert.deepEqual(store.rows(copy, STACKS), NAMED);
  assert.deepEqual(store.rows(copy, 'SELECT file FROM missing_symbols'), [['/gone/lib.so']]);
  assert.deepEqual(store.ids(), [copy, id]);
});

test('perf script takes --symbols, and looks a caller up inside its call', () => {
  const frame = (offset) => `\t${offset.toString(16)} [unknown] (/gone/app)\n`;
  const text = `app 7 1.0: 1 cycles:\n${frame(APP.spot + 1)}${frame(APP.spot + 1)}\n`;
  const symbols = directoryOf({ app: APP.whole });
  const args = ['export', scratchFile(text), '--format=folded', '--symbols', symbols];
  assert.equal(outputOf(new Store().run(args)), 'outer;inner;outer 1\n');
});

test('the route takes binaries, and its work survives a kill', async (t) => {
  const store = new Store();
  const id = store.import(scratchFile(DATA));
  const busy = await Api.start(t, [...IN_TURN, scratchFifo()], store);
  const archive = tool(directoryOf({ app: APP.whole }), 'tar', 'cz', 'app');
  const queued = (await busy.post(`traces/${id}/symbolize`, archive)).json;
  await busy.daemon.stop('SIGKILL');

  const api = await Api.start(t, [], store);
  const copy = await api.untilState(queued.id, 'ready');
  assert.deepEqual(await api.rows(STACKS, copy.id), NAMED);
  assert.deepEqual(
    copy.missing_symbols.map(({ file, self_share: share }) => [file, share]),
    [['/gone/lib.so', 0.5]],
  );
  const path = `traces/${id}/symbolize?wait=1`;
  assert.match(assertError(await api.post(path), 422, 'bad_input'), /no symbols were found/);
  assert.equal((await api.post(path, APP.debug)).status, 201);
  await api.daemon.stop();
  assert.deepEqual(readdirSync(join(store.path, 'uploads')), []);
});
