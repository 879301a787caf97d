// Queries that the SQL panel offers as starting points.

/** @type {Record<string, string>} */
export const EXAMPLES = {
  'Most self time': `SELECT name, count(*) AS calls,
  sum(self_dur) AS self_ns
FROM slices
GROUP BY name
ORDER BY self_ns DESC
LIMIT 50`,

  'Longest slices': `SELECT id, name, ts, dur
FROM slices
ORDER BY dur DESC
LIMIT 50`,

  'Slices by thread': `SELECT threads.tid, threads.name,
  sum(event_count) AS slices
FROM tracks
JOIN threads ON threads.id = thread_id
WHERE kind = 'thread'
GROUP BY threads.id
ORDER BY slices DESC`,

  'Counter ranges': `SELECT name, count(*) AS points,
  min(value), max(value)
FROM counters
JOIN tracks ON tracks.id = track_id
GROUP BY track_id`,

  'Largest allocations': `SELECT ts, bytes, heap
FROM allocations
ORDER BY bytes DESC
LIMIT 50`,
};
