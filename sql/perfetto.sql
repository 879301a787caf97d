-- Perfetto's names for the same data. docs/sql.md says how they differ from Perfetto's own.
-- Columns that no trace here can fill are NULL.

-- Not a view, because an expression in a view would hide that column's constraints from the
-- planner.
CREATE VIRTUAL TABLE temp.slice USING slice_events (
  id INTEGER,
  ts INTEGER,
  dur INTEGER FROM dur_or_minus_one,
  track_id INTEGER,
  category TEXT,
  name TEXT,
  depth INTEGER,
  parent_id INTEGER,
  arg_set_id INTEGER,
  thread_ts INTEGER,
  thread_dur INTEGER,
  thread_instruction_count INTEGER FROM absent,
  thread_instruction_delta INTEGER FROM absent,
  cat TEXT FROM category,
  slice_id INTEGER FROM id
);

-- ancestor_slice and descendant_slice take a slice's id: SELECT * FROM ancestor_slice(7). Their
-- last two columns are additions to Perfetto's.
CREATE VIRTUAL TABLE temp.ancestor_slice USING slice_ancestors (
  id INTEGER,
  ts INTEGER,
  dur INTEGER FROM dur_or_minus_one,
  track_id INTEGER,
  category TEXT,
  name TEXT,
  depth INTEGER,
  parent_id INTEGER,
  arg_set_id INTEGER,
  thread_ts INTEGER,
  thread_dur INTEGER,
  thread_instruction_count INTEGER FROM absent,
  thread_instruction_delta INTEGER FROM absent,
  self_dur INTEGER,
  stack_id INTEGER
);

CREATE VIRTUAL TABLE temp.descendant_slice USING slice_descendants (
  id INTEGER,
  ts INTEGER,
  dur INTEGER FROM dur_or_minus_one,
  track_id INTEGER,
  category TEXT,
  name TEXT,
  depth INTEGER,
  parent_id INTEGER,
  arg_set_id INTEGER,
  thread_ts INTEGER,
  thread_dur INTEGER,
  thread_instruction_count INTEGER FROM absent,
  thread_instruction_delta INTEGER FROM absent,
  self_dur INTEGER,
  stack_id INTEGER
);

CREATE VIRTUAL TABLE temp.args USING slice_args;

CREATE TEMP VIEW counter AS
SELECT id, ts, track_id, CAST(value AS REAL) AS value, NULL AS arg_set_id
FROM counters;

CREATE TEMP VIEW flow AS
SELECT id, slice_out, slice_in, NULL AS trace_id, NULL AS arg_set_id
FROM flows;

CREATE TEMP VIEW process AS
SELECT id, id AS upid, pid, name, NULL AS start_ts, NULL AS end_ts, NULL AS parent_upid,
  NULL AS uid, NULL AS android_appid, NULL AS android_user_id, NULL AS cmdline,
  NULL AS arg_set_id, NULL AS machine_id
FROM processes;

CREATE TEMP VIEW thread AS
SELECT id, id AS utid, tid, name, NULL AS start_ts, NULL AS end_ts, process_id AS upid,
  tid = (SELECT pid FROM processes WHERE processes.id = process_id) AS is_main_thread,
  0 AS is_idle, NULL AS machine_id, NULL AS arg_set_id
FROM threads;

CREATE TEMP VIEW track AS
SELECT id, name, kind AS type, NULL AS dimension_arg_set_id, NULL AS parent_id,
  NULL AS source_arg_set_id, NULL AS machine_id, coalesce(overflow_of, id) AS track_group_id
FROM tracks;

-- A thread's own tracks, and those beside them, such as its markers'.
CREATE TEMP VIEW thread_track AS
SELECT id, name, kind AS type, NULL AS parent_id, NULL AS source_arg_set_id, NULL AS machine_id,
  thread_id AS utid
FROM tracks
WHERE thread_id IS NOT NULL AND kind <> 'counter';

CREATE TEMP VIEW process_track AS
SELECT id, name, kind AS type, NULL AS parent_id, NULL AS source_arg_set_id, NULL AS machine_id,
  process_id AS upid
FROM tracks
WHERE kind IN ('async', 'process') AND thread_id IS NULL;

