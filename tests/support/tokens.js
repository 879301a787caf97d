// Tokens for a daemon's --token-file.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { scratchDirectory } from './traced.js';

export const READER = 'reader-0123456789abcdef';
export const WRITER = 'writer-0123456789abcdef';

/** Writes a token file, replacing any at `path`, and returns its path. */
export function tokenFile(
  text = `read-only ${READER} dashboards\nread-write ${WRITER} training\n`,
  path = join(scratchDirectory(), 'tokens'),
) {
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

export function bearer(token) {
  return { Authorization: `Bearer ${token}` };
}
