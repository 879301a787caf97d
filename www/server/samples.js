// Looks up sampled stacks, through SQL.
import { cellText, runQuery, sqlString, textRows } from './query.js';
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
    SELECT depth, f.name, f.file, f.module, coalesce(f.line, start_line)
    FROM path JOIN frames f ON f.id = frame_id JOIN functions ON functions.id = function_id
    ORDER BY depth DESC`;
  const rows = await textRows(traceId, sql, signal);
  if (!rows.length) throw new Error(`This trace has no stack ${stackId}.`);
  return rows.map(([depth, name, file, module, line]) => ({
    depth: Number(depth),
    name,
    file: file || null,
    module: module || null,
    line: Number(line) || null,
  }));
}

/**
 * Finds each run of consecutive samples under a frame whose name contains `text`, in time order.
 * @param {string} traceId
 * @param {string} text
 * @param {AbortSignal} signal
 * @returns {Promise<SampledRun[]>}
 */
export async function searchSamples(traceId, text, signal) {
  const sql = `
    WITH RECURSIVE under(stack_id, hit) AS (
      SELECT s.id, s.id FROM stacks s JOIN frames f ON f.id = frame_id
      WHERE instr(lower(f.name), lower(${sqlString(text)}))
      UNION SELECT s.id, hit FROM under JOIN stacks s ON s.parent_id = stack_id),
    outermost AS (SELECT stack_id, min(hit) AS hit FROM under GROUP BY 1),
    marked AS (
      SELECT thread_id, ts, hit, ts + iif(unit = 'ns', CAST(value AS INTEGER), 0) AS until,
        hit IS NOT lag(hit) OVER (PARTITION BY thread_id ORDER BY ts) AS begins
      FROM samples JOIN metrics ON metrics.id = metric_id LEFT JOIN outermost USING (stack_id)
      WHERE ts IS NOT NULL),
    numbered AS (SELECT *, sum(begins) OVER (PARTITION BY thread_id ORDER BY ts) AS run FROM marked)
    SELECT thread_id, hit, min(ts), max(until) - min(ts) FROM numbered WHERE hit IS NOT NULL
    GROUP BY thread_id, run, hit ORDER BY 3, 1`;
  const { rows, error } = await runQuery(traceId, sql, signal);
  if (error) throw new Error(error.message);
  return rows
    .map((row) => row.map(cellText))
    .map(([threadId, stackId, ts, dur]) => ({
      threadId: Number(threadId),
      stackId: Number(stackId),
      ts: BigInt(ts),
      dur: BigInt(dur),
    }));
}
