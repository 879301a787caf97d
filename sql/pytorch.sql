-- Views for traces of PyTorch's profiler, and for merges of them. docs/training.md explains them.
-- Names that start with _ are only parts of the others. src/sql/torch computes the tables among
-- them anew for each scan. So a view that passes on their rows ends in LIMIT -1, which makes a join
-- copy and index those rows once.

CREATE TEMP VIEW _torch_operator_categories AS
SELECT category FROM _torch_categories WHERE is_operator;

CREATE TEMP VIEW _torch_work_categories AS
SELECT category FROM _torch_categories WHERE is_work;

-- `rank` is a source's label, such as "rank 3", or else its name. A label that several sources
-- share is followed by the name, so that grouping by `rank` keeps runs apart. The
-- collation makes `ORDER BY rank` sort by number.
CREATE TEMP VIEW _torch_sources AS
SELECT id, clock_shift,
  iif(label IN (SELECT label FROM sources GROUP BY label HAVING count(*) > 1),
    label || ' (' || name || ')', coalesce(label, name)) COLLATE natural_order AS rank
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
SELECT id, ts, dur, name, source_id, launch_id, delay
FROM _torch_launches
LIMIT -1;

-- GPU work by name. `longest_id` is not an aggregate, so that it keeps its origin, by which the
-- page links it to the timeline.
CREATE TEMP VIEW torch_gpu_kernels AS
SELECT name, kind, count, dur, min_dur, max_dur, longest_id
FROM (
  SELECT name, kind, sum(count) OVER w AS count, sum(dur) OVER w AS dur,
    min(min_dur) OVER w AS min_dur, max_dur, longest_id, row_number() OVER w AS position
  FROM _torch_kernel_sums
  WINDOW w AS (PARTITION BY name, kind ORDER BY max_dur DESC, longest_id
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
)
WHERE position = 1;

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

-- Each device's longest gaps, and why the work after them did not start sooner.
CREATE TEMP VIEW torch_gpu_gap_causes AS
SELECT source_id, rank, pid AS device, ts, dur, next_id, launch_id, cause, host_id, host_name
FROM _torch_gap_causes
CROSS JOIN processes p ON p.id = process_id
CROSS JOIN _torch_sources o ON o.id = source_id
LIMIT -1;

-- How each device spends the time from its first work to its last.
CREATE TEMP VIEW torch_gpu_breakdown AS
SELECT source_id, rank, pid AS device, start_ts AS ts, end_ts - start_ts AS span, compute,
  communication, compute - kernels + communication AS overlap, memory,
  end_ts - start_ts - busy AS idle
FROM _torch_devices
CROSS JOIN processes p ON p.id = process_id
CROSS JOIN _torch_sources o ON o.id = source_id
LIMIT -1;

-- Busy and idle time, added up for each device.
CREATE TEMP VIEW torch_gpu_idle AS
SELECT source_id, rank, device, span, span - idle AS busy, idle
FROM torch_gpu_breakdown
LIMIT -1;

-- Each collective on each rank. src/sql/torch/collective_order.h explains the matching.
CREATE TEMP VIEW torch_collectives AS
SELECT c.id, ts, dur, source_id, rank, process_group, sequence, collective, bytes, waited, caused,
  unmatched, step, compared, group_size
FROM _torch_collectives c
CROSS JOIN _torch_sources o ON o.id = source_id
LIMIT -1;

-- A rank that waits in one group arrives late in the next, and so passes on another's delay.
-- `own_delay` leaves that out. Beside max(), SQLite takes `id` from the row with the maximum.
-- Unlike iif(), a subquery keeps the origin of `id`.
CREATE TEMP VIEW torch_stragglers AS
SELECT source_id, rank, waited, caused, matched, unmatched, arrived_last,
  (SELECT id WHERE most_caused > 0) AS worst_id, own_delay
FROM (
  SELECT source_id, rank, sum(waited) AS waited, sum(caused) AS caused, count(waited) AS matched,
    count(unmatched) AS unmatched, count(nullif(caused, 0)) AS arrived_last,
    max(caused) AS most_caused, id,
    max(sum(caused / (compared - 1)) - sum(waited), 0) AS own_delay
  FROM torch_collectives
  GROUP BY source_id
);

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
