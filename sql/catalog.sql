-- The catalog of a store, at version 1. Everything that must last is also in the trace files and
-- their sidecars, from which a missing catalog is rebuilt.

CREATE TABLE traces (
  serial INTEGER PRIMARY KEY, -- the order of submission
  id TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  created_ms INTEGER NOT NULL,
  listed INTEGER NOT NULL, -- 0 for a cache entry, which a command imported for its own use
  path TEXT, -- of a file imported by path
  fingerprint TEXT, -- of that file: device, inode, size, times and the readers' version
  state TEXT NOT NULL DEFAULT 'queued',
  progress REAL NOT NULL DEFAULT 0,
  importer TEXT, -- the work directory of the process that imports it
  error_code TEXT,
  error_message TEXT,
  summary TEXT -- JSON: format, time range, counts, metrics and warnings
);

CREATE INDEX traces_by_path ON traces (path);

PRAGMA user_version = 1;
