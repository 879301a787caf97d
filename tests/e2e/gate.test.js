// The gate for CI, on the command line and over HTTP. test_gate.c has its arithmetic.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Api, assertError } from '../support/api.js';
import { violationsOf } from '../support/openapi.js';
import { speedscope } from '../support/profiles.js';
import { assertFails, outputOf, Store } from '../support/store.js';
import { ROOT, scratchDirectory, TRACED } from '../support/traced.js';
import { chromeTrace, CUT_SHORT, fixture, scratchFile, SMALL } from '../support/traces.js';

const BEFORE = 'parse 100\nrender 800\nlog 100\n';
const AFTER = 'parse 125\nrender 500\nlog 100\ncache 20\ntiny 1\n';

const store = new Store();
const [before, after] = [BEFORE, AFTER].map((text) => scratchFile(text));
const gate = (trace, base, ...args) => store.run(['top', trace, '--base', base, ...args]);

test('the report lists what failed first, and counts the rows beyond the limit', () => {
  const result = gate(after, before, '--fail-above=10%', '--limit=1', '--format=json');
  assertFails(result, /Gate failed: 2 of 4 rows grew by more than 10%/, 3);
  const report = JSON.parse(result.stdout);
  assert.deepEqual(report.rows, [['parse', null, 25, 25, null, 100, 125, 100, 125, 25, 'failed']]);
  assert.deepEqual(report.gate, {
    passed: false,
    message:
      'Gate failed: 2 of 4 rows grew by more than 10%. The total went from 1,000 to 746 ' +
      '(-25.4%). Skipped 1 row under 1% of the total.',
    fail_above: 10,
    min_share: 1,
    total_status: 'passed',
    total_change_percent: -25.4,
    failed_rows: 2,
    passed_rows: 2,
    skipped_rows: 1,
    warnings: [],
  });

  assert.equal(
    outputOf(gate(after, before, '--fail-above=25', '--min-share=2.1', '--format=csv')),
    'name,file,self,total,count,base_self,new_self,base_total,new_total,change_percent,gate\n' +
      'render,,-300,-300,,800,500,800,500,-37.5,passed\n' +
      'parse,,25,25,,100,125,100,125,25,passed\n' +
      'cache,,20,20,,0,20,0,20,,skipped\n' +
      'tiny,,1,1,,0,1,0,1,,skipped\n' +
      'log,,0,0,,100,100,100,100,0,passed\n',
  );
});

test('the gate also judges a sum of traces', () => {
  const result = gate(after, before, '--together', scratchFile(BEFORE), '--fail-above=70');
  assert.equal(result.status, 3);
  assert.match(result.stdout, /from 1,000 to 1,746\s\(\+74\.6%\)/);
});

test('a change just over the limit is not shown as the limit', () => {
  const result = gate(scratchFile('a 110003\n'), scratchFile('a 100000\n'), '--fail-above=10');
  assert.equal(result.status, 3);
  assert.match(result.stdout, /^Gate failed: the total and 1 of 1 row /);
  assert.match(result.stdout, /^a .* \+10\.003% .* FAILED$/m);
});

test('a pass that proves little comes with a warning', () => {
  const report = (...args) => outputOf(gate(...args, '--fail-above=10'));
  assert.match(
    report(scratchFile(CUT_SHORT), scratchFile(SMALL)),
    /^Gate passed[^]*^Warning: The trace may be incomplete.*cut short/m,
  );
  assert.match(report(before, after, '--search=cache'), /^Warning: Only the base has rows/m);
  assert.match(report(after, before, '--search=tiny'), /^Warning: No row was large enough/m);
  assert.match(report(scratchFile(BEFORE), before), /^Warning: No row differs from the base/m);
});

