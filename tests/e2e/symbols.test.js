// Where binaries are found, and which are never opened.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { linkSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';

import { Api } from '../support/api.js';
import { FRAMES, compile, directoryOf, recording, tool } from '../support/binaries.js';
import { Store, assertFails, outputOf } from '../support/store.js';
import { scratchDirectory } from '../support/traced.js';

const ID = '0123456789abcdef0123456789abcdef01234567';
const APP = compile(ID);
const OTHER = compile('ff'.repeat(20));
const PLAIN = compile(null, '-no-pie', '-gdwarf-4', '-gz');
const DATA = recording(APP);
const NAMELESS = recording({ spot: APP.spot });

// Frames without a symbol are left out, and each warning is a row at the end.
const FOUND = `SELECT * FROM (
    SELECT f.name, f.line, fn.start_line FROM frames f JOIN functions fn ON fn.id = f.function_id
    WHERE f.name NOT LIKE '%+0x%' ORDER BY 1)
  UNION ALL SELECT kind, NULL, NULL FROM warnings WHERE kind <> 'missing_symbols'`;
const bare = (name) => [name, null, null];
const store = new Store();

function fileOf(bytes) {
  return join(directoryOf({ input: bytes }), 'input');
}

function found(path, ...flags) {
  return JSON.parse(outputOf(store.run(['query', path, FOUND, '--format', 'json', ...flags]))).rows;
}

function foundWith(data, files) {
  return found(fileOf(data), '--symbols', directoryOf(files));
}

async function uploaded(api, bytes) {
  return api.rows(FOUND, (await api.upload(bytes)).id);
}

function tarOf(files, ...flags) {
  return tool(directoryOf(files), 'tar', 'c', ...flags, ...Object.keys(files));
}

test('--symbols has binaries by build id, and else by name', () => {
  const plain = recording(PLAIN);
  const cases = {
    'any name': [DATA, { app: OTHER.whole, 'a/b/renamed': APP.whole }, FRAMES],
    'a tree': [DATA, { [`.build-id/01/${ID.slice(2)}.debug`]: APP.debug }, FRAMES],
    'another build': [DATA, { app: OTHER.whole }, [bare('other_build')]],
    'its debug file': [DATA, { app: APP.stripped, 'app.debug': OTHER.debug, x: APP.debug }, FRAMES],
    'a name': [NAMELESS, { app: APP.stripped, x: APP.debug }, FRAMES],
    'a closer path': [NAMELESS, { 'a/app': PLAIN.stripped, 'gone/app': APP.whole }, FRAMES],
    'two copies': [NAMELESS, { 'a/app': APP.stripped, 'b/app': APP.whole }, FRAMES],
    rivals: [NAMELESS, { 'a/app': APP.whole, 'b/app': OTHER.whole }, [bare('ambiguous_binary')]],
    'a debuglink': [plain, { app: PLAIN.stripped, 'linked.dbg': PLAIN.debug }, FRAMES],
    'a wrong checksum': [
      plain,
      { app: PLAIN.stripped, 'linked.dbg': Buffer.concat([PLAIN.debug, Buffer.alloc(1)]) },
      [bare('other_build')],
    ],
    'only a debug file': [plain, { 'app.debug': PLAIN.debug }, FRAMES],
    'a stub': [recording({ spot: APP.stub }), { app: APP.stripped }, [bare('puts@plt')]],
  };
  for (const [name, [data, files, expected]] of Object.entries(cases)) {
    assert.deepEqual(foundWith(data, files), expected, name);
  }
  const own = fileOf(recording({ ...APP, path: join(APP.directory, 'app') }));
  assert.deepEqual(store.rows(own, 'SELECT DISTINCT file FROM functions'), [
    [join(APP.directory, 'app.c')],
  ]);
  assertFails(store.run(['list', '--symbols', '/no/such']), /--symbols needs a directory/, 2);
  assertFails(store.run(['list', '--debuginfod', 'file:///']), /needs a URL/, 2);
});

