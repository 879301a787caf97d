#include "sql/perfetto/kept_tables.h"

#include "store/db/db.h"

// Appends each row's only column as a statement.
static bool collect_statements(sqlite3 *db, const char *query, Buffer *out, Error *error) {
  sqlite3_stmt *rows = db_prepare(db, query, NO_VALUES, error);
  while (db_step(rows, error)) {
    buffer_add(out, db_column_text(rows, 0));
    buffer_add(out, TEXT("\n;"));
  }
  sqlite3_finalize(rows);
  return (buffer_pad(out) || FAIL_MEMORY(error)) && !error_occurred(error);
}

bool kept_tables_describe(const char *path, Buffer *out, Error *error) {
  // It is opened for writing, so that what a killed query has left is rolled back.
  sqlite3 *db = db_open(path, SQLITE_OPEN_READWRITE, error);
  bool ok = db && collect_statements(db, "SELECT sql FROM sqlite_schema", out, error);
  sqlite3_close(db);
  return ok;
}

bool kept_tables_attach(sqlite3 *db, const char *path, Error *error) {
  // Otherwise ALTER TABLE would check the stored views, and find their tables missing.
  sqlite3_db_config(db, SQLITE_DBCONFIG_LEGACY_ALTER_TABLE, 1, NULL);
  int limit = sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 1);
  bool ok = db_run(db, "ATTACH ? AS " KEPT_SCHEMA, VALUES(string_value(path)), error) &&
            db_exec(db, "PRAGMA " KEPT_SCHEMA ".synchronous = OFF", error);
  sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, limit);
  return ok;
}

bool kept_tables_restore_views(sqlite3 *db, Error *error) {
  // SQLite stores each as "CREATE VIEW name ...", without the schema.
  static const char VIEWS[] = "SELECT 'CREATE TEMP' || substr(sql, length('CREATE ')) "
                              "FROM " KEPT_SCHEMA ".sqlite_schema WHERE type = 'view'";
  Buffer script = {0};
  bool ok = collect_statements(db, VIEWS, &script, error) && db_exec(db, script.data, error);
  buffer_free(&script);
  return ok;
}
