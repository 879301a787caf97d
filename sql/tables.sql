-- The event tables that every query can use. Each reads the blocks of a trace file. A column is
-- "NAME TYPE", or "NAME TYPE FROM FIELD" if its field has a different name in
-- src/sql/tables/event_fields.c.

CREATE VIRTUAL TABLE temp.slices USING slice_events (
  id INTEGER,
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

CREATE VIRTUAL TABLE temp.counters USING counter_events (
  id INTEGER,
  ts INTEGER,
  track_id INTEGER,
  value NUMERIC
);

CREATE VIRTUAL TABLE temp.flows USING flow_events (
  id INTEGER,
  slice_out INTEGER,
  slice_in INTEGER
);

CREATE VIRTUAL TABLE temp.samples USING sample_events (
  id INTEGER,
  ts INTEGER,
  thread_id INTEGER,
  stack_id INTEGER,
  metric_id INTEGER,
  value NUMERIC,
  labels TEXT
);

CREATE VIRTUAL TABLE temp.allocations USING allocation_events (
  id INTEGER,
  ts INTEGER,
  thread_id INTEGER,
  stack_id INTEGER,
  bytes INTEGER,
  address INTEGER,
  heap TEXT,
  origin_stack_id INTEGER,
  origin_thread_id INTEGER HIDDEN
);
