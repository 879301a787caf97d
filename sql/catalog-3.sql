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

-- Runs; see src/store/catalog/runs.h.
ALTER TABLE traces ADD COLUMN needs_grouping INTEGER NOT NULL DEFAULT 0; -- set by --watch
ALTER TABLE traces ADD COLUMN run_id TEXT; -- of a file that is in a run
ALTER TABLE traces ADD COLUMN rank_count INTEGER; -- of a run
ALTER TABLE traces ADD COLUMN run_version INTEGER NOT NULL DEFAULT 0; -- rises as its files change
-- See src/store/catalog/rank_info.h. A run has only the world size and the steps.
ALTER TABLE traces ADD COLUMN rank INTEGER;
ALTER TABLE traces ADD COLUMN world_size INTEGER;
ALTER TABLE traces ADD COLUMN first_step INTEGER;
ALTER TABLE traces ADD COLUMN last_step INTEGER;
ALTER TABLE traces ADD COLUMN start_ns INTEGER;
ALTER TABLE traces ADD COLUMN duration_ns INTEGER;
ALTER TABLE traces ADD COLUMN directory_key INTEGER;
ALTER TABLE traces ADD COLUMN pattern_key INTEGER;
ALTER TABLE traces ADD COLUMN prefix_key INTEGER;
ALTER TABLE traces ADD COLUMN path_key INTEGER;
UPDATE traces SET needs_grouping = 1 WHERE listed AND path IN (SELECT path FROM watched);

CREATE INDEX traces_to_group ON traces (serial) WHERE needs_grouping AND state = 'ready';
CREATE INDEX traces_by_run ON traces (run_id, rank) WHERE run_id NOT NULL;
CREATE INDEX traces_outside_runs ON traces (serial) WHERE run_id IS NULL;
CREATE INDEX traces_by_directory ON traces (directory_key, start_ns) WHERE directory_key NOT NULL;
CREATE INDEX traces_by_pattern ON traces (pattern_key, start_ns) WHERE pattern_key NOT NULL;
-- Every import looks through the cache entries, and every command through the unfinished ones.
CREATE INDEX traces_unfinished ON traces (serial) WHERE state <> 'ready';
CREATE INDEX traces_by_importer ON traces (importer) WHERE importer NOT NULL;
CREATE INDEX traces_in_cache ON traces (serial) WHERE NOT listed;

PRAGMA user_version = 3;
