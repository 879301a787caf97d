-- General views that work on any trace. docs/sql.md explains them.
-- CROSS JOIN is used to fix the join order, here and in pytorch.sql.

-- The slices of threads, with their thread and process.
CREATE TEMP VIEW thread_slices AS
SELECT s.*, k.thread_id, t.tid, t.name AS thread_name, t.process_id, p.pid, p.name AS process_name,
  p.source_id
FROM tracks k
JOIN threads t ON t.id = k.thread_id
JOIN processes p ON p.id = t.process_id
JOIN slices s ON s.track_id = k.id
WHERE k.kind = 'thread';

-- The same result as grouping all slices by name and category, but read from the stored totals.
CREATE TEMP VIEW name_totals AS
SELECT f.name, f.category, sum(t.count) AS count, sum(t.dur) AS dur, sum(t.self_dur) AS self_dur
FROM slice_totals t
CROSS JOIN stacks k ON k.id = t.stack_id
CROSS JOIN frames f ON f.id = k.frame_id
GROUP BY f.name, f.category;

-- Samples with their metric, innermost frame and stack spelled out.
CREATE TEMP VIEW stack_samples AS
SELECT s.id, s.ts, s.thread_id, m.name AS metric, m.unit, s.value, f.name, f.file, f.line,
  s.stack_id, stack_text(s.stack_id) AS stack, s.labels
FROM samples s
CROSS JOIN metrics m ON m.id = s.metric_id
LEFT JOIN stacks k ON k.id = s.stack_id
LEFT JOIN frames f ON f.id = k.frame_id;

-- Bytes by the innermost frame of the stack that allocated them. A metric that the trace does not
-- record is NULL. Totals of 0 are not stored, so `metrics` is checked to tell 0 from NULL.
CREATE TEMP VIEW line_allocations AS
WITH m AS (
  SELECT id, name IN ('live_bytes', 'inuse_space') AS is_live
  FROM metrics
  WHERE name IN ('alloc_bytes', 'live_bytes', 'alloc_space', 'inuse_space') -- the last two: pprof
)
SELECT f.name, f.file, f.line,
  sum(iif(NOT is_live, t.value, (SELECT 0 FROM m WHERE NOT is_live))) AS alloc_bytes,
  sum(iif(is_live, t.value, (SELECT 0 FROM m WHERE is_live))) AS live_bytes
FROM m
CROSS JOIN stack_totals t ON t.metric_id = m.id
LEFT JOIN stacks k ON k.id = t.stack_id
LEFT JOIN frames f ON f.id = k.frame_id
GROUP BY f.name, f.file, f.line;

-- The live bytes on each heap of each source, after every timestamp with an allocation or a free.
-- Frees of memory that was allocated before the recording began are ignored.
CREATE TEMP VIEW live_memory AS
SELECT p.source_id, a.heap, a.ts,
  sum(sum(a.bytes)) OVER (PARTITION BY p.source_id, a.heap ORDER BY a.ts) AS live_bytes
FROM allocations a
CROSS JOIN threads t ON t.id = a.thread_id
CROSS JOIN processes p ON p.id = t.process_id
WHERE (a.bytes > 0 OR a.origin_thread_id IS NOT NULL)
  AND EXISTS (SELECT 1 FROM metrics WHERE name = 'live_bytes')
GROUP BY p.source_id, a.heap, a.ts;

-- The modules that have frames without a symbol, the costliest first.
CREATE TEMP VIEW missing_symbols AS SELECT * FROM _missing_symbols;