test('a cached import is redone when the symbols change, and only then', () => {
  const [file, directory] = [fileOf(DATA), scratchDirectory()];
  const settings = fileOf(`symbols = ${scratchDirectory()}\nsymbols = ${directory}\n`);
  assert.deepEqual(found(file), []);
  assert.deepEqual(found(file, '--config', settings), []);
  writeFileSync(join(directory, 'app'), APP.whole);
  assert.deepEqual(found(file, '--config', settings), FRAMES);

  const importOf = (path, ...flags) => outputOf(store.run(['import', path, ...flags]));
  assert.equal(importOf(file, '--symbols', directory), importOf(file, '--symbols', directory));
  const folded = fileOf('main 1\n');
  assert.equal(importOf(folded), importOf(folded, '--symbols', directory));
});

test('the daemon opens only what is under --symbols', async (t) => {
  const directory = scratchDirectory();
  const api = await Api.start(t, ['--symbols', directory]);
  const binary = join(APP.directory, 'app');
  const data = recording({ ...APP, path: binary });
  assert.deepEqual(found(fileOf(data)), FRAMES);

  await t.test('not a recorded path, a link out of it, or a pipe', async () => {
    symlinkSync(binary, join(directory, 'app'));
    symlinkSync(APP.directory, join(directory, 'link'));
    tool(directory, 'mkfifo', 'app.debug');
    for (const path of [binary, `../../../../../..${binary}`, `${directory}/link/app`]) {
      assert.deepEqual(await uploaded(api, recording({ ...APP, path })), [], path);
    }
  });

  await t.test('nor does a command that rebuilds an upload', async () => {
    const { id } = await api.upload(data);
    rmSync(join(api.store.path, 'traces', `${id}.db`));
    assert.deepEqual(api.store.rows(id, FOUND), []);
  });

  await t.test('nor the files that DWARF names', async () => {
    const split = compile('aa'.repeat(20), '-gsplit-dwarf');
    const withSplit = tarOf({ data: recording(split), app: split.whole });
    assert.deepEqual(found(fileOf(withSplit)), FRAMES);
    assert.deepEqual(await uploaded(api, withSplit), [['outer', 2, null]]);

    const shared = directoryOf({ app: APP.whole, twin: APP.whole });
    tool(shared, 'dwz', '-m', join(shared, 'common'), 'app', 'twin');
    const [app, common] = ['app', 'common'].map((name) => readFileSync(join(shared, name)));
    const without = tarOf({ DATA, app });
    assert.deepEqual(found(fileOf(without)), FRAMES);
    assert.deepEqual(await uploaded(api, without), [bare('outer'), bare('missing_supplement')]);
    assert.deepEqual(await uploaded(api, tarOf({ DATA, app, common })), FRAMES);
  });

  await t.test('an identical upload gets the symbols that have come since', async () => {
    assert.deepEqual(await uploaded(api, data), []);
    writeFileSync(join(directory, 'new'), APP.whole);
    assert.deepEqual(await uploaded(api, data), FRAMES);
  });
});