test('no live bytes is a measurement, and not an empty selection', () => {
  const memory = (...sizes) => {
    const event = { ph: 'i', name: '[memory]', pid: 1, tid: 1 };
    const args = { Addr: 8, 'Device Type': 0, 'Device Id': -1 };
    const events = sizes.map((Bytes, ts) => ({ ...event, ts, args: { ...args, Bytes } }));
    return scratchFile(chromeTrace(events));
  };
  const [freed, leaked] = [memory(64, -64), memory(64, -64, 64)];
  const status = (...traces) => gate(...traces, '--fail-above=0', '--metric=live_bytes').status;
  assert.deepEqual([status(freed, freed), status(freed, leaked), status(leaked, freed)], [0, 0, 3]);
});

test('a gate that cannot judge neither passes nor fails', () => {
  const small = scratchFile(SMALL);
  const graph = fixture('stackprof-graph.dump.gz');
  const times = scratchFile(speedscope({ parse: 1 }, { unit: 'seconds' }));
  for (const [args, message, status] of [
    [[after, '--base', before, '--search=nothing'], /search matches nothing/, 1],
    [[small, '--base', small, '--thread=nothing'], /nothing/, 1],
    [[graph, '--base', graph, '--by=file'], /without stacks/, 1],
    [[times, '--base', before], /the base has no metric 'time'/, 2],
    [[after], /needs a base/, 2],
    [['--each', after, '--base', before], /--each/, 2],
  ]) {
    const result = store.run(['top', ...args, '--fail-above=10']);
    assertFails(result, message, status);
    assert.equal(result.stdout, '');
  }
  assertFails(gate(after, before, '--min-share=5'), /min-share needs fail-above/, 2);
});

test('over HTTP', async (t) => {
  const api = await Api.start(t);

  await t.test("the recipe's steps give its output", () => {
    const cwd = scratchDirectory();
    copyFileSync(fixture('go-cpu.pb.gz'), join(cwd, 'main.pb.gz'));
    copyFileSync(fixture('go-cpu-later.pb.gz'), join(cwd, 'pr.pb.gz'));
    const recipes = readFileSync(join(ROOT, 'docs/recipes.md'), 'utf8');
    const recipe = recipes.split('\n## ').find((part) => part.startsWith('A gate'));
    const blocks = [...recipe.matchAll(/```console\n([^]*?)```/g)].map(([, block]) => block);
    assert.equal(blocks.length, 2);
    const stable = (text) =>
      text.replace(/(?<=^|\(|is )[a-z]\w{9}(?=$|\)| \()|\d{4}-\d\d-\d\dT\S+Z/gm, '(varies)');
    for (const block of blocks) {
      const commands = block.match(/(?<=^\$ ).*/gm).join('\n');
      const script = `exec 2>&1; traced() { "$program" --store "$store" "$@"; }\n${commands}`;
      const env = { ...process.env, program: TRACED, store: api.store.path, api: api.daemon.api };
      const options = { cwd, env: { ...env, no_proxy: '*' }, encoding: 'utf8' };
      const output = outputOf(spawnSync('sh', ['-c', script], options));
      assert.equal(stable(output), stable(block.replace(/^\$ .*\n/gm, '')));
    }
  });

  await t.test('the status says whether the gate passed', async () => {
    const base = await api.upload(BEFORE, 'before');
    await api.upload(AFTER);
    const top = (parameters) => api.get(`traces/latest/top?base=${base.id}&${parameters}`);
    const failed = await top('fail_above=24.9');
    const passed = await top('fail_above=25%25&min_share=3');
    assert.deepEqual([failed.status, failed.json.gate.passed], [412, false]);
    assert.deepEqual([passed.status, passed.json.gate.passed], [200, true]);
    const { id, name, recorded } = base;
    assert.deepEqual(failed.json.gate.base, { id, name, recorded });
    assert.deepEqual(violationsOf(failed.json.gate, { $ref: '#/components/schemas/Gate' }), []);
    assert.equal((await top('')).json.gate, undefined);

    assertError(await top('fail_above=5&search=nothing'), 404, 'not_found');
    assertError(await top('fail_above='), 400, 'bad_request');
    assertError(await api.get('traces/latest/top?fail_above=5&base='), 400, 'bad_request');
    assertError(await api.get('traces/latest/flamegraph?fail_above=5'), 400, 'bad_request');
  });
});
