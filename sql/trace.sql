-- The file of one trace, format version 1. It is written once and never changed.
-- It holds data alone: the tables and views of tables.sql and perfetto.sql come from the program.
-- Ids count from 1. Times are nanoseconds. docs/store.md explains the blobs.

PRAGMA application_id = 0x54524344; -- "TRCD"
PRAGMA user_version = 1;

-- Small tables, which queries read as they are.

-- Both NULL if nothing has a time.
CREATE TABLE trace_bounds (start_ts INTEGER, end_ts INTEGER);

CREATE TABLE sources (
  id INTEGER PRIMARY KEY,
  name TEXT,
  format TEXT,
  clock_shift INTEGER,
  has_stacks INTEGER,
  label TEXT, -- such as "rank 3"
  clock_base INTEGER -- the time since 1970 at which the file's own times are 0, if it says
);

CREATE TABLE metadata (source_id INTEGER, key TEXT, value);

CREATE TABLE warnings (
  kind TEXT,
  count INTEGER,
  first_offset INTEGER,
  message TEXT,
  source_id INTEGER
);

-- A pid or tid is an integer, or text if the file has text.
CREATE TABLE processes (
  id INTEGER PRIMARY KEY,
  pid,
  name TEXT,
  source_id INTEGER,
  labels TEXT,
  sort_index INTEGER
);

CREATE TABLE threads (
  id INTEGER PRIMARY KEY,
  tid,
  name TEXT,
  process_id INTEGER,
  sort_index INTEGER
);

CREATE TABLE tracks (
  id INTEGER PRIMARY KEY,
  kind TEXT,
  name TEXT,
  thread_id INTEGER,
  process_id INTEGER,
  overflow_of INTEGER,
  event_count INTEGER,
  max_depth INTEGER,
  source_id INTEGER
);

CREATE TABLE functions (
  id INTEGER PRIMARY KEY,
  name TEXT,
  file TEXT,
  module TEXT,
  start_line INTEGER,
  start_column INTEGER
);

CREATE TABLE frames (
  id INTEGER PRIMARY KEY,
  function_id INTEGER,
  name TEXT,
  file TEXT,
  line INTEGER,
  module TEXT,
  category TEXT
);

-- A parent's id is below its children's.
CREATE TABLE stacks (id INTEGER PRIMARY KEY, parent_id INTEGER, frame_id INTEGER, depth INTEGER);

CREATE TABLE metrics (id INTEGER PRIMARY KEY, name TEXT, unit TEXT, is_default INTEGER);

CREATE TABLE heaps (id INTEGER PRIMARY KEY, name TEXT);

-- Totals, so that a view of the whole trace need not read its events.

CREATE TABLE slice_totals (
  track_id INTEGER,
  stack_id INTEGER,
  count INTEGER,
  dur INTEGER,
  self_dur INTEGER
);

-- Of samples and allocations: what each stack itself is charged.
CREATE TABLE stack_totals (
  thread_id INTEGER,
  stack_id INTEGER, -- 0 for what has no stack
  metric_id INTEGER,
  value,
  PRIMARY KEY (metric_id, thread_id, stack_id)
) WITHOUT ROWID;

-- For sources that record a call graph and no stacks.
CREATE TABLE function_totals (
  source_id INTEGER,
  function_id INTEGER,
  metric_id INTEGER,
  self,
  total
);

CREATE TABLE call_edges (
  source_id INTEGER,
  caller_id INTEGER,
  callee_id INTEGER,
  metric_id INTEGER,
  value
);

-- Events, in blocks.

-- Rows first_id to first_id + count - 1 of one kind of event, all of one owner, ascending by key.
CREATE TABLE _blocks (
  id INTEGER PRIMARY KEY,
  kind INTEGER,
  owner_id INTEGER, -- a track; a thread for samples and allocations; 0 for flows
  first_id INTEGER,
  count INTEGER,
  first_key INTEGER, -- the key is the time; for flows it is a slice's id
  last_key INTEGER,
  latest_end INTEGER,
  longest_dur INTEGER
);

-- The id is 16 times the block's, plus the column's number. A column of zeros has no row.
CREATE TABLE _columns (id INTEGER PRIMARY KEY, data BLOB);

-- How long those children of a slice last that lie in later blocks than the slice.
CREATE TABLE _late_children (slice_id INTEGER PRIMARY KEY, dur INTEGER);

-- The args and thread times of events, in file order, from record first_id on.
CREATE TABLE _details (first_id INTEGER PRIMARY KEY, data BLOB);
