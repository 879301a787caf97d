-- Takes a catalog from version 3 to 4. It adds indexes and running totals, so that the daemon's
-- everyday work does not grow with the store.

-- Names and tags, as 'name:X' and 'tag:X'. See src/store/catalog/selector_sql.h.
CREATE TABLE labels (
  label TEXT NOT NULL,
  label_serial INTEGER NOT NULL,
  label_recorded_ms INTEGER NOT NULL,
  PRIMARY KEY (label_serial, label)
) WITHOUT ROWID;
CREATE INDEX labels_by_serial ON labels (label, label_serial, label_recorded_ms);
CREATE INDEX labels_by_recorded ON labels (label, label_recorded_ms, label_serial);

CREATE TRIGGER label_added AFTER INSERT ON traces BEGIN
  UPDATE traces SET name = name WHERE serial = new.serial; -- fires the next trigger
END;
CREATE TRIGGER label_changed AFTER UPDATE OF serial, name, tags, recorded_ms ON traces BEGIN
  DELETE FROM labels WHERE label_serial = old.serial;
  INSERT INTO labels SELECT 'name:' || new.name, new.serial, new.recorded_ms
  UNION SELECT 'tag:' || value, new.serial, new.recorded_ms
  FROM json_each('[' || replace(json_quote(new.tags), ',', '","') || ']') WHERE value NOT NULL;
END;
CREATE TRIGGER label_removed AFTER DELETE ON traces BEGIN
  DELETE FROM labels WHERE label_serial = old.serial;
END;
UPDATE traces SET name = name;

-- A search has to look at every entry. These spare it the rows, which are long.
CREATE INDEX traces_for_listing ON traces (serial, listed, recorded_ms, id, name, tags);
DROP INDEX traces_outside_runs;
CREATE INDEX traces_outside_runs ON traces (serial, listed, recorded_ms, id, name, tags, run_id)
  WHERE run_id IS NULL;

CREATE INDEX traces_by_age ON traces (created_ms) WHERE run_id IS NULL;

-- How many listed traces, other than runs, are in each state.
CREATE TABLE state_counts (state TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO state_counts VALUES ('queued', 0), ('importing', 0), ('ready', 0), ('failed', 0);
UPDATE state_counts SET count = (
  SELECT count(*) FROM traces WHERE listed AND path IS NOT 'run' AND state = state_counts.state);

CREATE TRIGGER count_added AFTER INSERT ON traces WHEN new.listed AND new.path IS NOT 'run' BEGIN
  UPDATE state_counts SET count = count + 1 WHERE state = new.state;
END;
CREATE TRIGGER count_changed AFTER UPDATE OF state, listed ON traces
WHEN new.path IS NOT 'run' AND (new.state <> old.state OR new.listed <> old.listed) BEGIN
  UPDATE state_counts SET count = count - old.listed WHERE state = old.state;
  UPDATE state_counts SET count = count + new.listed WHERE state = new.state;
END;
CREATE TRIGGER count_removed AFTER DELETE ON traces WHEN old.listed AND old.path IS NOT 'run' BEGIN
  UPDATE state_counts SET count = count - 1 WHERE state = old.state;
END;

-- The files in traces/ and uploads/, and their total size. See src/store/usage.h.
CREATE TABLE stored_files (
  name TEXT PRIMARY KEY,
  inode INTEGER NOT NULL,
  size INTEGER NOT NULL,
  -- Set for a trace file that can be made again. It was last used at this time or later. -1 if its
  -- original was found to be gone.
  used_ns INTEGER
) WITHOUT ROWID;
CREATE INDEX stored_files_by_inode ON stored_files (inode, size);
CREATE INDEX stored_files_by_use ON stored_files (used_ns) WHERE used_ns NOT NULL;

CREATE TABLE usage (
  bytes INTEGER NOT NULL, -- hard links count once
  stamp TEXT NOT NULL, -- of the directories when they held these files
  -- Rises with every change to an entry or a file. It starts at random, since a catalog can be
  -- rebuilt.
  revision INTEGER NOT NULL
);
INSERT INTO usage VALUES (0, '', random() & 0xFFFFFFFFFFFF);

CREATE TRIGGER file_added BEFORE INSERT ON stored_files BEGIN
  UPDATE usage SET bytes = bytes + new.size
  WHERE NOT EXISTS (SELECT 1 FROM stored_files WHERE inode = new.inode AND size = new.size);
END;
CREATE TRIGGER file_removed AFTER DELETE ON stored_files BEGIN
  UPDATE usage SET bytes = bytes - old.size
  WHERE NOT EXISTS (SELECT 1 FROM stored_files WHERE inode = old.inode AND size = old.size);
END;

CREATE TRIGGER revise_added AFTER INSERT ON traces BEGIN
  UPDATE usage SET revision = revision + 1;
END;
CREATE TRIGGER revise_changed AFTER UPDATE ON traces BEGIN
  UPDATE usage SET revision = revision + 1;
END;
CREATE TRIGGER revise_removed AFTER DELETE ON traces BEGIN
  UPDATE usage SET revision = revision + 1;
END;

PRAGMA user_version = 4;
