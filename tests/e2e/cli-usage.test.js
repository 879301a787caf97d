import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertFails, outputOf, Store } from '../support/store.js';
import { run, scratchDirectory, startDaemon } from '../support/traced.js';
import { scratchFile, SMALL } from '../support/traces.js';
import { makeRanks } from './ranks.js';

test('--help and --version print to standard output', () => {
  assert.match(outputOf(run(['--help'])), /traced query TRACE/);
  assert.match(outputOf(run(['--version'])), /^traced \d/);
});

test("each command's help fits 80 columns, and has examples that work", async (t) => {
  const cwd = scratchDirectory();
  const { traces } = makeRanks({ ranks: 2, steps: 2, seed: 1 });
  const [before, ...ranks] = [traces[0], ...traces].map((trace) => JSON.stringify(trace));
  scratchFile(before, 'trace.json.gz', cwd);
  mkdirSync(join(cwd, 'ranks'));
  ranks.forEach((text, rank) => scratchFile(text, `ranks/${rank}.json`, cwd));
  const store = new Store();
  outputOf(store.run(['import', '--tag=main', scratchFile(before)]));
  const bare = scratchFile('app 7 1.0: 1 cycles:\n\t1010 [unknown] (/tmp/perf-7.map)\n\n');
  outputOf(store.run(['import', '--name=server', bare]));
  mkdirSync(join(cwd, 'build'));
  scratchFile('1000 100 hot\n', 'build/perf-7.map', cwd);
  const wordsOf = (line) =>
    outputOf(spawnSync('sh', ['-c', `printf '%s\\n' ${line}`], { encoding: 'utf8' }))
      .trimEnd()
      .split('\n');

  const overview = outputOf(run(['--help']));
  assert.equal(outputOf(run(['help'])), overview);
  assert.ok(overview.split('\n').length <= 24);
  for (const [command] of overview.matchAll(/(?<=^ {2}traced )\S+/gm)) {
    const help = outputOf(run([command, '--help']));
    assert.equal(outputOf(run(['help', command])), help);
    assert.doesNotMatch(overview + help, /.{81}/);
    for (const example of help.replaceAll('\\\n', '').match(/(?<=^ {2}traced ).*/gm)) {
      const [first, ...words] = wordsOf(example);
      assert.equal(first, command);
      if (words.includes('--clickhouse')) continue; // clickhouse.test.js runs these
      if (command === '--httpd') {
        const inCwd = (word) => (existsSync(join(cwd, word)) ? join(cwd, word) : word);
        await (await startDaemon(t, words.map(inCwd))).stop();
      } else {
        outputOf(store.run([command, ...words], { cwd }));
      }
    }
  }
});

test('wrong usage exits with 2 and says what is wrong', () => {
  const store = new Store();
  for (const [args, message] of [
    [[], /no command/],
    [['frobnicate'], /unknown command 'frobnicate'/],
    [[scratchFile(SMALL)], /traced --httpd .*trace\.json/],
    [['help', 'frobnicate'], /unknown command 'frobnicate'/],
    [['list', '--colour'], /unknown option --colour/],
    [['list', '--clickhous=http://me:secret@localhost'], /unknown option --clickhous\n/],
    [['list', 'extra'], /list takes no operands\nTry 'traced list --help'/],
    [['list', '--format'], /--format needs a value/],
    [['list', '--format', 'xml'], /not 'xml'/],
    [['list', '--strict=1'], /takes no value/],
    [['list', '--http-port', '0'], /list has no option --http-port/],
    [['import'], /at least one file/],
    [['rm'], /at least one id/],
    [['query', 'latest'], /SQL/],
    [['query', '-', '-f', '-'], /both the trace and the SQL/],
    [['--httpd', '--http-port', '65536'], /--http-port/],
    [['--httpd', '--http-port=0', '--query-timeout=soon'], /--query-timeout/],
    [['--httpd', '--http-port=0', '--allow-path', scratchFile('')], /needs a directory/],
  ]) {
    const result = store.run(args);
    assertFails(result, message, 2);
    assert.equal(result.stdout, '');
  }
});

test('options may stand before, between and after operands', () => {
  const file = scratchFile(SMALL);
  const store = scratchDirectory();
  const sql = 'SELECT count(*) AS n FROM slices';
  for (const args of [
    ['--store', store, '--format', 'csv', 'query', file, sql],
    ['query', file, '--format=csv', sql, `--store=${store}`],
  ]) {
    assert.equal(outputOf(run(args)), 'n\n3\n');
  }
});

test('-- ends the options', () => {
  const cwd = scratchDirectory();
  scratchFile(SMALL, '--strict', cwd);
  const store = new Store();
  outputOf(store.run(['import', '--', '--strict'], { cwd }));
  assert.equal(store.list()[0].name, '--strict');
});

test('the default store is under XDG_DATA_HOME, or else under HOME', () => {
  const [data, home] = [scratchDirectory(), scratchDirectory()];
  const importWith = (XDG_DATA_HOME) => {
    const env = { ...process.env, HOME: home, XDG_DATA_HOME };
    return outputOf(run(['import', '-'], { env, input: SMALL })).trim();
  };
  assert.ok(existsSync(new Store(join(data, 'traced')).fileOf(importWith(data))));
  assert.ok(existsSync(new Store(join(home, '.local/share/traced')).fileOf(importWith(''))));
});
