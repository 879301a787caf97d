#include "store/catalog/stored_files.h"

#include "store/catalog/connection.h"

static bool run_again(sqlite3_stmt *statement, const Value *values, size_t count, Error *error) {
  return statement && db_bind(statement, values, count, error) &&
         (db_step(statement, error) || !error_occurred(error));
}

static bool replace_files(Catalog *catalog, const Buffer *files, Error *error) {
  sqlite3 *db = catalog_lock(catalog);
  sqlite3_stmt *forget =
      db_prepare(db, "DELETE FROM stored_files WHERE name = ?", NO_VALUES, error);
  sqlite3_stmt *add =
      db_prepare(db,
                 "INSERT INTO stored_files VALUES (?1, ?2, ?3, (SELECT max(?4, 0) FROM traces"
                 " WHERE id = substr(?1, 8, length(?1) - 10) AND ?1 = 'traces/' || id || '.db'"
                 " AND path NOT NULL))",
                 NO_VALUES, error);
  bool ok = true;
  for (size_t i = 0; ok && i < BUFFER_COUNT(StoredFile, files); i++) {
    const StoredFile *file = BUFFER_ITEMS(StoredFile, files) + i;
    ok = run_again(forget, VALUES(string_value(file->name)), error) &&
         (!file->inode || run_again(add,
                                    VALUES(string_value(file->name), integer_value(file->inode),
                                           integer_value(file->size), integer_value(file->used_ns)),
                                    error));
  }
  sqlite3_finalize(forget);
  sqlite3_finalize(add);
  catalog_unlock(catalog);
  return !error_occurred(error);
}

bool catalog_record_files(Catalog *catalog, const DirectoryStamp *before,
                          const DirectoryStamp *after, const Buffer *files, Error *error) {
  if (!catalog_begin_unsynced(catalog, error)) return false;
  bool ok =
      (before ||
       catalog_change(catalog, "DELETE FROM stored_files", NO_VALUES, ERROR_NONE, error)) &&
      catalog_change(catalog,
                     "UPDATE usage SET stamp = ?1, bytes = iif(?2 IS NULL, 0, bytes),"
                     " revision = revision + 1 WHERE ?2 IS NULL OR stamp = ?2",
                     VALUES(string_value(after->text), string_value(before ? before->text : NULL)),
                     ERROR_NOT_FOUND, error) &&
      replace_files(catalog, files, error);
  return catalog_end(catalog, ok, error);
}

bool catalog_read_usage(Catalog *catalog, const DirectoryStamp *stamp, int64_t *bytes,
                        Error *error) {
  return catalog_select_integer(catalog, "SELECT iif(stamp = ?, bytes, -1) FROM usage",
                                VALUES(string_value(stamp->text)), bytes, error);
}

static Path trace_file_name(TraceId id) { return path_format("traces/%s.db", id.text); }

bool catalog_next_derived(Catalog *catalog, DerivedFile *file, Error *error) {
  Path name = trace_file_name(file->id);
  sqlite3 *db = catalog_lock(catalog);
  sqlite3_stmt *row =
      db_prepare(db,
                 "SELECT substr(name, 8, length(name) - 10), used_ns FROM stored_files"
                 " INDEXED BY stored_files_by_use WHERE used_ns NOT NULL"
                 " AND (used_ns, name) > (?, ?) ORDER BY used_ns, name LIMIT 1",
                 VALUES(integer_value(file->used_ns), string_value(name.text)), error);
  bool is_found = db_step(row, error) &&
                  (trace_id_parse(db_column_text(row, 0), &file->id) || FAIL_MEMORY(error));
  if (is_found) file->used_ns = sqlite3_column_int64(row, 1);
  sqlite3_finalize(row);
  catalog_unlock(catalog);
  return is_found;
}

bool catalog_set_used(Catalog *catalog, TraceId id, int64_t used_ns, Error *error) {
  if (!catalog_begin_unsynced(catalog, error)) return false;
  Path name = trace_file_name(id);
  bool ok =
      catalog_change(catalog, "UPDATE stored_files SET used_ns = ? WHERE name = ?",
                     VALUES(integer_value(used_ns), string_value(name.text)), ERROR_NONE, error);
  return catalog_end(catalog, ok, error);
}

bool catalog_review_stranded(Catalog *catalog, Error *error) {
  return catalog_change(catalog, "UPDATE stored_files SET used_ns = 0 WHERE used_ns = ?",
                        VALUES(integer_value(USED_STRANDED)), ERROR_NONE, error);
}
