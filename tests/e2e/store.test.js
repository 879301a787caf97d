import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertFails, outputOf, Store } from '../support/store.js';
import { scratchDirectory, TRACED } from '../support/traced.js';
import { CUT_SHORT, fixture, scratchFile, SMALL } from '../support/traces.js';
import { until } from '../support/until.js';

const ALL = 'SELECT * FROM slices';
const USER_VERSION_OFFSET = 60;
const ZSTD_MAGIC = Buffer.from('28b52ffd', 'hex');

function storeWithSmall() {
  const store = new Store();
  const id = store.import(scratchFile(SMALL));
  return { store, id, bytes: readFileSync(store.fileOf(id)) };
}

/** Flips a bit at `offset` from the start of each compressed block. */
function damageBlocks(bytes, offset) {
  for (let at = -1; (at = bytes.indexOf(ZSTD_MAGIC, at + 1)) >= 0; ) bytes[at + offset] ^= 1;
  return bytes;
}

async function startEndlessImport(t, store) {
  const running = store.start(t, ['import', '-']);
  running.child.stdin.write(CUT_SHORT);
  await until('the import begins', () => store.list()[0]?.state === 'importing');
  return running;
}

test('several processes can create and fill one store at once', async (t) => {
  const store = new Store(join(scratchDirectory(), 'new/store'));
  const imports = Array.from({ length: 6 }, () => store.start(t, ['import', scratchFile(SMALL)]));
  const results = await Promise.all(imports.map(({ ended }) => ended));
  const ids = results.map((result) => outputOf(result).trim());
  assert.deepEqual(store.ids().sort(), ids.sort());
});

test('Ctrl-C during an import leaves nothing', async (t) => {
  const store = new Store();
  const { child, ended } = await startEndlessImport(t, store);
  child.kill('SIGINT');
  assert.equal((await ended).signal, 'SIGINT');
  store.assertEmpty();
});

test('the next command clears away a killed import', async (t) => {
  const store = new Store();
  const { child, ended } = await startEndlessImport(t, store);
  child.kill('SIGKILL');
  await ended;
  assert.deepEqual(store.list(), []);
  assert.deepEqual(store.files(), []);
});

test("recovery spares the user's own files in a directory called work", () => {
  const store = new Store();
  const [own, linked] = [join(store.path, 'work/thesis'), scratchDirectory()];
  mkdirSync(own, { recursive: true });
  symlinkSync(linked, join(store.path, 'work/abcdefghjk'));
  const files = [own, linked].map((directory) => scratchFile('precious', 'notes', directory));
  store.run(['list']);
  for (const file of files) assert.equal(readFileSync(file, 'utf8'), 'precious');
});

test('a lost catalog is rebuilt', () => {
  const store = new Store();
  const file = scratchFile(SMALL, 'whole.json');
  store.import(scratchFile(CUT_SHORT, 'cut.json'));
  const id = store.import(file);
  store.rows(scratchFile(SMALL, 'cache.json'), ALL);
  const before = store.list();
  rmSync(join(store.path, 'catalog.db'));
  assert.deepEqual(store.list(), before);
  assert.equal(store.import(file), id);
});

test('a copy of a stored file imports as a backup', () => {
  const { store, id, bytes } = storeWithSmall();
  const other = new Store();
  assert.deepEqual(other.rows(other.import(scratchFile(bytes)), ALL), store.rows(id, ALL));
});

test('a backup from a newer traced, or one cut short, is refused', () => {
  const { bytes } = storeWithSmall();
  const store = new Store();
  assertFails(store.run(['import', scratchFile(bytes.subarray(0, bytes.length / 2))]), /damaged/);
  bytes.writeUInt32BE(1000, USER_VERSION_OFFSET);
  assertFails(store.run(['import', scratchFile(bytes)]), /newer traced/);
  store.assertEmpty();
});

test('a backup with a damaged block is refused', () => {
  const store = new Store();
  const backup = scratchFile(damageBlocks(storeWithSmall().bytes, 10));
  assertFails(store.run(['import', backup]), /damaged/);
  store.assertEmpty();
});

test('a damaged stored file gives an error, and can be removed', () => {
  const { store, id, bytes } = storeWithSmall();
  for (const damaged of [
    Buffer.alloc(0),
    bytes.subarray(0, bytes.length / 2),
    Buffer.from(bytes).fill(0xff, bytes.length / 2),
    damageBlocks(Buffer.from(bytes), 10),
  ]) {
    writeFileSync(store.fileOf(id), damaged);
    assertFails(store.run(['query', id, ALL]), /damaged/);
  }
  outputOf(store.run(['rm', id]));
  store.assertEmpty();
});

test("damage to a block's header never gives wrong values", () => {
  const { store, id, bytes } = storeWithSmall();
  const query = ['query', id, 'SELECT ts, dur FROM slices'];
  const right = outputOf(store.run(query));
  writeFileSync(store.fileOf(id), damageBlocks(bytes, -8));
  const result = store.run(query);
  if (result.status === 0) assert.equal(result.stdout, right);
  else assertFails(result, /damaged/);
});

test('a failed write gives its cause and leaves nothing', () => {
  const store = new Store();
  store.list();
  // 340 blocks of 512 bytes are room for the catalog, but not for the trace.
  const command = [TRACED, 'import', '--store', store.path, fixture('viztracer.json.gz')];
  const result = spawnSync('sh', ['-c', 'ulimit -f 340 && exec "$@"', 'sh', ...command], {
    encoding: 'utf8',
  });
  store.assertEmpty();
  assertFails(result, /viztracer\.json\.gz: .*(too large|is full)/);
});
