-- Views for traces of PyTorch's profiler, and for merges of them. docs/sql.md explains them.
-- Views whose names start with _ are only parts of the others.

-- The categories that Kineto writes. Those with a capital are from its early versions.
CREATE TEMP VIEW _torch_operator_categories AS
VALUES ('cpu_op'), ('Operator');

CREATE TEMP VIEW _torch_launch_categories AS
VALUES ('cuda_runtime'), ('cuda_driver'), ('Runtime'), ('mtia_runtime'), ('xpu_runtime'),
  ('xpu_driver'), ('privateuse1_runtime'), ('privateuse1_driver');

CREATE TEMP VIEW _torch_work_categories AS
VALUES ('kernel'), ('gpu_memcpy'), ('gpu_memset'), ('Kernel'), ('Memcpy'), ('Memset'),
  ('mtia_ccp_events');

-- `rank` is a source's label, such as "rank 3", or else its name. A label that several sources
-- share is followed by the name, so that grouping by `rank` keeps runs apart.
CREATE TEMP VIEW _torch_sources AS
SELECT id, clock_shift,
  iif(label IN (SELECT label FROM sources GROUP BY label HAVING count(*) > 1),
    label || ' (' || name || ')', coalesce(label, name)) AS rank
FROM sources;

-- Operators by input shape. The shapes are NULL without record_shapes=True. Early versions record
-- a step as an operator. For speed, the categories are spelled out, and min() keeps SQLite from
-- testing the name of each slice.
CREATE TEMP VIEW torch_operators AS
SELECT name,
  coalesce(iif(category = 'Operator', json_extract(args, '$."Input dims"'), NULL),
    json_extract(args, '$."Input Dims"')) AS input_shapes,
  count(*) AS count, sum(self_dur) AS self_dur, sum(dur) AS dur
FROM slices
WHERE category = 'cpu_op' OR category = 'Operator'
GROUP BY name, input_shapes
HAVING (min(name) GLOB 'ProfilerStep#[0-9]*') IS NOT TRUE;

-- The slices that may concern a GPU. Most are dropped by two comparisons, which cost less than the
-- search of a set. `is_work` marks kernels, copies and fills, which keep a GPU busy. It leaves out
-- annotations and waits, which only span that work, and the empty kernel at time 0 that stands for
-- one whose times were lost.
CREATE TEMP VIEW _torch_gpu_slices AS
SELECT s.*, o.rank,
  s.category IN _torch_work_categories
    AND (s.category <> 'mtia_ccp_events' OR s.name NOT IN ('event_wait', 'event_record'))
    AND (s.dur > 0 OR s.ts <> o.clock_shift) AS is_work
FROM thread_slices s
CROSS JOIN _torch_sources o ON o.id = s.source_id
WHERE s.category NOT IN ('cpu_op', 'python_function');

CREATE TEMP VIEW torch_gpu_work AS
SELECT id, ts, dur, name, category, source_id, rank, pid AS device, tid AS stream, args
FROM _torch_gpu_slices
WHERE is_work;

-- The call that launched each piece of GPU work: the call in the same source with the same
-- correlation id. Flows are not used, since not every trace has them. A window function pairs the
-- rows by sorting, because a join might take quadratic time.
CREATE TEMP VIEW torch_gpu_launches AS
SELECT id, ts, dur, name, source_id, launch_id
FROM (
  SELECT *, min(iif(is_launch AND correlation IS NOT NULL, id, NULL))
    OVER (PARTITION BY source_id, correlation) AS launch_id
  FROM (
    SELECT id, ts, dur, name, source_id, category IN _torch_launch_categories AS is_launch,
      json_extract(args, '$.correlation') AS correlation
    FROM _torch_gpu_slices
    WHERE is_launch OR is_work
  )
)
WHERE NOT is_launch;

-- GPU time by the innermost operator and the Python calls around its launch. Launches with the same
-- stack have ancestors of the same names, so only one launch of each stack is looked up.
CREATE TEMP VIEW torch_gpu_by_stack AS
SELECT
  (SELECT name FROM ancestor_slice(launch_id)
    WHERE category IN _torch_operator_categories AND (name GLOB 'ProfilerStep#[0-9]*') IS NOT TRUE
    ORDER BY depth DESC LIMIT 1) AS operator,
  (SELECT group_concat(name, ';') FROM ancestor_slice(launch_id) WHERE category = 'python_function')
    AS python_stack,
  sum(count) AS count, sum(dur) AS dur
FROM (
  SELECT min(w.launch_id) AS launch_id, count(*) AS count, sum(w.dur) AS dur
  FROM torch_gpu_launches w
  LEFT JOIN slices launch ON launch.id = w.launch_id
  GROUP BY launch.stack_id
)
GROUP BY operator, python_stack;

CREATE TEMP VIEW torch_gpu_by_operator AS
SELECT operator, sum(count) AS count, sum(dur) AS dur
FROM torch_gpu_by_stack
GROUP BY operator;

-- Each interval between a device's first and last work in which all of its streams are idle.
CREATE TEMP VIEW torch_gpu_gaps AS
SELECT source_id, rank, device, busy_until AS ts, ts - busy_until AS dur, id AS next_id
FROM (
  SELECT id, ts, source_id, rank, device, max(ts + dur) OVER (
    PARTITION BY source_id, device ORDER BY ts, id
    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
  ) AS busy_until
  FROM torch_gpu_work
) AS work
WHERE work.ts > busy_until;

-- Busy and idle time, added up for each device.
CREATE TEMP VIEW torch_gpu_idle AS
SELECT source_id, rank, device, sum(span) AS span, sum(span) - sum(idle) AS busy, sum(idle) AS idle
FROM (
  SELECT source_id, rank, device, max(ts + dur) - min(ts) AS span, 0 AS idle
  FROM torch_gpu_work
  GROUP BY source_id, device
  UNION ALL
  SELECT source_id, rank, device, 0, dur FROM torch_gpu_gaps
)
GROUP BY source_id, device;

-- The steps that profiler.step() records on the host. Their copies on the GPU have another
-- category. The range is GLOB 'ProfilerStep#[0-9]*', without a function call for each slice.
CREATE TEMP VIEW torch_steps AS
SELECT s.id, ts, dur, source_id, rank,
  CAST(substr(name, length('ProfilerStep#') + 1) AS INTEGER) AS step
FROM thread_slices s
CROSS JOIN _torch_sources o ON o.id = source_id
WHERE name < 'ProfilerStep#:' AND name >= 'ProfilerStep#0'
  AND (category = 'user_annotation' OR category IN _torch_operator_categories);

-- A row for each source. `rank` alone would not do: older merges may repeat a source's name.
CREATE TEMP VIEW torch_step_times AS
SELECT rank, count(*) AS steps, min(dur) AS min_dur, median(dur) AS median_dur,
  avg(dur) AS mean_dur, max(dur) AS max_dur
FROM torch_steps
GROUP BY rank, source_id;
