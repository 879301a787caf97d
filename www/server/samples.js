// Looks up sampled stacks, through SQL.
import { textRows } from './query.js';
import { MAX_ANCESTORS } from './slice.js';

/** @typedef {import('./analysis.js').Frame & {depth: number}} StackFrame */
/** @typedef {{threadId: number, stackId: number, ts: bigint, dur: bigint}} SampledRun */

/**
 * @param {string} traceId
 * @param {number} stackId
 * @param {AbortSignal} signal
 * @returns {Promise<StackFrame[]>} innermost first
 */
export async function findStack(traceId, stackId, signal) {
  const sql = `
    WITH RECURSIVE path AS (
      SELECT * FROM stacks WHERE id = ${stackId}
      UNION ALL SELECT s.* FROM path JOIN stacks s ON s.id = path.parent_id
      LIMIT ${MAX_ANCESTORS + 1})
    SELECT depth, f.name, f.file, f.module, coalesce(f.line, start_line),
      functions.file, start_line, start_column
    FROM path JOIN frames f ON f.id = frame_id JOIN functions ON functions.id = function_id
    ORDER BY depth DESC`;
  const rows = await textRows(traceId, sql, signal);
  if (!rows.length) throw new Error(`This trace has no stack ${stackId}.`);
  return rows.map(([depth, name, file, module, line, startFile, startLine, startColumn]) => ({
    depth: Number(depth),
    name,
    file: file || null,
    module: module || null,
    line: Number(line) || null,
    start_file: startFile || null,
    start_line: Number(startLine) || null,
    start_column: Number(startColumn) || null,
  }));
}
