#include "store/catalog/connection.h"

#include <stdlib.h>

#include "base/assets.h"

enum { BUSY_MILLISECONDS = 30000 };

// MIGRATIONS[n] upgrades a catalog from version n to n + 1.
static const char *const MIGRATIONS[] = {"sql/catalog.sql", "sql/catalog-2.sql",
                                         "sql/catalog-3.sql", "sql/catalog-4.sql"};

struct Catalog {
  sqlite3 *db;  // its mutex is held from the start of a statement to its end
  bool is_new;  // all changes are in one transaction, until catalog_mark_complete
  // A transaction is still to be rolled back, or syncing to be turned on again. Either takes
  // memory, and so can fail.
  bool needs_restoring;
};

static bool read_version(sqlite3 *db, const char *path, int64_t *version, Error *error) {
  Error problem = {0};
  if (db_get_integer(db, "PRAGMA user_version", version, &problem) && *version >= 0) {
    return *version <= (int64_t)COUNT_OF(MIGRATIONS) ||
           FAIL(error, ERROR_BAD_INPUT, "%s belongs to a newer traced", path);
  }
  return *version < 0 || problem.code == ERROR_DAMAGED_STORE
             ? FAIL(error, ERROR_DAMAGED_STORE, "%s is damaged; 'traced check' rebuilds it", path)
             : FAIL_WITH(error, &problem);
}

// For a new catalog, the transaction stays open until catalog_mark_complete.
static bool migrate(sqlite3 *db, int64_t version, Error *error) {
  if (version == COUNT_OF(MIGRATIONS)) return true;
  bool ok = db_exec(db, "BEGIN IMMEDIATE", error);
  for (size_t i = (size_t)version; ok && i < COUNT_OF(MIGRATIONS); i++) {
    ok = db_exec(db, asset_find(MIGRATIONS[i]).data, error);
  }
  return ok && (!version || db_exec(db, "COMMIT", error));
}

// has_tags(tags, wanted)
static void has_tags(sqlite3_context *call, int count, sqlite3_value **arguments) {
  (void)count;
  const char *tags = (const char *)sqlite3_value_text(arguments[0]);
  const char *wanted = (const char *)sqlite3_value_text(arguments[1]);
  if (!wanted || (!tags && sqlite3_value_type(arguments[0]) != SQLITE_NULL)) {
    sqlite3_result_error_nomem(call);
  } else {
    sqlite3_result_int(call, tags_include(text_of(tags), text_of(wanted)));
  }
}

static sqlite3 *open_database(const char *path, int flags, Error *error) {
  sqlite3 *db = db_open(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_FULLMUTEX | flags, error);
  if (!db) return NULL;
  sqlite3_busy_timeout(db, BUSY_MILLISECONDS);
  int result = sqlite3_create_function(db, "has_tags", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                       has_tags, NULL, NULL);
  if (result == SQLITE_OK) return db;
  db_fail(db, result, error);
  sqlite3_close(db);
  return NULL;
}

Catalog *catalog_open(const char *path, bool *is_new, Error *error) {
  Catalog *catalog = allocate(sizeof *catalog, error);
  int64_t version;
  if (catalog && (catalog->db = open_database(path, SQLITE_OPEN_CREATE, error)) &&
      read_version(catalog->db, path, &version, error) &&
      db_exec(catalog->db, "PRAGMA journal_mode = WAL", error) &&
      migrate(catalog->db, version, error)) {
    *is_new = catalog->is_new = version == 0;
    return catalog;
  }
  catalog_close(catalog);
  return NULL;
}

bool catalog_is_damaged(const char *path) {
  static const char CHECK[] = "SELECT integrity_check = 'ok' FROM pragma_integrity_check(1) WHERE "
                              "(SELECT count(*) >= 0 FROM traces)";
  Error problem = {0};
  int64_t version;
  bool is_sound = true;
  sqlite3 *db = open_database(path, 0, &problem);
  if (db && read_version(db, path, &version, &problem) && version) {
    is_sound = db_passes_check(db, CHECK, &problem);
  }
  sqlite3_close(db);
  return error_occurred(&problem) ? problem.code == ERROR_DAMAGED_STORE : !is_sound;
}

bool catalog_mark_complete(Catalog *catalog, Error *error) {
  catalog->is_new = false;
  // The new serials are negative at first, so that none collides with an old one.
  return db_exec(catalog->db,
                 "UPDATE traces SET serial = -ranked.position FROM (SELECT id, row_number()"
                 " OVER (ORDER BY created_ms) AS position FROM traces) AS ranked"
                 " WHERE ranked.id = traces.id;"
                 "UPDATE traces SET serial = -serial; COMMIT",
                 error);
}

sqlite3 *catalog_connect_again(Catalog *catalog, Error *error) {
  return open_database(sqlite3_db_filename(catalog->db, "main"), 0, error);
}

// Until this succeeds, a change would join the failed transaction or not be synced.
static bool restore(Catalog *catalog, Error *error) {
  if (!catalog->needs_restoring) return true;
  bool ok = (sqlite3_get_autocommit(catalog->db) || db_exec(catalog->db, "ROLLBACK", error)) &&
            db_exec(catalog->db, "PRAGMA synchronous = FULL", error);
  catalog->needs_restoring = !ok;
  return ok;
}

sqlite3 *catalog_lock(Catalog *catalog) {
  sqlite3_mutex_enter(sqlite3_db_mutex(catalog->db));
  restore(catalog, &(Error){0});
  return catalog->db;
}

void catalog_unlock(Catalog *catalog) { sqlite3_mutex_leave(sqlite3_db_mutex(catalog->db)); }

static void restore_and_unlock(Catalog *catalog) {
  catalog->needs_restoring = !catalog->is_new;
  restore(catalog, &(Error){0});
  catalog_unlock(catalog);
}

static bool begin(Catalog *catalog, const char *sql, Error *error) {
  sqlite3 *db = catalog_lock(catalog);
  if (catalog->is_new || (restore(catalog, error) && db_exec(db, sql, error))) return true;
  restore_and_unlock(catalog);
  return false;
}

bool catalog_begin(Catalog *catalog, Error *error) {
  return begin(catalog, "BEGIN IMMEDIATE", error);
}

bool catalog_begin_unsynced(Catalog *catalog, Error *error) {
  return begin(catalog, "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE", error);
}

bool catalog_end(Catalog *catalog, bool ok, Error *error) {
  ok = ok && (catalog->is_new || db_exec(catalog->db, "COMMIT", error));
  restore_and_unlock(catalog);
  return ok;
}

bool catalog_change(Catalog *catalog, const char *sql, const Value *values, size_t count,
                    ErrorCode missing, Error *error) {
  catalog_lock(catalog);
  bool ok = restore(catalog, error) && db_run(catalog->db, sql, values, count, error);
  bool changed = sqlite3_changes(catalog->db) > 0;
  catalog_unlock(catalog);
  return ok && (changed || !missing || FAIL(error, missing, "the trace has been removed"));
}

bool catalog_select_integer(Catalog *catalog, const char *sql, const Value *values, size_t count,
                            int64_t *result, Error *error) {
  sqlite3 *db = catalog_lock(catalog);
  sqlite3_stmt *row = db_prepare(db, sql, values, count, error);
  *result = db_step(row, error) ? sqlite3_column_int64(row, 0) : 0;
  sqlite3_finalize(row);
  catalog_unlock(catalog);
  return !error_occurred(error);
}

void catalog_close(Catalog *catalog) {
  if (!catalog) return;
  sqlite3_close(catalog->db);
  free(catalog);
}