CREATE TEMP VIEW counter_track AS
SELECT id, name, NULL AS parent_id, kind AS type, NULL AS dimension_arg_set_id,
  NULL AS source_arg_set_id, NULL AS machine_id, NULL AS unit, NULL AS description
FROM tracks
WHERE kind = 'counter';

CREATE TEMP VIEW process_counter_track AS
SELECT counter_track.*, process_id AS upid
FROM counter_track JOIN tracks USING (id)
WHERE process_id IS NOT NULL AND thread_id IS NULL;

CREATE TEMP VIEW thread_counter_track AS
SELECT counter_track.*, thread_id AS utid
FROM counter_track JOIN tracks USING (id)
WHERE thread_id IS NOT NULL;

-- The module slices.with_context.

CREATE TEMP VIEW thread_slice AS
SELECT s.id, s.ts, s.dur, s.category, s.name, s.track_id, k.name AS track_name,
  t.name AS thread_name, t.id AS utid, t.tid, t.tid = p.pid AS is_main_thread,
  p.name AS process_name, p.id AS upid, p.pid, s.depth, s.parent_id, s.arg_set_id, s.thread_ts,
  s.thread_dur
FROM thread_track k
JOIN threads t ON t.id = k.utid
JOIN processes p ON p.id = t.process_id
JOIN slice s ON s.track_id = k.id;

CREATE TEMP VIEW process_slice AS
SELECT s.id, s.ts, s.dur, s.category, s.name, s.track_id, k.name AS track_name,
  p.name AS process_name, p.id AS upid, p.pid, s.depth, s.parent_id, s.arg_set_id, s.thread_ts,
  s.thread_dur
FROM process_track k
JOIN processes p ON p.id = k.upid
JOIN slice s ON s.track_id = k.id;

CREATE TEMP VIEW thread_or_process_slice AS
SELECT s.id, s.ts, s.dur, s.category, s.name, s.track_id, k.name AS track_name,
  t.name AS thread_name, t.id AS utid, t.tid, p.name AS process_name, p.id AS upid, p.pid, s.depth,
  s.parent_id, s.arg_set_id
FROM tracks k
LEFT JOIN threads t ON t.id = k.thread_id
JOIN processes p ON p.id = coalesce(t.process_id, k.process_id)
JOIN slice s ON s.track_id = k.id
WHERE k.kind <> 'global';

-- Samples and their stacks.

-- `samples` has a row for each metric of a sample. Those of these metrics count it.
CREATE TEMP VIEW perf_sample AS
SELECT s.id, s.ts, s.thread_id AS utid, json_extract(s.labels, '$.cpu') AS cpu,
  'unknown' AS cpu_mode, s.stack_id AS callsite_id, NULL AS unwind_error, NULL AS perf_session_id,
  s.value AS weight
FROM samples s
WHERE s.metric_id IN (SELECT id FROM metrics WHERE name = 'samples' OR name GLOB '*_samples');

CREATE TEMP VIEW cpu_profile_stack_sample AS
SELECT id, ts, callsite_id, utid, 0 AS process_priority, weight
FROM perf_sample;

CREATE TEMP VIEW stack_profile_callsite AS
SELECT id, depth, parent_id, frame_id
FROM stacks;

-- Every frame has a mapping in Perfetto, and scripts join on it. So 0 stands for none.
CREATE TEMP VIEW stack_profile_frame AS
SELECT id, name, coalesce(mapping_id, 0) AS mapping, address AS rel_pc,
  iif(file IS NULL, NULL, id) AS symbol_set_id, NULL AS deobfuscated_name, NULL AS type
FROM frames;

CREATE TEMP VIEW stack_profile_mapping AS
SELECT id, build_id, NULL AS exact_offset, NULL AS start_offset, NULL AS start, NULL AS "end",
  NULL AS load_bias, coalesce(file, '') AS name
FROM (SELECT DISTINCT mapping AS id FROM stack_profile_frame)
LEFT JOIN mappings USING (id);

CREATE TEMP VIEW stack_profile_symbol AS
SELECT id, id AS symbol_set_id, name, file AS source_file, line AS line_number,
  category IS 'inline' AS inlined
FROM frames
WHERE file IS NOT NULL;
