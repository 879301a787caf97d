// Example queries. Each is offered only for traces that have the features it needs.
import { hasMetric } from '../server/traces.js';

/** @import { TraceContext } from '../shell/workspace.js' */

/**
 * @typedef {object} Example
 * @property {string} title
 * @property {string[]} needs features of the trace
 * @property {string} sql
 */

/** @type {Example[]} */
const EXAMPLES = [
  {
    title: 'Hottest functions',
    needs: ['metrics'],
    sql: `SELECT name, file, self, total\nFROM top('limit=50')`,
  },
  {
    title: 'Longest slices',
    needs: ['slices'],
    sql: `SELECT id, name, ts, dur\nFROM slices\nORDER BY dur DESC\nLIMIT 50`,
  },
  {
    title: 'Duration percentiles',
    needs: ['slices'],
    sql: `SELECT name, count(*) AS calls, median(dur) AS p50, percentile(dur, 99) AS p99, max(dur)
FROM slices
GROUP BY name
ORDER BY sum(dur) DESC
LIMIT 50`,
  },
  {
    title: 'Slices by thread',
    needs: ['slices'],
    sql: `SELECT threads.tid, threads.name, sum(event_count) AS slices
FROM tracks
JOIN threads ON threads.id = thread_id
WHERE kind = 'thread'
GROUP BY threads.id
ORDER BY slices DESC`,
  },
  {
    title: 'Operators by input shape',
    needs: ['torch_operators'],
    sql: `SELECT *\nFROM torch_operators\nORDER BY self_dur DESC\nLIMIT 50`,
  },
  {
    title: 'Step time by rank',
    needs: ['torch_steps'],
    sql: `SELECT *\nFROM torch_step_times`,
  },
  {
    title: 'Stragglers',
    needs: ['torch_operators', 'merge'],
    sql: `SELECT rank, caused, waited, arrived_last, matched, unmatched, worst_id AS slice_id
FROM torch_stragglers
ORDER BY caused DESC`,
  },
  {
    title: 'Longest waits in collectives',
    needs: ['torch_operators', 'merge'],
    sql: `SELECT rank, collective, process_group, sequence, bytes, dur, waited, unmatched, id AS slice_id
FROM torch_collectives
ORDER BY waited DESC
LIMIT 50`,
  },
  {
    title: 'GPU time by rank',
    needs: ['torch_gpu_work'],
    sql: `SELECT rank, device, span, compute, communication, overlap, memory, idle
FROM torch_gpu_breakdown
ORDER BY rank, device`,
  },
  {
    title: 'GPU time by kernel',
    needs: ['torch_gpu_work'],
    sql: `SELECT name, kind, count, dur, min_dur, max_dur, longest_id AS slice_id
FROM torch_gpu_kernels
ORDER BY dur DESC
LIMIT 50`,
  },
  {
    title: 'GPU time by operator',
    needs: ['torch_gpu_work'],
    sql: `SELECT *\nFROM torch_gpu_by_operator\nORDER BY dur DESC`,
  },
  {
    title: 'Longest GPU pauses',
    needs: ['torch_gpu_work'],
    sql: `SELECT rank, device, ts, dur, next_id, cause, host_name, host_id AS slice_id
FROM torch_gpu_gap_causes
ORDER BY dur DESC
LIMIT 50`,
  },
  {
    title: 'Longest launch delays',
    needs: ['torch_gpu_work'],
    sql: `SELECT id, name, dur, delay, launch_id
FROM torch_gpu_launches
ORDER BY delay DESC
LIMIT 50`,
  },
  {
    title: 'Heaviest stacks',
    needs: ['samples', 'stacks'],
    sql: `SELECT sum(value) AS value, stack_text(stack_id, ' > ') AS stack
FROM stack_totals
WHERE metric_id = (SELECT id FROM metrics WHERE is_default)
GROUP BY stack_id
ORDER BY value DESC
LIMIT 50`,
  },
  {
    title: 'Hottest files',
    needs: ['samples', 'stacks'],
    sql: `SELECT name AS file, self, total\nFROM top('by=file', 'limit=50')`,
  },
  {
    title: 'Allocations by line',
    needs: ['alloc_bytes'],
    sql: `SELECT *\nFROM line_allocations\nORDER BY alloc_bytes DESC\nLIMIT 50`,
  },
  {
    title: 'Counter ranges',
    needs: ['counters'],
    sql: `SELECT name, count(*) AS points, min(value), max(value)
FROM counters
JOIN tracks ON tracks.id = track_id
GROUP BY track_id`,
  },
  { title: 'About the recording', needs: [], sql: `SELECT key, value\nFROM metadata` },
];

/**
 * @param {TraceContext} context
 * @param {string[]} torchFeatures the PyTorch views that have rows
 */
export function examplesFor({ trace, contents }, torchFeatures) {
  const features = new Set([
    ...torchFeatures,
    ...Object.entries(trace.counts ?? {}).flatMap(([what, count]) => (count ? [what] : [])),
    trace.metrics.length > 0 && 'metrics',
    (trace.counts?.sources ?? 0) > 1 && 'merge',
    contents.hasStacks && 'stacks',
    hasMetric(trace, 'alloc_bytes') && 'alloc_bytes',
  ]);
  return EXAMPLES.filter(({ needs }) => needs.every((feature) => features.has(feature)));
}
