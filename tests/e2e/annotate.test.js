// Costs by source line, where their text is found, and which files are never opened.
import assert from 'node:assert/strict';
import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { directoryOf, tool } from '../support/binaries.js';
import { Store, assertFails, outputOf } from '../support/store.js';
import { fixture, scratchFifo, scratchFile, slice } from '../support/traces.js';

const store = new Store();
const JOB = 'def main():\n    walk(3)\n\ndef walk(n):\n    if n: walk(n - 1)\n    rest()\n';
// As py-spy writes it: each name has the line that was being executed.
const STACKS = [
  'main (/srv/app/job.py:2);walk (/srv/app/job.py:5);walk (/srv/app/job.py:5) 3',
  'main (/srv/app/job.py:2);walk (/srv/app/job.py:5);walk (/srv/app/job.py:6) 2',
  'main (/srv/app/job.py:2);walk (/srv/app/job.py:6);rest (/srv/lib/rest.py:1) 4\n',
].join('\n');
const PROFILE = scratchFile(STACKS, 'stacks');

const annotate = (...args) =>
  JSON.parse(outputOf(store.run(['annotate', '--format=json', ...args])));
const costs = ({ rows }) => rows.filter((row) => row[4]).map((row) => row.slice(2, 5));
const textAt = ({ rows }, line) => rows.find((row) => row[2] === line)[5];
const tarOf = (files) => tool(directoryOf(files), 'tar', 'c', ...Object.keys(files));

/** A profile in which `f` spends all its time on line 1 of `file`. */
function naming(...files) {
  const frames = files.map((file) => ({ name: 'f', file, line: 1 }));
  const [samples, weights] = [frames.map((_, index) => [index]), frames.map(() => 1)];
  const profiles = [{ type: 'sampled', name: '', unit: 'none', startValue: 0, samples, weights }];
  const $schema = 'https://www.speedscope.app/file-format-schema.json';
  return JSON.stringify({ $schema, shared: { frames }, profiles });
}

function vizTrace(text) {
  const traceEvents = [slice('walk (/srv/app/job.py:4)', 0, 5, { cat: 'fee' })];
  return JSON.stringify({ traceEvents, file_info: { files: { '/srv/app/job.py': [text, 6] } } });
}

test('a line counts a recursion once, and filters apply', () => {
  const code = directoryOf({ 'job.py': JOB });
  assert.equal(
    outputOf(store.run(['annotate', PROFILE, '^walk$', '--code-path', code])),
    `walk: self 5, total 9 (100.0%)
/srv/app/job.py (text from job.py)
  self  total   line
     .      .      3
     .      .      4  def walk(n):
     3      5      5      if n: walk(n - 1)
     2      6 >    6      rest()
`,
  );
  assert.deepEqual(costs(annotate(PROFILE, 'walk', '--hide', 'rest')), [
    [5, 3, 5],
    [6, 6, 6],
  ]);
  const names = (...args) => annotate(PROFILE, ...args).functions.map(({ name }) => name);
  assert.deepEqual(names('rest'), ['rest']);
  assert.deepEqual(names('job.py'), ['walk', 'main']);
  assert.deepEqual(names('.', '--sort=name', '--limit=2'), ['main', 'rest']);
  assertFails(store.run(['annotate', PROFILE, 'absent']), /no function that matches 'absent'/);
  assertFails(store.run(['annotate', PROFILE]), /a trace and a pattern/, 2);
  assertFails(store.run(['annotate', PROFILE, 'f', '--code-path', PROFILE]), /a directory/, 2);
});

test('the figures are those of the profilers’ own reports', () => {
  const lines = (name, ...args) => costs(annotate(fixture(name), ...args));
  // go tool pprof -lines: a recursion, and a function that was inlined.
  assert.deepEqual(lines('go-cpu.pb.gz', '^main.fib$').slice(0, 4), [
    [34, 20e6, 30e6],
    [35, 10e6, 10e6],
    [36, 50e6, 50e6],
    [38, 40e6, 150e6],
  ]);
  assert.deepEqual(lines('go-cpu.pb.gz', '^main.mix$'), [[23, 370e6, 560e6]]);
  assert.deepEqual(lines('memory-gc-line.Rprof.gz', '^update_rows$', '--metric=alloc_bytes'), [
    [6, 24921232, 400498248],
  ]);
  // callgrind_annotate: lines 2 and 3 are inlined from a header.
  const { rows } = annotate(fixture('words.callgrind.gz'), '^hash_word$');
  assert.deepEqual(
    rows.map((row) => row.slice(1, 4)),
    [
      ['/srv/x/a/words.c', 8, 731106],
      ['/srv/x/a/words.h', 2, 515319],
      ['/srv/x/a/words.h', 3, 515319],
    ],
  );
  // stackprof's `lines`, without and with stacks. Line 13 calls a block of the same method.
  assert.deepEqual(lines('stackprof-graph.dump.gz', 'workload', '--metric=samples').slice(0, 2), [
    [13, 0, 33],
    [14, 0, 3],
  ]);
  assert.deepEqual(lines('stackprof-wall.json.gz', 'workload', '--metric=samples').slice(0, 2), [
    [13, 0, 259],
    [14, 1, 33],
  ]);
});

