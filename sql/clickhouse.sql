-- The tables that `traced publish` makes in ClickHouse, from version 18.16 on. docs/fleet.md
-- describes them. {db} is the database. On a cluster {local} is "_local", and each name also gets
-- a Distributed table without that ending. Its first column is then the sharding key.
--
-- Rows are inserted by position, so src/fleet has the same columns in the same order.
--
-- Each attempt to publish a trace draws a new number, its `upload`, and all its rows have that. The
-- row of stored_traces that names the upload is written last. Only uploads that such a row names
-- are read, so an attempt that is cut short or repeated adds nothing.

-- A row for each id that a trace has on some server. See src/fleet/record.h.
CREATE TABLE IF NOT EXISTS {db}.stored_traces{local} (
  trace_key UInt64,
  id String,
  origin UInt64,
  version UInt64,
  is_deleted UInt8,
  upload UInt64,
  name String,
  tags Array(String),
  recorded_ms Int64,
  created_ms Int64,
  serial Int64,
  run_id String,
  rank_count Int64,
  content String,
  has_events UInt8,
  format String,
  default_metric String,
  metrics Array(String),
  units Array(String),
  total_rows Array(UInt64),
  ranks Array(Int64),
  tree_rows UInt64,
  copied_rows Array(UInt64),
  peak_rows UInt64,
  peak_ts Int64,
  step_count Int64,
  median_step Float64,
  summary String
) ENGINE = ReplacingMergeTree(version) ORDER BY (trace_key, id);

-- Frames, functions and stacks are keyed by hashes of their contents, and all traces share them.
-- The sorting keys keep two rows whose hashes collide, so that a reader notices.
CREATE TABLE IF NOT EXISTS {db}.frames{local} (
  frame UInt64,
  checksum UInt64,
  function UInt64,
  name Nullable(String),
  file Nullable(String),
  module Nullable(String),
  category Nullable(String),
  line_file Nullable(String),
  line Int64,
  start_line Int64,
  start_column Int64
) ENGINE = ReplacingMergeTree ORDER BY (frame, checksum);

CREATE TABLE IF NOT EXISTS {db}.stacks{local} (
  stack UInt64,
  parent UInt64, -- 0 for a root
  frame UInt64,
  depth Int64,
  name String
) ENGINE = ReplacingMergeTree ORDER BY (stack, parent, frame);

-- The keys of a trace's frames and stacks, in its own order, which decides ties between rows.
CREATE TABLE IF NOT EXISTS {db}.stored_trees{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  is_stack UInt8,
  id UInt32,
  key UInt64
) ENGINE = MergeTree ORDER BY upload;

-- The self value of a stack on one thread or track is mantissa * 2 ^ exponent. Mantissas of one
-- exponent add up exactly and in any order, which floating-point numbers do not.
CREATE TABLE IF NOT EXISTS {db}.stored_totals{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  metric String,
  kind Enum8('samples' = 0, 'slices' = 1, 'overflow' = 2, 'peak' = 3),
  owner_id UInt32,
  stack UInt64, -- 0 for none
  count Int64,
  mantissa Int64,
  exponent Int16
) ENGINE = MergeTree ORDER BY (metric, upload);

