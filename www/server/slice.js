// Looks up one slice with its ancestors, flows and launch, through SQL.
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
 * @typedef {object} Launch
 * @property {SliceRef[]} stack the call that launched some GPU work, then its nearest ancestors
 * @property {SliceRef | undefined} operator the innermost among them
 */

/**
 * @typedef {object} SliceFacts
 * @property {string} category
 * @property {bigint} selfDur
 * @property {boolean} unfinished
 * @property {import('./analysis.js').Frame | null} frame its function, if that has a file
 * @property {string} args JSON, or empty
 * @property {SliceRef[]} ancestors nearest first
 * @property {boolean} isGpuWork
 * @property {Launch | null} launch of GPU work, if it was recorded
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
    stackSql(id),
    `SELECT category, self_dur, unfinished, args, is_work, is_launch
     FROM slices LEFT JOIN _torch_categories USING (category) WHERE id = ${id}`,
    flowsSql(`slice_in = ${id}`),
    // A slice's descendants have the next higher ids, so this also finds their flows.
    flowsSql(`slice_out >= ${id}`),
    `SELECT fn.name, fn.file, fn.module, start_line, start_column
     FROM slices s JOIN stacks ON stacks.id = s.stack_id JOIN frames f ON f.id = stacks.frame_id
     JOIN functions fn ON fn.id = f.function_id WHERE s.id = ${id} AND fn.file IS NOT NULL`,
  ];
  const [stack, facts, arriving, following, functions] = await Promise.all(
    queries.map((sql) => textRows(traceId, sql, signal)),
  );
  if (!facts.length) throw new Error(`This trace has no slice ${id}.`);
  const [slice, ...ancestors] = stack.map(refOf);
  const [category, selfDur, unfinished, args, isWork, isLaunch] = facts[0];
  const incoming = arriving.map(flowOf);
  const outgoing = following.map(flowOf).filter(({ from }) => isWithin(from, slice));
  // The first release stored no flows for a file that had none.
  if (isWork === '1' && !incoming.length) {
    const [from] = await findCorrelated(traceId, slice, 'is_launch', signal);
    if (from) incoming.push({ from, to: slice });
  } else if (isLaunch === '1' && !outgoing.length) {
    const work = await findCorrelated(traceId, slice, 'is_work', signal);
    outgoing.push(...work.map((to) => ({ from: slice, to })));
  }
  const launcher = isWork === '1' && incoming[0]?.from;
  return {
    ...slice,
    category,
    selfDur: BigInt(selfDur),
    unfinished: unfinished === '1',
    frame: functions.map(frameOf).at(0) ?? null,
    args,
    ancestors,
    isGpuWork: isWork === '1',
    launch: launcher ? await findLaunch(traceId, launcher.id, signal) : null,
    incoming,
    outgoing,
  };
}

/** @param {string[]} row */
function frameOf([name, file, module, line, column]) {
  return { name, file, module, line: Number(line) || null, start_column: Number(column) || null };
}

/**
 * The slice after or before another in its row. Ids ascend with time within a track.
 * @param {string} traceId
 * @param {Pick<SliceRef, 'id' | 'trackId' | 'depth'>} slice
 * @param {1 | -1} direction
 * @param {AbortSignal} signal
 */
export async function findNextSlice(traceId, { id, trackId, depth }, direction, signal) {
  const [beyond, order] = direction > 0 ? ['>', 'ASC'] : ['<', 'DESC'];
  const sql = `SELECT ${refColumnsOf('s')} FROM slices s
    WHERE track_id = ${trackId} AND depth = ${depth} AND id ${beyond} ${id}
    ORDER BY id ${order} LIMIT 1`;
  return (await textRows(traceId, sql, signal)).map(refOf).at(0);
}

/**
 * The launches or the GPU work with a slice's correlation id, in its source.
 * @param {string} traceId
 * @param {SliceRef} slice
 * @param {'is_launch' | 'is_work'} role
 * @param {AbortSignal} signal
 */
async function findCorrelated(traceId, { id, trackId }, role, signal) {
  const correlation = "json_extract(args, '$.correlation')";
  const sql = `SELECT ${refColumnsOf('s')} FROM tracks t CROSS JOIN slices s ON s.track_id = t.id
    WHERE t.source_id = (SELECT source_id FROM tracks WHERE id = ${trackId})
      AND category IN (SELECT category FROM _torch_categories WHERE ${role})
      AND ${correlation} = (SELECT ${correlation} FROM slices WHERE id = ${id})
    LIMIT ${MAX_FLOWS}`;
  return (await textRows(traceId, sql, signal)).map(refOf);
}

/**
 * @param {string} traceId
 * @param {number} id of the launching call
 * @param {AbortSignal} signal
 * @returns {Promise<Launch>}
 */
async function findLaunch(traceId, id, signal) {
  const rows = await textRows(traceId, stackSql(id), signal);
  const stack = rows.map(refOf);
  return { stack, operator: stack[rows.findIndex((row) => row.at(-1) === '1')] };
}

/**
 * A slice and its ancestors. The last column says whether each is an operator.
 * @param {bigint | number} id
 */
function stackSql(id) {
  const columns = `${refColumnsOf('s')}, s.parent_id, s.category`;
  return `WITH RECURSIVE stack AS (
      SELECT ${columns} FROM slices s WHERE id = ${id}
      UNION ALL SELECT ${columns} FROM stack CROSS JOIN slices s ON s.id = stack.parent_id
      LIMIT ${MAX_ANCESTORS + 1})
    SELECT *, category IN _torch_operator_categories FROM stack ORDER BY depth DESC`;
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
