-- Takes a catalog from version 2 to 3.

-- How often a process died while it was importing this entry: by a fault of its own, or killed
-- without notice. See src/import/resume.c.
ALTER TABLE traces ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE traces ADD COLUMN kills INTEGER NOT NULL DEFAULT 0;

-- When the trace was recorded. Unless a user gave that time, the import replaces it with the one
-- that the file states.
ALTER TABLE traces ADD COLUMN recorded_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE traces ADD COLUMN recorded_is_given INTEGER NOT NULL DEFAULT 0;
UPDATE traces SET recorded_ms = created_ms;

CREATE INDEX traces_by_recorded ON traces (recorded_ms);

PRAGMA user_version = 3;
