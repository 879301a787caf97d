-- Takes a catalog from version 1 to 2. A new catalog runs catalog.sql and then each migration.

ALTER TABLE traces ADD COLUMN tags TEXT; -- joined by commas
ALTER TABLE traces ADD COLUMN sha256 TEXT; -- of an upload
ALTER TABLE traces ADD COLUMN checksum TEXT; -- of the trace's file
ALTER TABLE traces ADD COLUMN source_name TEXT; -- see src/store/catalog/entry.h
-- Set until a daemon finishes an import that it has acknowledged and that is not an upload. It is
-- empty for the file at `path`, or else holds the ids to merge, each followed by a NUL. For a
-- trace that is to be given symbols, see src/import/resume.c.
ALTER TABLE traces ADD COLUMN recipe BLOB;

CREATE INDEX traces_by_sha256 ON traces (sha256);

-- The files that --watch has imported, so that a deleted trace does not come back.
CREATE TABLE watched (
  path TEXT PRIMARY KEY,
  version TEXT NOT NULL -- the file's size and time
) WITHOUT ROWID;

PRAGMA user_version = 2;
