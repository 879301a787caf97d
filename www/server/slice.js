// Looks up one slice and its ancestors, through SQL.
import { cellText, runQuery } from './query.js';

/**
 * @typedef {object} SlicePlace Enough to find a slice on the timeline.
 * @property {number} id
 * @property {number} trackId
 * @property {number} depth
 * @property {bigint} ts
 * @property {bigint} dur
 */

/**
 * @typedef {object} SliceFacts
 * @property {string} name
 * @property {string} category
 * @property {bigint} selfDur
 * @property {boolean} unfinished
 * @property {string} args JSON, or empty
 * @property {(SlicePlace & {name: string})[]} ancestors nearest first, at most MOST_ANCESTORS
 */

/** @typedef {SlicePlace & SliceFacts} Slice */

const MOST_ANCESTORS = 200;

/**
 * @param {string} traceId
 * @param {number} id
 * @param {AbortSignal} signal
 * @returns {Promise<Slice>}
 */
export async function findSlice(traceId, id, signal) {
  const sql = `
    WITH RECURSIVE stack(id, track_id, depth, ts, dur, name, parent_id) AS (
      SELECT id, track_id, depth, ts, dur, name, parent_id FROM slices WHERE id = ${id}
      UNION ALL
      SELECT s.id, s.track_id, s.depth, s.ts, s.dur, s.name, s.parent_id
      FROM stack CROSS JOIN slices s ON s.id = stack.parent_id
      LIMIT ${MOST_ANCESTORS + 1})
    SELECT id, track_id, depth, ts, dur, name FROM stack ORDER BY depth DESC`;
  const factsSql = `SELECT category, self_dur, unfinished, args FROM slices WHERE id = ${id}`;
  const [stack, facts] = await Promise.all([
    textRows(traceId, sql, signal),
    textRows(traceId, factsSql, signal),
  ]);
  if (!facts.length) throw new Error(`This trace has no slice ${id}.`);
  const [slice, ...ancestors] = stack.map(([id, trackId, depth, ts, dur, name]) => ({
    id: Number(id),
    trackId: Number(trackId),
    depth: Number(depth),
    ts: BigInt(ts),
    dur: BigInt(dur),
    name,
  }));
  const [category, selfDur, unfinished, args] = facts[0];
  return {
    ...slice,
    category,
    selfDur: BigInt(selfDur),
    unfinished: unfinished === '1',
    args,
    ancestors,
  };
}

/**
 * @param {string} traceId
 * @param {string} sql
 * @param {AbortSignal} signal
 */
async function textRows(traceId, sql, signal) {
  const { rows, isCut, error } = await runQuery(traceId, sql, signal);
  if (error) throw new Error(error.message);
  if (isCut) throw new Error('This slice is too large to show. Read it with SQL.');
  return rows.map((row) => row.map(cellText));
}
