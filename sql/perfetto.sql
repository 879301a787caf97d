-- Perfetto's names for the same data, so that plain SQL written for it runs unchanged.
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
