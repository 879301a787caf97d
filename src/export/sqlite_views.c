#include "export/sqlite_views.h"

#include "base/assets.h"
#include "base/files.h"

// Fails only for another reason than the SQL.
static bool compiles(sqlite3 *db, Text view, Error *error) {
  Path sql = path_format("SELECT * FROM %.*s", (int)view.size, view.data);
  sqlite3_stmt *statement;
  int result = sqlite3_prepare_v2(db, sql.text, -1, &statement, NULL);
  sqlite3_finalize(statement);
  return result == SQLITE_OK || ((result & 0xFF) != SQLITE_ERROR && db_fail(db, result, error));
}

// `definition` is "NAME AS SELECT ...". A view that sql/export-views.sql has defined stays.
static bool create_if_plain(sqlite3 *db, Text definition, Error *error) {
  Text name = {definition.data, strcspn(definition.data, " (\n")};
  Buffer sql = {0};
  buffer_add(&sql, TEXT("CREATE VIEW IF NOT EXISTS "));
  buffer_add(&sql, definition);
  bool ok = (buffer_pad(&sql) || FAIL_MEMORY(error)) && db_exec(db, sql.data, error);
  buffer_free(&sql);
  if (!ok || compiles(db, name, error) || error_occurred(error)) return !error_occurred(error);
  return db_exec(db, path_format("DROP VIEW %.*s", (int)name.size, name.data).text, error);
}

bool sqlite_create_views(sqlite3 *db, Error *error) {
  static const char *const SCRIPTS[] = {"sql/perfetto.sql", "sql/views.sql", "sql/pytorch.sql"};
  static const char START[] = "\nCREATE TEMP VIEW ";
  bool ok = db_exec(db, asset_find("sql/export-views.sql").data, error);
  for (size_t i = 0; ok && i < COUNT_OF(SCRIPTS); i++) {
    for (const char *at = asset_find(SCRIPTS[i]).data; ok && (at = strstr(at, START));) {
      at += strlen(START);
      const char *end = strstr(at, ";\n");
      assert(end);
      ok = create_if_plain(db, text_between(at, end), error);
    }
  }
  return ok;
}
