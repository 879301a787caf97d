-- Views for traces of PyTorch's profiler, and for merges of them. docs/sql.md explains them.
-- Names that start with _ are only parts of the others. src/sql/torch computes the tables among
-- them anew for each scan. So a view that passes on their rows ends in LIMIT -1, which makes a join
-- copy and index those rows once.

CREATE TEMP VIEW _torch_operator_categories AS
SELECT category FROM _torch_categories WHERE is_operator;

CREATE TEMP VIEW _torch_work_categories AS
SELECT category FROM _torch_categories WHERE is_work;

-- `rank` is a source's label, such as "rank 3", or else its name. A label that several sources
-- share is followed by the name, so that grouping by `rank` keeps runs apart.
CREATE TEMP VIEW _torch_sources AS
SELECT id, clock_shift,
  iif(label IN (SELECT label FROM sources GROUP BY label HAVING count(*) > 1),
    label || ' (' || name || ')', coalesce(label, name)) AS rank
FROM sources;

-- Operators by input shape. The shapes are NULL without record_shapes=True.
CREATE TEMP VIEW torch_operators AS
SELECT name, json_extract(shapes, '$') AS input_shapes, sum(count) AS count,
  sum(self_dur) AS self_dur, sum(dur) AS dur
FROM _torch_operator_sums
GROUP BY name, input_shapes;

-- Kernels, copies and fills, without the waits that only span them and the empty kernel at time 0
-- that stands for one whose times were lost. These are the slices that torch_slices.c takes as
-- work, read from `slices` so that they can be looked up by id and time.
CREATE TEMP VIEW torch_gpu_work AS
SELECT s.id, ts, dur, name, category, source_id, rank, pid AS device, tid AS stream, args
FROM thread_slices s
CROSS JOIN _torch_sources o ON o.id = s.source_id
WHERE category IN _torch_work_categories
  AND (category <> 'mtia_ccp_events' OR name NOT IN ('event_wait', 'event_record'))
  AND (dur > 0 OR ts <> o.clock_shift);

-- The call that launched each piece of GPU work.
CREATE TEMP VIEW torch_gpu_launches AS
SELECT id, ts, dur, name, source_id, launch_id
FROM _torch_launches
LIMIT -1;

-- GPU time by the innermost operator and the Python calls around its launch.
CREATE TEMP VIEW torch_gpu_by_stack AS
SELECT operator, python_stack, sum(count) AS count, sum(dur) AS dur
FROM _torch_launch_sums
GROUP BY operator, python_stack;

CREATE TEMP VIEW torch_gpu_by_operator AS
SELECT operator, sum(count) AS count, sum(dur) AS dur
FROM torch_gpu_by_stack
GROUP BY operator;

-- Each interval between a device's first and last work in which all of its streams are idle.
CREATE TEMP VIEW torch_gpu_gaps AS
SELECT source_id, rank, pid AS device, start_ts AS ts, end_ts - start_ts AS dur, next_id
FROM _torch_gaps
CROSS JOIN processes p ON p.id = process_id
CROSS JOIN _torch_sources o ON o.id = source_id
LIMIT -1;

-- Busy and idle time, added up for each device.
CREATE TEMP VIEW torch_gpu_idle AS
SELECT source_id, rank, pid AS device, end_ts - start_ts AS span, end_ts - start_ts - idle AS busy,
  idle
FROM _torch_devices
CROSS JOIN processes p ON p.id = process_id
CROSS JOIN _torch_sources o ON o.id = source_id
LIMIT -1;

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
