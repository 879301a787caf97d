import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertFails, outputOf, Store } from '../support/store.js';
import { run, scratchDirectory } from '../support/traced.js';
import { scratchFile, SMALL } from '../support/traces.js';

test('--help and --version print to standard output', () => {
  assert.match(outputOf(run(['--help'])), /traced query TRACE/);
  assert.match(outputOf(run(['--version'])), /^traced \d/);
});

test('wrong usage exits with 2 and says what is wrong', () => {
  const store = new Store();
  for (const [args, message] of [
    [[], /no command/],
    [['frobnicate'], /unknown command 'frobnicate'/],
    [[scratchFile(SMALL)], /traced --httpd .*trace\.json/],
    [['list', '--colour'], /unknown option --colour/],
    [['list', 'extra'], /list takes no operands/],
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
