// scripts/check-includes, on small trees of its own.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { ROOT, scratchDirectory } from '../support/traced.js';

/** `includes` maps a file under src/ to the one header that it includes. */
function check(includes) {
  const top = scratchDirectory();
  const files = Object.entries(includes).map(([from, to]) => [`src/${from}`, `#include "${to}"\n`]);
  files.push(['docs/architecture.md', '| `src/high` | A job |\n| `src/low` | Another |\n']);
  for (const [path, text] of files) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), text);
  }
  return spawnSync(join(ROOT, 'scripts/check-includes'), [top], { encoding: 'utf8' });
}

test('includes may point down, and one way between subfolders', () => {
  const result = check({ 'high/a.c': 'low/b.h', 'low/x/a.c': 'low/y/b.h', 'low/y/b.c': 'low/b.h' });
  assert.equal(result.status, 0, result.stderr);
});

for (const [what, includes, message] of [
  ['an include that points up', { 'low/a.c': 'high/b.h' }, /src\/low\/a.c:1: low may not/],
  ['a relative path', { 'low/a.c': 'low/../high/b.h' }, /not a path from src/],
  ['an unlisted folder', { 'new/a.c': 'low/b.h' }, /does not list src\/new/],
  ['a cycle of subfolders', { 'low/x/a.c': 'low/y/b.h', 'low/y/b.c': 'low/x/a.h' }, /low\/x/],
]) {
  test(`${what} fails`, () => {
    const result = check(includes);
    assert.notEqual(result.status, 0);
    assert.match(result.stderr, message);
  });
}
