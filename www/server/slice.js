// Looks up one slice with its ancestors and flows, through SQL.
import { textRows } from './query.js';

/**
 * @typedef {object} SliceRef Enough to find a slice on the timeline.
 * @property {number} id
 * @property {number} trackId
 * @property {number} depth
 * @property {bigint} ts
 * @property {bigint} dur
 * @property {string} name
 */

/** @typedef {{from: SliceRef, to: SliceRef}} Flow */

/**
 * @typedef {object} SliceFacts
 * @property {string} category
 * @property {bigint} selfDur
 * @property {boolean} unfinished
 * @property {string} args JSON, or empty
 * @property {SliceRef[]} ancestors nearest first
 * @property {Flow[]} incoming
 * @property {Flow[]} outgoing the slice's own flows, then those of its descendants
 */

/** @typedef {SliceRef & SliceFacts} Slice */

export const MAX_ANCESTORS = 200;
export const MAX_FLOWS = 100;
const REF_COLUMNS = ['id', 'track_id', 'depth', 'ts', 'dur', 'name'];

/** @param {string} table */
const refColumnsOf = (table) => REF_COLUMNS.map((column) => `${table}.${column}`).join(', ');

/**
 * @param {string} traceId
 * @param {bigint} id
 * @param {AbortSignal} signal
 * @returns {Promise<Slice>}
 */
export async function findSlice(traceId, id, signal) {
  const queries = [
    `WITH RECURSIVE stack AS (
       SELECT ${refColumnsOf('s')}, s.parent_id FROM slices s WHERE id = ${id}
       UNION ALL
       SELECT ${refColumnsOf('s')}, s.parent_id
       FROM stack CROSS JOIN slices s ON s.id = stack.parent_id
       LIMIT ${MAX_ANCESTORS + 1})
     SELECT * FROM stack ORDER BY depth DESC`,
    `SELECT category, self_dur, unfinished, args FROM slices WHERE id = ${id}`,
    flowsSql(`slice_in = ${id}`),
    // A slice's descendants have the next higher ids, so this also finds their flows.
    flowsSql(`slice_out >= ${id}`),
  ];
  const [stack, facts, incoming, following] = await Promise.all(
    queries.map((sql) => textRows(traceId, sql, signal)),
  );
  if (!facts.length) throw new Error(`This trace has no slice ${id}.`);
  const [slice, ...ancestors] = stack.map(refOf);
  const [category, selfDur, unfinished, args] = facts[0];
  return {
    ...slice,
    category,
    selfDur: BigInt(selfDur),
    unfinished: unfinished === '1',
    args,
    ancestors,
    incoming: incoming.map(flowOf),
    outgoing: following.map(flowOf).filter(({ from }) => isWithin(from, slice)),
  };
}

/** @param {string} condition */
function flowsSql(condition) {
  return `SELECT ${refColumnsOf('a')}, ${refColumnsOf('b')}
    FROM (SELECT * FROM flows WHERE ${condition} LIMIT ${MAX_FLOWS})
    CROSS JOIN slices a ON a.id = slice_out CROSS JOIN slices b ON b.id = slice_in`;
}

/** @param {string[]} row */
function refOf([id, trackId, depth, ts, dur, name]) {
  const numbers = { id: Number(id), trackId: Number(trackId), depth: Number(depth) };
  return { ...numbers, ts: BigInt(ts), dur: BigInt(dur), name };
}

/** @param {string[]} row */
function flowOf(row) {
  return { from: refOf(row), to: refOf(row.slice(REF_COLUMNS.length)) };
}

/**
 * @param {SliceRef} inner
 * @param {SliceRef} outer
 */
function isWithin(inner, outer) {
  if (inner.id === outer.id) return true;
  const isBelow = inner.trackId === outer.trackId && inner.depth > outer.depth;
  return isBelow && inner.ts < outer.ts + outer.dur;
}
