-- Views for traces of PyTorch's profiler, and for merges of them. docs/sql.md explains them.
-- `rank` is a source's label, such as "rank 3", or else its name.

-- Operators by input shape. The shapes are NULL without record_shapes=True.
CREATE TEMP VIEW torch_operators AS
SELECT name, json_extract(args, '$."Input Dims"') AS input_shapes, count(*) AS count,
  sum(self_dur) AS self_dur, sum(dur) AS dur
FROM slices
WHERE category = 'cpu_op'
GROUP BY name, input_shapes;

-- Kernels, copies and fills: the work that keeps a GPU busy. Annotations and waits are left out,
-- since they only span that work.
CREATE TEMP VIEW torch_gpu_work AS
SELECT s.id, s.ts, s.dur, s.name, s.category, s.source_id, coalesce(o.label, o.name) AS rank,
  s.pid AS device, s.tid AS stream, s.args
FROM thread_slices s
CROSS JOIN sources o ON o.id = s.source_id
WHERE s.category IN ('kernel', 'gpu_memcpy', 'gpu_memset');

-- The call that launched each piece of GPU work: the call in the same source with the same
-- correlation id. Flows are not used, since not every trace has them. A window function pairs the
-- rows by sorting, because a join might take quadratic time.
CREATE TEMP VIEW torch_gpu_launches AS
SELECT id, ts, dur, name, source_id, launch_id
FROM (
  SELECT *, min(iif(is_launch AND correlation IS NOT NULL, id, NULL))
    OVER (PARTITION BY source_id, correlation) AS launch_id
  FROM (
    SELECT id, ts, dur, name, source_id, category IN ('cuda_runtime', 'cuda_driver') AS is_launch,
      json_extract(args, '$.correlation') AS correlation
    FROM thread_slices
    WHERE category IN ('cuda_runtime', 'cuda_driver', 'kernel', 'gpu_memcpy', 'gpu_memset')
  )
)
WHERE NOT is_launch;

-- GPU time by the innermost operator and the Python calls around its launch. Launches with the same
-- stack have ancestors of the same names, so only one launch of each stack is looked up.
CREATE TEMP VIEW torch_gpu_by_stack AS
SELECT
  (SELECT name FROM ancestor_slice(launch_id) WHERE category = 'cpu_op' ORDER BY depth DESC LIMIT 1)
    AS operator,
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
-- category.
CREATE TEMP VIEW torch_steps AS
SELECT s.id, s.ts, s.dur, s.source_id, coalesce(o.label, o.name) AS rank,
  CAST(substr(s.name, length('ProfilerStep#') + 1) AS INTEGER) AS step
FROM thread_slices s
CROSS JOIN sources o ON o.id = s.source_id
WHERE s.category = 'user_annotation' AND s.name GLOB 'ProfilerStep#[0-9]*';

-- Several recordings of one rank count together.
CREATE TEMP VIEW torch_step_times AS
SELECT rank, count(*) AS steps, min(dur) AS min_dur, median(dur) AS median_dur,
  avg(dur) AS mean_dur, max(dur) AS max_dur
FROM torch_steps
GROUP BY rank;
