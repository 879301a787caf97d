// Reads Parquet files back with DuckDB.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

import { findPython } from './python.js';
import { ROOT } from './traced.js';

function readCell(cell) {
  if (cell === null) return null;
  const [, type, text] = /^(\w+) (.*)$/s.exec(cell);
  if (type === 'integer') return BigInt(text);
  if (type === 'real') return Number(text.replace('inf', 'Infinity'));
  return type === 'blob' ? Buffer.from(text, 'hex') : text;
}

/** Gives each query's `columns`, `types` and `rows`. Integers are BigInts. */
export function duckdb(...queries) {
  const script = join(ROOT, 'tests/support/duckdb-queries.py');
  const options = { input: JSON.stringify(queries), maxBuffer: 1 << 28 };
  return JSON.parse(execFileSync(findPython(), [script], options)).map((result) => ({
    ...result,
    rows: result.rows.map((row) => row.map(readCell)),
  }));
}