test('an archive brings its own binaries', async (t) => {
  const api = await Api.start(t);
  const binaries = { 'bin/app': APP.stripped, 'bin/.debug/app.debug': APP.debug };
  const tables = { 'kallsyms.txt': 'ffffffff81000000 T _text\n', 'perf-7.map': '1 1 f\n' };
  const cache = directoryOf({ [`gone/app/${ID}/elf`]: APP.whole, [`gone/app/${ID}/probes`]: '' });
  mkdirSync(join(cache, '.build-id/01'), { recursive: true });
  symlinkSync(`../../gone/app/${ID}`, join(cache, '.build-id/01', ID.slice(2)));
  const perfArchive = tool(cache, 'tar', 'cz', '.build-id', 'gone');
  const layouts = {
    'the recording first': { DATA, ...binaries, ...tables },
    'the recording last': { ...binaries, NAMELESS },
    compressed: { 'perf.data.gz': gzipSync(NAMELESS), 'app.gz': gzipSync(APP.whole) },
    'perf archive': { NAMELESS, 'perf.data.tar.gz': perfArchive },
    'an inner recording': { 'run.tar': tarOf({ DATA }), ...binaries },
  };
  for (const [name, files] of Object.entries(layouts)) {
    assert.deepEqual(await uploaded(api, tarOf(files, '-z')), FRAMES, name);
    assert.deepEqual(await api.rows('SELECT format FROM sources'), [['perfdata']], name);
    assert.deepEqual(found(directoryOf(files)), FRAMES, name);
  }

  await t.test('by links too', async () => {
    const directory = directoryOf({ NAMELESS, real: APP.whole });
    linkSync(join(directory, 'real'), join(directory, 'app'));
    const archive = tool(directory, 'tar', 'c', 'NAMELESS', 'real', 'app');
    assert.deepEqual(await uploaded(api, archive), FRAMES);
  });

  await t.test('and keeps the order and the warnings of members that wait', async () => {
    const cut = gzipSync(DATA).subarray(0, -8);
    await api.upload(tarOf({ cut, empty: recording(), folded: 'main 1\n', app: APP.whole }));
    assert.deepEqual(await api.rows('SELECT name FROM sources'), [['cut'], ['folded']]);
    assert.deepEqual(await api.rows('SELECT kind FROM warnings ORDER BY 1'), [
      ['compression_cut'],
      ['skipped_file'],
    ]);
  });

  await t.test('but not only those, or too many', () => {
    assertFails(store.run(['import', fileOf(tarOf(binaries))]), /only binaries or symbols/);
    assertFails(store.run(['import', fileOf(APP.whole)]), /not a recording/);
    const zeros = gzipSync(Buffer.concat([APP.whole], 1 << 20));
    const words = ['import', fileOf(tarOf({ DATA, zeros })), '--max-unpacked-size', '500K'];
    assertFails(store.run(words), /--max-unpacked-size/);
  });

  await t.test('which may be corrupt', async () => {
    const { whole, spot, stub } = compile(null);
    let seed = 1;
    const random = (bound) => (seed = (seed * 48271) % 0x7fffffff) % bound;
    // Most of a small binary is padding, so only bytes that say something are changed.
    const places = [...whole.keys()].filter((at) => whole[at] || whole[at - 1]);
    const files = {};
    for (let i = 0; i < 300; i++) {
      const copy = Buffer.from(whole.subarray(0, i % 20 ? undefined : 4 + random(whole.length)));
      for (let n = 1 << random(6); n--; ) copy[places[4 + random(places.length - 4)]] = random(256);
      files[`m${i}`] = copy;
    }
    const modules = Object.keys(files).map((name) => ({ path: `/${name}`, offsets: [spot, stub] }));
    await api.upload(tarOf({ data: recording(...modules), ...files }, '-z'));
    const samples = "samples s JOIN metrics m ON m.id = s.metric_id WHERE m.name = 'samples'";
    assert.deepEqual(await api.rows(`SELECT sum(value) FROM ${samples}`), [[600]]);
  });
});

test('debuginfod is asked only with its flag', async (t) => {
  const served = { debuginfo: APP.debug, executable: APP.stripped };
  const asked = [];
  let status = 500;
  const server = createServer((request, reply) => {
    asked.push(request.url);
    reply.writeHead(status, { connection: 'close' }).end(served[request.url.split('/').pop()]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;
  const env = { DEBUGINFOD_URLS: url, no_proxy: '127.0.0.1' };

  assert.deepEqual(await uploaded(await Api.start(t, [], undefined, { env }), DATA), []);
  assert.deepEqual(asked, []);

  const api = await Api.start(t, ['--debuginfod', url], undefined, { env });
  assert.deepEqual(await uploaded(api, DATA), [bare('debuginfod_failed')]);
  assert.deepEqual(asked.splice(0), [`/buildid/${ID}/debuginfo`]);
  status = 200;
  assert.deepEqual(await uploaded(api, DATA), FRAMES);
  assert.deepEqual(asked, [`/buildid/${ID}/debuginfo`, `/buildid/${ID}/executable`]);
  assert.deepEqual(await uploaded(api, recording(OTHER)), [bare('other_build')]);
  status = 404;
  assert.deepEqual(await uploaded(api, recording({ ...APP, buildId: 'abcd' })), []);
});
