#include "store/catalog/runs.h"

#include "base/assets.h"
#include "store/catalog/connection.h"

#define SELECT_FILE "SELECT id, run_id, serial" RANK_INFO_COLUMNS " FROM traces "

static bool read_files(Catalog *catalog, const char *sql, const Value *values, size_t count,
                       Buffer *files, Error *error) {
  enum { ID, RUN_ID, SERIAL, RANK_INFO };
  sqlite3 *db = catalog_lock(catalog);
  sqlite3_stmt *rows = db_prepare(db, sql, values, count, error);
  bool ok = true;
  while (ok && db_step(rows, error)) {
    RankFile file = {.serial = sqlite3_column_int64(rows, SERIAL),
                     .info = rank_info_from_row(rows, RANK_INFO)};
    trace_id_parse(db_column_text(rows, ID), &file.id);
    trace_id_parse(db_column_text(rows, RUN_ID), &file.run_id);
    ok = (sqlite3_errcode(db) != SQLITE_NOMEM && BUFFER_PUSH(files, file)) || FAIL_MEMORY(error);
  }
  sqlite3_finalize(rows);
  catalog_unlock(catalog);
  return !error_occurred(error);
}

bool catalog_read_run_files(Catalog *catalog, TraceId run, Buffer *files, Error *error) {
  return read_files(catalog, SELECT_FILE "WHERE run_id = ? ORDER BY rank",
                    VALUES(string_value(run.text)), files, error);
}

bool catalog_read_nearby_files(Catalog *catalog, const Entry *entry, int64_t margin_ns,
                               Buffer *files, Error *error) {
  // Every step is a lookup in an index, so the time does not grow with the store.
  static const char NEARBY[] =
      "WITH near AS (SELECT serial, run_id FROM traces WHERE directory_key = ?1"
      " AND start_ns BETWEEN ?3 AND ?4 UNION ALL SELECT serial, run_id FROM traces"
      " WHERE pattern_key = ?2 AND directory_key <> ?1 AND start_ns BETWEEN ?3 AND ?4)" SELECT_FILE
      "WHERE serial IN (SELECT serial FROM near WHERE run_id IS NULL) AND id <> ?5"
      " UNION ALL " SELECT_FILE "WHERE run_id IN (SELECT run_id FROM near) AND id <> ?5";
  const RankInfo *info = &entry->rank_info;
  return read_files(catalog, NEARBY,
                    VALUES(integer_value(info->directory_key), integer_value(info->pattern_key),
                           integer_value(saturating_add(info->start_ns, -margin_ns)),
                           integer_value(saturating_add(info->start_ns, margin_ns)),
                           string_value(entry->id.text)),
                    files, error);
}

static Path column_path(sqlite3_stmt *row, int column) {
  Text text = db_column_text(row, column);
  return path_format("%s", text.data ? text.data : "");
}

bool catalog_read_run_file_names(Catalog *catalog, TraceId run, RunFileNames *names, Error *error) {
  sqlite3 *db = catalog_lock(catalog);
  sqlite3_stmt *row = db_prepare(
      db, "SELECT min(name), max(name), min(path), max(path) FROM traces WHERE run_id = ?",
      VALUES(string_value(run.text)), error);
  bool ok = db_step(row, error);
  for (int i = 0; ok && i < 2; i++) {
    names->names[i] = column_path(row, i);
    names->paths[i] = column_path(row, 2 + i);
  }
  ok = ok && (sqlite3_errcode(db) != SQLITE_NOMEM || FAIL_MEMORY(error));
  sqlite3_finalize(row);
  catalog_unlock(catalog);
  return ok;
}

bool catalog_set_grouping(Catalog *catalog, const Entry *entry, Error *error) {
#define SET_FIELD(name) ", " #name " = ?"
#define FIELD_VALUE(name) entry_is_rank(entry) ? integer_value(entry->rank_info.name) : NULL_VALUE,
  const Value values[] = {string_value(*entry->run_id.text ? entry->run_id.text : NULL),
                          integer_value(entry->needs_grouping),
                          RANK_INFO_FIELDS(FIELD_VALUE) string_value(entry->id.text)};
  return catalog_change(catalog,
                        "UPDATE traces SET run_id = ?, needs_grouping = ?" RANK_INFO_FIELDS(
                            SET_FIELD) " WHERE id = ?",
                        values, COUNT_OF(values), ERROR_CANCELLED, error);
}

bool catalog_refresh_run(Catalog *catalog, TraceId run, Error *error) {
  return catalog_change(catalog,
                        "DELETE FROM traces WHERE id = ?1"
                        " AND NOT EXISTS (SELECT 1 FROM traces WHERE run_id = ?1)",
                        VALUES(string_value(run.text)), ERROR_NONE, error) &&
         catalog_change(catalog, asset_find("sql/refresh-run.sql").data,
                        VALUES(string_value(run.text)), ERROR_NONE, error);
}

bool catalog_forget_lost_runs(Catalog *catalog, Error *error) {
  return catalog_change(catalog,
                        "UPDATE traces SET run_id = NULL WHERE run_id NOT NULL"
                        " AND run_id NOT IN (SELECT id FROM traces WHERE path = ?)",
                        VALUES(string_value(RUN_PATH)), ERROR_NONE, error);
}
