#include "support/trace_files.h"

#include "support/support.h"

const char *change_file(const char *path, const char *sql) {
  Error error = {0};
  sqlite3 *db = db_open(path, SQLITE_OPEN_READWRITE, &error);
  if (db) db_exec(db, sql, &error);
  sqlite3_close(db);
  ASSERT_OK(&error);
  return path;
}

const char *in_format_1(Trace *trace) {
  Error error = {0};
  const char *path = new_path();
  Inserter copy = {.db = db_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &error)};
  db_exec(copy.db,
          format("PRAGMA synchronous = OFF; BEGIN; PRAGMA application_id = %d;"
                 " PRAGMA user_version = 1",
                 TRACE_APPLICATION_ID),
          &error);
  for (StoredTableId table = 0; table < STORED_TABLE_COUNT; table++) {
    if (table == TABLE__pages || table == TABLE__packed_tables) continue;
    const char *name = SCHEMA[table].name;
    schema_create_table(copy.db, table, &error);
    inserter_copy(&copy, name, trace->db, format("SELECT * FROM %s", name), &error);
  }
  db_exec(copy.db, "COMMIT", &error);
  inserter_free(&copy);
  sqlite3_close(copy.db);
  ASSERT_OK(&error);
  return path;
}
