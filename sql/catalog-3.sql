-- Takes a catalog from version 2 to 3.

-- How often a process died while it was importing this entry: by a fault of its own, or killed
-- without notice. See src/import/resume.c.
ALTER TABLE traces ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE traces ADD COLUMN kills INTEGER NOT NULL DEFAULT 0;

PRAGMA user_version = 3;