-- The tables of src/fleet/copied_tables.c.
CREATE TABLE IF NOT EXISTS {db}.stored_sources{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  name Nullable(String),
  format Nullable(String),
  clock_shift Nullable(Int64),
  has_stacks Nullable(Int64),
  label Nullable(String),
  clock_base Nullable(Int64)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_processes{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  pid Nullable(String),
  name Nullable(String),
  source_id Nullable(Int64),
  labels Nullable(String),
  sort_index Nullable(Int64)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_threads{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  tid Nullable(String),
  name Nullable(String),
  process_id Nullable(Int64),
  sort_index Nullable(Int64)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_tracks{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  kind Nullable(String),
  name Nullable(String),
  thread_id Nullable(Int64),
  process_id Nullable(Int64),
  overflow_of Nullable(Int64),
  event_count Nullable(Int64),
  max_depth Nullable(Int64),
  source_id Nullable(Int64)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_warnings{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  kind Nullable(String),
  count Nullable(Int64),
  first_offset Nullable(Int64),
  message Nullable(String),
  source_id Nullable(Int64)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_function_totals{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  source_id Nullable(Int64),
  function UInt64,
  metric String,
  self Float64, self_integer Nullable(Int64),
  total Float64, total_integer Nullable(Int64)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_call_edges{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  source_id Nullable(Int64),
  caller UInt64,
  callee UInt64,
  metric String,
  value Float64, value_integer Nullable(Int64)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_line_totals{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  source_id Nullable(Int64),
  frame UInt64,
  metric String,
  self Nullable(Int64),
  in_calls Nullable(Int64)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_metadata{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  source_id Nullable(Int64),
  key Nullable(String),
  value Nullable(String)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_slices{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  ts Nullable(Int64),
  dur Nullable(Int64),
  self_dur Nullable(Int64),
  name Nullable(String),
  category Nullable(String),
  track_id Nullable(Int64),
  depth Nullable(Int64),
  parent_id Nullable(Int64),
  stack UInt64,
  unfinished Nullable(Int64),
  args Nullable(String)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_counters{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  ts Nullable(Int64),
  track_id Nullable(Int64),
  value Float64, value_integer Nullable(Int64)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_flows{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  slice_out Nullable(Int64),
  slice_in Nullable(Int64)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_samples{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  ts Nullable(Int64),
  thread_id Nullable(Int64),
  stack UInt64,
  metric String,
  value Float64, value_integer Nullable(Int64),
  labels Nullable(String)
) ENGINE = MergeTree ORDER BY (upload, id);

CREATE TABLE IF NOT EXISTS {db}.stored_allocations{local} (
  trace_key UInt64, upload UInt64, trace_id String, day Date,
  id Int64,
  ts Nullable(Int64),
  thread_id Nullable(Int64),
  stack UInt64,
  bytes Nullable(Int64),
  address Nullable(Int64),
  heap Nullable(String),
  origin_stack UInt64
) ENGINE = MergeTree ORDER BY (upload, id);

-- One row for each trace. Of its ids, the one that was changed last stands for it. Else one
-- with events does, and else the first.
CREATE VIEW IF NOT EXISTS {db}.published{local} AS
SELECT * FROM {db}.stored_traces{local} FINAL
WHERE is_deleted = 0 AND (trace_key, id) IN (
  SELECT trace_key, argMax(id, (version, has_events, -created_ms, id))
  FROM {db}.stored_traces{local} FINAL
  WHERE is_deleted = 0 GROUP BY trace_key);

-- The views for users' queries. A run stands for its files, so that a sum counts them once.
CREATE VIEW IF NOT EXISTS {db}.traces{local} AS
SELECT id AS trace_id, name, tags, toDateTime(intDiv(recorded_ms, 1000), 'UTC') AS recorded,
  toDateTime(intDiv(created_ms, 1000), 'UTC') AS created, format, default_metric, metrics, units,
  rank_count, step_count, median_step, has_events, summary, upload
FROM {db}.published{local} WHERE run_id = '';

CREATE VIEW IF NOT EXISTS {db}.totals{local} AS
SELECT trace_id, metric, if(kind = 'samples', owner_id, NULL) AS thread_id,
  if(kind = 'samples', NULL, owner_id) AS track_id, stack, count,
  mantissa * pow(2, exponent) AS self, if(exponent = 0, mantissa, NULL) AS self_integer
FROM {db}.stored_totals{local}
WHERE kind != 'peak' AND upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.sources{local} AS SELECT * FROM {db}.stored_sources{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.processes{local} AS SELECT * FROM {db}.stored_processes{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.threads{local} AS SELECT * FROM {db}.stored_threads{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.tracks{local} AS SELECT * FROM {db}.stored_tracks{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.warnings{local} AS SELECT * FROM {db}.stored_warnings{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.function_totals{local} AS SELECT * FROM {db}.stored_function_totals{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.call_edges{local} AS SELECT * FROM {db}.stored_call_edges{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.line_totals{local} AS SELECT * FROM {db}.stored_line_totals{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.metadata{local} AS SELECT * FROM {db}.stored_metadata{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.slices{local} AS SELECT * FROM {db}.stored_slices{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.counters{local} AS SELECT * FROM {db}.stored_counters{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.flows{local} AS SELECT * FROM {db}.stored_flows{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.samples{local} AS SELECT * FROM {db}.stored_samples{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});

CREATE VIEW IF NOT EXISTS {db}.allocations{local} AS SELECT * FROM {db}.stored_allocations{local}
WHERE upload IN (SELECT upload FROM {db}.traces{local});