test('V8’s positionTicks share out a function’s cost', () => {
  const node = (id, functionName, more) => ({
    id,
    callFrame: { functionName, url: 'file:///app.js', lineNumber: 0, columnNumber: 0 },
    ...more,
  });
  const positionTicks = [
    { line: 2, ticks: 1 },
    { ticks: 3, line: 3 }, // not as V8 spells it, so it leaves the fast path
  ];
  const nodes = [
    node(1, '(root)', { children: [2] }),
    node(2, 'f', { positionTicks, children: [3] }),
  ];
  nodes.push(node(3, 'g'));
  const times = { startTime: 0, endTime: 50, timeDeltas: [0, 10, 10, 10, 10] };
  const profile = scratchFile(JSON.stringify({ nodes, samples: [2, 2, 2, 2, 3], ...times }));
  const figures = (...args) => {
    const reply = annotate(profile, '^f$', ...args);
    return [reply.functions[0].lines, ...costs(reply).map(String)];
  };
  assert.deepEqual(figures('--metric=samples'), ['recorded', '2,1,1', '3,3,3', ',0,1']);
  assert.deepEqual(figures('--metric=time', '--end=40000'), [
    'estimated',
    '2,10000,10000',
    '3,30000,30000',
  ]);
  assert.deepEqual(figures('--metric=samples', '--hide=^g$'), ['unknown', '1,5,5']);
});

test('--code-path takes the longest end of a path, and never guesses', () => {
  const found = (recorded, files) => {
    const code = directoryOf(files);
    const [file] = annotate(scratchFile(naming(...recorded)), 'f', '--code-path', code).files;
    return file.path ?? file.note;
  };
  const util = ['/srv/app/util.py'];
  assert.equal(found(util, { 'util.py': 'a', 'x/app/util.py': 'b' }), 'x/app/util.py');
  assert.equal(found(util, { 'util.py': 'a', 'tests/util.py': 'b' }), 'util.py');
  assert.match(found(util, { 'a/util.py': 'a', 'b/util.py': 'b' }), /match equally well/);
  assert.match(found(util, { 'a/util.py': 'same', 'b/util.py': 'same' }), /^[ab]\/util.py$/);
  assert.match(found(util, { 'myutil.py': 'a' }), /not found/);
  assert.match(found(['/json/u.py', '/srv/app/u.py'], { 'app/u.py': 'a' }), /not found/);
  assert.equal(found(['C:\\src\\a\\..\\b\\u.c'], { 'a/u.c': 'a', 'b/u.c': 'b' }), 'b/u.c');
  assert.equal(found(['https://host/my%20app.js?v=2'], { 'my app.js': 'a' }), 'my app.js');
  assert.match(
    annotate(PROFILE, 'walk', '--code-path', directoryOf({ 'job.py': 'short\n' })).files[0].note,
    /another version: it ends before line 6/,
  );
});

