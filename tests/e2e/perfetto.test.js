// What the reader of Perfetto's traces needs binaries or other commands for.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';

import { FRAMES, compile, directoryOf } from '../support/binaries.js';
import { message } from '../support/protobuf.js';
import { Store, outputOf } from '../support/store.js';

const store = new Store();

const fileOf = (bytes) => join(directoryOf({ input: bytes }), 'input');

const rows = (path, sql, ...flags) =>
  JSON.parse(outputOf(store.run(['query', path, sql, '--format', 'json', ...flags]))).rows;

test('samples get symbols, with the load bias of Android and without one as in Chrome', () => {
  const app = compile('ab'.repeat(20), '-no-pie');
  const symbols = directoryOf({ renamed: app.whole });
  for (const bias of [0x400000, undefined]) {
    const interned = {
      16: { 1: 1, 2: Buffer.from(app.buildId, 'hex') },
      17: { 1: 1, 2: 'app' },
      19: { 1: 1, 2: 1, 7: 1, ...(bias && { 6: bias }) },
      6: { 1: 1, 3: 1, 4: app.spot + (bias ?? 0) },
      7: { 1: 1, 2: 1 },
    };
    const path = fileOf(message({ 1: { 8: 5, 10: 1, 12: interned, 66: { 2: 7, 3: 7, 4: 1 } } }));
    const names = 'SELECT name, line FROM frames ORDER BY 1';
    assert.deepEqual(rows(path, names), [[`app+0x${app.spot.toString(16)}`, null]]);
    assert.deepEqual(
      rows(path, names, '--symbols', symbols),
      FRAMES.map(([name, line]) => [name, line]),
    );
  }
});

test('a slice of a global track is exported as async, so that it is no time of a thread', () => {
  const packets = [1, 2].map((type) => ({ 8: type * 1000, 10: 1, 11: { 9: type, 23: 'load' } }));
  const json = outputOf(
    store.run(['export', fileOf(message({ 1: packets })), '--format', 'chrome']),
  );
  const slices = 'SELECT s.name, dur, kind FROM slices s JOIN tracks t ON t.id = track_id';
  assert.deepEqual(rows(fileOf(json), slices), [['load', 1000, 'async']]);
});

test('a reused pid or tid stays apart, also in a Chrome export', () => {
  const descriptors = [
    { 1: 1, 3: { 1: 7, 6: 'old' } },
    { 1: 2, 4: { 1: 7, 2: 8, 5: 'first' } },
    { 1: 3, 4: { 1: 7, 2: 8, 5: 'second' } },
    { 1: 4, 3: { 1: 7, 6: 'new' } },
    { 1: 5, 4: { 1: 7, 2: 8, 5: 'third' } },
  ].map((descriptor) => ({ 10: 1, 60: descriptor }));
  const events = [2, 3, 5].map((uuid) => ({ 10: 1, 8: uuid, 11: { 9: 3, 11: uuid, 23: 'a' } }));
  const path = fileOf(message({ 1: [...descriptors, ...events] }));
  const exported = fileOf(outputOf(store.run(['export', path, '--format=chrome'])));
  for (const trace of [path, exported]) {
    const sql = "SELECT process_name || ' ' || thread_name FROM thread_slices ORDER BY ts";
    assert.deepEqual(rows(trace, sql).flat(), ['old first', 'old second', 'new third']);
  }
});
