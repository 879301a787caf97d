// Reads the tables and columns that SQL can use.
import { textRows } from './query.js';

/** @typedef {Record<string, string[]>} Tables Column names, by table. */
/** @typedef {{tables: Tables, torchFeatures: string[]}} Schema */

/**
 * @param {string} traceId
 * @param {AbortSignal} signal
 * @returns {Promise<Schema>}
 */
export async function readSchema(traceId, signal) {
  // SQLite does not list `top`, which is a function.
  const sql = `SELECT t.name, c.name
    FROM (SELECT name FROM pragma_table_list UNION SELECT 'top') t, pragma_table_info(t.name) c
    WHERE t.name NOT GLOB '_*' AND t.name NOT GLOB 'sqlite_*' ORDER BY t.name, c.cid`;
  const [columns, torchFeatures] = await Promise.all([
    textRows(traceId, sql, signal),
    readTorchFeatures(traceId, signal),
  ]);
  /** @type {Tables} */
  const tables = {};
  for (const [table, column] of columns) (tables[table] ??= []).push(column);
  return { tables, torchFeatures };
}

/**
 * The names of the basic PyTorch views that have rows. It reads no slices.
 * @param {string} traceId
 * @param {AbortSignal} signal
 */
export async function readTorchFeatures(traceId, signal) {
  // Only the frames of slices count: a sampled profile may have a category `Kernel` too.
  const sql = `WITH named AS MATERIALIZED (
      SELECT id, CASE WHEN name GLOB 'ProfilerStep#[0-9]*' THEN 'torch_steps'
        WHEN category IN _torch_operator_categories THEN 'torch_operators'
        WHEN category IN _torch_work_categories THEN 'torch_gpu_work' END AS feature
      FROM frames WHERE feature IS NOT NULL)
    SELECT feature FROM (SELECT DISTINCT feature FROM named) f WHERE EXISTS (
      SELECT 1 FROM slice_totals CROSS JOIN stacks k ON k.id = stack_id
      CROSS JOIN named n ON n.id = frame_id WHERE n.feature = f.feature)`;
  return (await textRows(traceId, sql, signal)).flat();
}