test('any bytes stay text', () => {
  const bytes = Buffer.from('\xef\xbb\xbfa\tb\x1b[2J\r\ncaf\xe9\0\r\n=1+1', 'latin1');
  const args = [scratchFile(naming('a.c')), 'f', '--code-path', directoryOf({ 'a.c': bytes })];
  const texts = annotate(...args).rows.map((row) => row[5]);
  assert.deepEqual(texts, ['a\tb\x1b[2J', 'caf\ufffd\0', '=1+1']);
  assert.match(
    outputOf(store.run(['annotate', ...args])),
    /1 {2}a {3}b\\x1b\[2J\n.*caf\ufffd\\x00/,
  );
  assert.match(outputOf(store.run(['annotate', '--format=csv', ...args])), /,"?'=1\+1/);
});

test('VizTracer’s text is kept, in a merge too, however large', () => {
  const [first, other] = [JOB, JOB.replace('rest', 'nap')].map((text, index) =>
    scratchFile(vizTrace(text), `run${index}`),
  );
  const alone = annotate(first, 'walk');
  assert.equal(alone.functions[0].lines, 'unknown');
  assert.deepEqual(costs(alone), [[4, 5000, 5000]]);
  assert.equal(textAt(alone, 6), '    rest()');
  assert.match(annotate(first, other, 'walk').files[0].note, /equally well/);
  assert.equal(textAt(annotate(first, other, 'walk', '--source=run1'), 6), '    nap()');

  const large = JSON.parse(vizTrace(JOB));
  for (const name of 'abcdef') large.file_info.files[name] = ['#'.repeat(1000), 1];
  const limit = ['--max-string-size=4K', '--strict'];
  assert.equal(annotate(scratchFile(JSON.stringify(large)), 'walk', ...limit).rows.length, 3);
});

test('an archive or directory brings its text, without a warning', () => {
  const sources = { 'src/app/job.py': JOB, 'src/other.c': 'int x;\n', 'bin/run': '#!/bin/sh\n' };
  const inputs = [
    scratchFile(tarOf({ STACKS, ...sources })),
    scratchFile(tarOf({ 'src.tar': tarOf(sources), STACKS })),
    directoryOf({ STACKS, ...sources }),
  ];
  for (const input of inputs) {
    const id = store.import(input);
    assert.deepEqual(store.rows(id, 'SELECT count(*) FROM sources, warnings'), [[0]]);
    assert.equal(textAt(annotate(id, 'walk'), 6), '    rest()');
    assert.equal(
      textAt(annotate(id, fixture('format-1.db.gz'), 'walk', '--metric=samples'), 6),
      '    rest()',
    );
  }
  assertFails(store.run(['import', scratchFile(tarOf(sources))]), /source text, and no recording/);
});

test('a profile that is named like source text is read, and code that looks like one is not', () => {
  const profiles = {
    'app.js': JSON.stringify(JSON.parse(naming('a.c')), null, 2),
    'after-output.py': `starting\n${naming('a.c')}`,
    'flat.rb': 'main 3\nUser#name= 4\n',
    'marked.r': '\uFEFFsample.interval=1000\n"f" "g" \n',
    'memory.r': '800 :"f" "g" \n',
    'perf.c': 'app 7 1.000001: 10 cycles:\n\t1a2b main+0x1 (/bin/app)\n\n',
    'x.py': 'main;work 3\n',
  };
  const code = {
    'config.h': '#define A 1\n#define B 2\n',
    'constants.py': 'LOW = 1\nHIGH = 2\nSTEP = 3\n',
    'empty.py': '',
  };
  const files = { ...profiles, ...code };
  const minified = { 'minified.js': 'f=function(){g();};'.repeat(60000) };
  for (const input of [scratchFile(tarOf(files)), directoryOf({ ...files, ...minified })]) {
    const names = store.rows(input, 'SELECT name FROM sources ORDER BY name').flat();
    assert.deepEqual(names, Object.keys(profiles).sort());
    assert.deepEqual(store.rows(input, 'SELECT kind FROM warnings'), [['bad_line']]);
  }
});

test('only a command on one’s own file opens the recorded paths', async (t) => {
  const root = directoryOf({ 'private/key.py': 'SECRET', 'code/open.py': 'public' });
  const [secret, code] = [join(root, 'private/key.py'), join(root, 'code')];
  symlinkSync(secret, join(code, 'link.py'));
  symlinkSync('../private', join(code, 'folder'));
  symlinkSync('open.py', join(code, 'alias.py'));
  renameSync(scratchFifo(code), join(code, 'pipe.py'));
  const paths = [
    secret,
    `file://${secret}`,
    '../private/key.py',
    `${code}/../private/key.py`,
    `${code}/link.py`,
    `${code}/folder/key.py`,
    `${code}/pipe.py`,
    code,
  ];
  const profile = naming(...paths, '/elsewhere/alias.py');
  const shown = ({ rows }) => rows.map((row) => row[5]).filter(Boolean);

  const api = await Api.start(t, ['--code-path', code], store);
  const packed = directoryOf({ profile });
  symlinkSync(secret, join(packed, 'key.py'));
  for (const upload of [profile, tool(packed, 'tar', 'c', 'profile', 'key.py')]) {
    const { id } = await api.upload(upload);
    const reply = await api.read(`traces/${id}/annotate?search=f&whole_files=1`);
    assert.deepEqual(shown(reply), ['public']);
    assert.doesNotMatch(JSON.stringify(reply), /SECRET/);
    assert.deepEqual(shown(annotate(id, 'f')), []);
    assert.deepEqual(shown(annotate(PROFILE, id, '^f$', '--metric', reply.metric)), []);
    assert.deepEqual(shown(annotate(outputOf(store.run(['merge', id, id])).trim(), 'f')), []);
  }

  const own = scratchFile(naming(secret, 'code/open.py', `${code}/pipe.py`), 'own', root);
  assert.deepEqual(shown(annotate(own, 'f')), ['SECRET', 'public']);
  const id = store.import(own);
  assert.deepEqual(shown(annotate(id, 'f')), ['SECRET', 'public']);
  assert.deepEqual(shown(await api.read(`traces/${id}/annotate?search=f`)), ['public']);

  assertError(await api.get(`traces/${id}/annotate`), 400, 'bad_request');
  assertError(await api.get(`traces/${id}/annotate?search=f&by=file`), 400, 'bad_request');
  assert.deepEqual((await api.read(`traces/${id}/annotate?search=absent`)).functions, []);
});
