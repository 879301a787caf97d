-- The views of `export --format sqlite` that stand for tables, functions and collations which only
-- traced has. The export also gets each view of the other files that then runs in plain SQLite.

CREATE VIEW slice_totals AS
SELECT track_id, stack_id, count(*) AS count, sum(dur) AS dur, sum(self_dur) AS self_dur
FROM slices
GROUP BY track_id, stack_id;

CREATE VIEW _recorded_allocations AS
SELECT * FROM allocations
WHERE bytes > 0 OR origin_stack_id IS NOT NULL OR id IN _frees_without_origin_stack;

CREATE VIEW line_allocations AS
WITH m AS (
  SELECT id, name, name IN ('live_bytes', 'inuse_space') AS is_live
  FROM metrics
  WHERE name IN ('alloc_bytes', 'live_bytes', 'alloc_space', 'inuse_space')
), source_threads AS (
  SELECT t.id, p.source_id FROM threads t JOIN processes p ON p.id = t.process_id
), t AS (
  SELECT stack_id, is_live, value FROM samples s JOIN m ON m.id = s.metric_id
  UNION ALL
  SELECT iif(bytes > 0, stack_id, origin_stack_id), is_live, bytes
  FROM _recorded_allocations
  JOIN m ON (m.name = 'alloc_bytes' AND bytes > 0)
    OR (m.name = 'live_bytes' AND thread_id IN (
      SELECT id FROM source_threads WHERE source_id IN (
        SELECT source_id FROM source_threads WHERE id IN _threads_with_live_bytes)))
)
SELECT f.name, f.file, f.line,
  sum(iif(NOT is_live, t.value, (SELECT 0 FROM m WHERE NOT is_live))) AS alloc_bytes,
  sum(iif(is_live, t.value, (SELECT 0 FROM m WHERE is_live))) AS live_bytes
FROM t
LEFT JOIN stacks k ON k.id = t.stack_id
LEFT JOIN frames f ON f.id = k.frame_id
WHERE t.value <> 0
GROUP BY f.name, f.file, f.line;

CREATE VIEW live_memory AS
SELECT p.source_id, a.heap, a.ts,
  sum(sum(a.bytes)) OVER (PARTITION BY p.source_id, a.heap ORDER BY a.ts) AS live_bytes
FROM _recorded_allocations a
CROSS JOIN threads t ON t.id = a.thread_id
CROSS JOIN processes p ON p.id = t.process_id
WHERE EXISTS (SELECT 1 FROM metrics WHERE name = 'live_bytes')
GROUP BY p.source_id, a.heap, a.ts;

CREATE VIEW stack_samples AS
SELECT s.id, s.ts, s.thread_id, m.name AS metric, m.unit, s.value, f.name, f.file, f.line,
  s.stack_id,
  (
    WITH RECURSIVE up (id, text) AS (
      SELECT k.parent_id, coalesce(f.name, '') WHERE k.id IS NOT NULL
      UNION ALL
      SELECT stacks.parent_id, coalesce(frames.name, '') || ';' || text
      FROM up JOIN stacks USING (id) JOIN frames ON frames.id = stacks.frame_id
    )
    SELECT text FROM up WHERE id IS NULL
  ) AS stack,
  s.labels
FROM samples s
CROSS JOIN metrics m ON m.id = s.metric_id
LEFT JOIN stacks k ON k.id = s.stack_id
LEFT JOIN frames f ON f.id = k.frame_id;

-- The export has neither the table `args` nor thread times.
CREATE VIEW slice AS
SELECT id, ts, iif(unfinished, -1, dur) AS dur, track_id, category, name, depth, parent_id,
  iif(args <> '{}', id, NULL) AS arg_set_id, NULL AS thread_ts, NULL AS thread_dur,
  NULL AS thread_instruction_count, NULL AS thread_instruction_delta, category AS cat,
  id AS slice_id
FROM slices;

-- Without the collation natural_order.
CREATE VIEW _torch_sources AS
SELECT id, clock_shift,
  iif(label IN (SELECT label FROM sources GROUP BY label HAVING count(*) > 1),
    label || ' (' || name || ')', coalesce(label, name)) AS rank
FROM sources;

-- As in src/sql/torch/torch_slices.c.
CREATE VIEW _torch_operator_categories (category) AS
VALUES ('cpu_op'), ('Operator');

CREATE VIEW _torch_work_categories (category) AS
VALUES ('kernel'), ('gpu_memcpy'), ('gpu_memset'), ('Kernel'), ('Memcpy'), ('Memset'),
  ('mtia_ccp_events');
