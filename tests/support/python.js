// The Python that has the packages of tests/requirements.txt.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

import { ROOT } from './traced.js';

export function findPython() {
  const program = join(ROOT, 'build/venv/bin/python');
  if (!existsSync(program)) throw new Error('There is no build/venv; scripts/test makes it.');
  return program;
}
