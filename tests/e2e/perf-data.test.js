// Unwinds a real stack with the rules that the compiler and libc give. perf itself is not needed,
// nor the right to use it: the program writes a perf.data of itself.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';

import { outputOf, Store } from '../support/store.js';
import { ROOT, scratchDirectory } from '../support/traced.js';

const SOURCE = join(ROOT, 'tests/fixtures/self-portrait.c');
const skip = !['x64', 'arm64'].includes(process.arch);

for (const flags of [['-fPIE', '-pie'], ['-no-pie', '-fno-asynchronous-unwind-tables']]) {
  test(`a stack is unwound through libc and a signal, with ${flags.join(' ')}`, { skip }, () => {
    const program = join(scratchDirectory(), 'self-portrait');
    execFileSync('cc', ['-D_GNU_SOURCE', '-O2', '-g', '-fomit-frame-pointer', ...flags, '-o', program, SOURCE]);
    const input = execFileSync(program);
    const folded = outputOf(new Store().run(['export', '--format=folded', '-'], { input }));
    const ours = folded.match(/\b(_start|main|sort|compare|interrupted|handle|inlined|capture)(?=[; ])/g);
    assert.equal(ours?.join(' '), '_start main sort compare interrupted handle inlined capture');
  });
}
