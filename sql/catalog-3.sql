-- Takes a catalog from version 2 to 3.

-- How often a process died while it was importing this entry: by a fault of its own, or killed
-- without notice. See src/import/resume.c.
ALTER TABLE traces ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE traces ADD COLUMN kills INTEGER NOT NULL DEFAULT 0;

-- When the trace was recorded. Unless a user gave that time, the import replaces it with the one
-- that the file states. Older entries have 0 until src/store/recovery.c has looked into their files.
ALTER TABLE traces ADD COLUMN recorded_ms INTEGER NOT NULL DEFAULT 0;
ALTER TABLE traces ADD COLUMN recorded_is_given INTEGER NOT NULL DEFAULT 0;

CREATE INDEX traces_by_recorded ON traces (recorded_ms);

PRAGMA user_version = 3;
