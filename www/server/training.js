// Reads the training views of docs/sql.md for the summary. Users see these queries in the SQL view.
import { textRows } from './query.js';

/** @typedef {{id: string, ts: bigint, dur: number}} TimedSlice */

/**
 * @template Row
 * @typedef {object} TypedQuery
 * @property {string} sql
 * @property {(cells: string[]) => Row} parse
 */

/** @typedef {TypedQuery<unknown> & {width: number}} CollectivesQuery Its number of columns. */

const MAX_ROWS = 100;
export const MAX_GAPS_PER_CAUSE = 3;

/** Runs each query once, however many ask for its rows. One that failed is run again. */
export class TrainingReader {
  /** @type {Map<string, Promise<string[][]>>} */
  #results = new Map();
  #traceId;
  #closed;
  #batch;

  /**
   * @param {string} traceId
   * @param {AbortSignal} closed
   * @param {CollectivesQuery[]} batch queries that are to share one reading of torch_collectives
   */
  constructor(traceId, closed, batch) {
    this.#traceId = traceId;
    this.#closed = closed;
    this.#batch = batch;
  }

  /**
   * @template Row
   * @param {TypedQuery<Row>} query
   */
  async read(query) {
    const index = this.#batch.findIndex((other) => other === query);
    if (index < 0) return (await this.#run(query.sql)).map(query.parse);
    const rows = await this.#run(batchSql(this.#batch));
    const { width } = this.#batch[index];
    const own = rows.filter(([part]) => Number(part) === index);
    return own.map((cells) => query.parse(cells.slice(1, 1 + width)));
  }

  /** @param {string} sql */
  #run(sql) {
    const result = this.#results.get(sql) ?? textRows(this.#traceId, sql, this.#closed);
    this.#results.set(sql, result);
    result.catch(() => this.#results.delete(sql));
    return result;
  }
}

/**
 * The rows of all queries, each after its query's index. A copy of the view hides the view, and
 * LIMIT keeps SQLite from dropping a query's order.
 * @param {CollectivesQuery[]} queries
 */
function batchSql(queries) {
  const widest = Math.max(...queries.map(({ width }) => width));
  const parts = queries.map(
    ({ sql, width }, i) =>
      `SELECT ${i}, *${', NULL'.repeat(widest - width)} FROM (${sql} LIMIT -1)`,
  );
  return `WITH torch_collectives AS MATERIALIZED (SELECT * FROM temp.torch_collectives)
    ${parts.join(' UNION ALL ')}`;
}

/** @param {string} cell */
const numberOrNull = (cell) => (cell ? Number(cell) : null);

/**
 * @param {string[]} cells
 * @returns {TimedSlice}
 */
const sliceOf = ([id, ts, dur]) => ({ id, ts: BigInt(ts), dur: Number(dur) });

/** The five parts add up to `span`. */
export const GPU_RANKS = {
  sql: `WITH first_tracks AS MATERIALIZED (
  SELECT p.source_id, p.pid AS device, min(k.id) AS track_id
  FROM tracks k CROSS JOIN processes p ON p.id = k.process_id
  GROUP BY p.source_id, p.pid
)
SELECT source_id, rank, device, track_id, ts, span, compute,
  compute - overlap AS compute_only, overlap, communication - overlap AS communication_only,
  span - idle - (compute + communication - overlap) AS exposed_memory, idle
FROM torch_gpu_breakdown LEFT JOIN first_tracks USING (source_id, device)
ORDER BY rank, device`,
  /** @param {string[]} cells */
  parse([sourceId, rank, device, trackId, ts, ...cells]) {
    const [span, compute, ...parts] = cells.map(Number);
    return { sourceId, rank, device, trackId, ts: BigInt(ts), span, compute, parts };
  },
};

/** The same for a job without GPUs. Its parts add up to the time in collectives. */
export const CPU_RANKS = {
  sql: `WITH operators AS MATERIALIZED (
  SELECT source_id, sum(self_dur) AS compute
  FROM slice_totals CROSS JOIN tracks k ON k.id = track_id
  WHERE stack_id IN (
    SELECT s.id FROM stacks s JOIN frames f ON f.id = frame_id WHERE name GLOB 'aten::*')
  GROUP BY source_id
), ranks AS (
  SELECT source_id, rank, min(id) AS first_id, min(ts) AS ts, max(ts + dur) - min(ts) AS span,
    total(waited) AS waiting, total(dur - waited) AS exchanging,
    total(dur) FILTER (WHERE waited IS NULL) AS unmatched
  FROM torch_collectives
  GROUP BY rank, source_id
)
SELECT source_id, rank, '' AS device, (SELECT track_id FROM slices WHERE id = first_id) AS track_id,
  ts, span, compute, waiting, exchanging, unmatched
FROM ranks LEFT JOIN operators USING (source_id)
ORDER BY rank`,
  width: 10,
  parse: GPU_RANKS.parse,
};

/** @typedef {ReturnType<typeof GPU_RANKS.parse>} RankTimes */

/** The rows of torch_stragglers, with the details of each rank's worst collective. */
export const STRAGGLERS = {
  sql: `-- With one max(), the plain columns are those of the collective that caused most waiting.
SELECT source_id, rank, sum(waited) AS waited, sum(caused) AS caused, count(waited) AS matched,
  count(unmatched) AS unmatched, count(nullif(caused, 0)) AS arrived_last,
  max(caused) AS worst_caused, compared, id AS slice_id, ts, dur
FROM torch_collectives
GROUP BY source_id
ORDER BY caused DESC, rank`,
  width: 12,
  /** @param {string[]} cells */
  parse([sourceId, rank, ...cells]) {
    const [waited, caused, matched, unmatched, arrivedLast, worstCaused, compared] =
      cells.map(Number);
    const worst = { ...sliceOf(cells.slice(-3)), compared };
    return { sourceId, rank, waited, caused, matched, unmatched, arrivedLast, worstCaused, worst };
  },
};

/** @typedef {ReturnType<typeof STRAGGLERS.parse>} RankWaits */

export const STEPS = {
  sql: `-- With one max() and no min(), the plain columns are those of the slowest rank.
SELECT step, count(*) AS ranks, percentile(dur, 0) AS min_dur, median(dur) AS median_dur,
  rank AS slowest, id AS slice_id, ts, max(dur) AS max_dur
FROM torch_steps
GROUP BY step`,
  /** @param {string[]} cells */
  parse: ([step, ranks, fastest, median, slowestRank, ...slowest]) => ({
    step,
    ranks: Number(ranks),
    fastest: Number(fastest),
    median: Number(median),
    slowestRank,
    slowest: sliceOf(slowest),
  }),
};

export const KERNELS = {
  sql: `SELECT name, kind, count, dur, all_dur, longest_id AS slice_id,
  (SELECT ts FROM slices WHERE id = longest_id) AS ts, max_dur
FROM (
  SELECT *, sum(dur) OVER () AS all_dur FROM torch_gpu_kernels ORDER BY dur DESC LIMIT ${MAX_ROWS}
)
ORDER BY dur DESC`,
  /** @param {string[]} cells */
  parse: ([name, kind, count, dur, allDur, ...longest]) => ({
    name,
    kind,
    count: Number(count),
    dur: Number(dur),
    allDur: Number(allDur),
    longest: sliceOf(longest),
  }),
};

export const COLLECTIVES = {
  sql: `SELECT collective, count(*) AS count, sum(dur) AS total_dur, sum(waited) AS waited,
  iif(count(bytes) = count(*), avg(bytes), NULL) AS mean_bytes,
  json_group_array(DISTINCT unmatched) FILTER (WHERE unmatched IS NOT NULL) AS unmatched,
  id AS slice_id, ts, max(dur) AS max_dur
FROM torch_collectives
GROUP BY collective
ORDER BY total_dur DESC`,
  width: 9,
  /** @param {string[]} cells */
  parse: ([name, count, dur, waited, bytes, reasons, ...longest]) => ({
    name,
    count: Number(count),
    dur: Number(dur),
    waited: numberOrNull(waited),
    bytes: numberOrNull(bytes),
    longest: sliceOf(longest),
    reasons: /** @type {string[]} */ (JSON.parse(reasons)),
  }),
};

/** @typedef {ReturnType<typeof COLLECTIVES.parse>} CollectiveTotal */

export const GAPS = {
  sql: `-- A few for each cause, or one gap that every rank has would fill the list.
SELECT rank, device, ts, dur, next_id, cause, host_id, host_name,
  (SELECT max(min(s.ts + s.dur - g.ts, g.dur), 0) FROM slices s WHERE id = launch_id) AS until_launch
FROM (
  SELECT *, row_number() OVER (PARTITION BY cause, host_name ORDER BY dur DESC, rank, ts) AS nth
  FROM torch_gpu_gap_causes
) g
WHERE nth <= ${MAX_GAPS_PER_CAUSE}
ORDER BY dur DESC, rank, ts
LIMIT ${MAX_ROWS}`,
  /** @param {string[]} cells */
  parse: ([rank, device, ts, dur, nextId, cause, hostId, hostName, untilLaunch]) => ({
    rank,
    device,
    ts: BigInt(ts),
    dur: Number(dur),
    nextId,
    cause,
    hostId,
    hostName,
    untilLaunch: numberOrNull(untilLaunch),
  }),
};

/** The size of the job, as its files state it, and how many of its ranks are here. */
export const JOB = {
  sql: `SELECT max(value ->> 'world_size') AS world_size, count(DISTINCT value ->> 'rank') AS ranks
FROM metadata
WHERE key = 'distributedInfo' AND json_valid(value)`,
  /** @param {string[]} cells */
  parse: ([size, present]) => ({ size: Number(size), present: Number(present) }),
};
