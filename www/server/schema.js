// Reads the tables and columns that SQL can use.
import { textRows } from './query.js';

/** @typedef {Record<string, string[]>} Tables Column names, by table. */
/** @typedef {{tables: Tables, torchCategories: string[]}} Schema */

/**
 * @param {string} traceId
 * @param {AbortSignal} signal
 * @returns {Promise<Schema>}
 */
export async function readSchema(traceId, signal) {
  const queries = [
    `SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
     WHERE t.name NOT GLOB '_*' AND t.name NOT GLOB 'sqlite_*' ORDER BY t.name, c.cid`,
    `SELECT DISTINCT category FROM frames WHERE category IN ('cpu_op', 'kernel', 'user_annotation')`,
  ];
  const [columns, categories] = await Promise.all(
    queries.map((sql) => textRows(traceId, sql, signal)),
  );
  /** @type {Tables} */
  const tables = {};
  for (const [table, column] of columns) (tables[table] ??= []).push(column);
  return { tables, torchCategories: categories.flat() };
}
