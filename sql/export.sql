-- The tables of events that `export --format sqlite` fills with the selection. Its other tables are
-- those of src/store/tracefile/schema.h. docs/sql.md explains the columns.

CREATE TABLE slices (
  id INTEGER PRIMARY KEY,
  ts INTEGER,
  dur INTEGER,
  self_dur INTEGER,
  name TEXT,
  category TEXT,
  track_id INTEGER,
  depth INTEGER,
  parent_id INTEGER,
  stack_id INTEGER,
  unfinished INTEGER,
  args TEXT
);

CREATE TABLE counters (id INTEGER PRIMARY KEY, ts INTEGER, track_id INTEGER, value NUMERIC);

CREATE TABLE flows (id INTEGER PRIMARY KEY, slice_out INTEGER, slice_in INTEGER);

CREATE TABLE samples (
  id INTEGER PRIMARY KEY,
  ts INTEGER,
  thread_id INTEGER,
  stack_id INTEGER,
  metric_id INTEGER,
  value NUMERIC,
  labels TEXT
);

CREATE TABLE allocations (
  id INTEGER PRIMARY KEY,
  ts INTEGER,
  thread_id INTEGER,
  stack_id INTEGER,
  bytes INTEGER,
  address INTEGER,
  heap TEXT,
  origin_stack_id INTEGER
);

-- A free whose allocation was recorded has an origin_stack_id, or else a row here.
CREATE TABLE _frees_without_origin_stack (id INTEGER PRIMARY KEY);

-- In a merge, only some sources may record frees. Each of those has at least one thread here.
CREATE TABLE _threads_with_live_bytes (id INTEGER);
