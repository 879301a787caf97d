#include "store/catalog.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/assets.h"
#include "store/db.h"

enum { CATALOG_VERSION = 1, BUSY_MILLISECONDS = 30000 };

struct Catalog {
  sqlite3 *db;  // its mutex is held from the start of a statement to its end
};

#define SELECT_ENTRY                                                                  \
  "SELECT serial, id, name, created_ms, listed, path, fingerprint, state, progress, " \
  "error_code, error_message, summary FROM traces "

Catalog *catalog_open(const char *path, bool *is_new, Error *error) {
  Catalog *catalog = allocate(sizeof *catalog, error);
  if (!catalog) return NULL;
  int64_t version = 0;
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_FULLMUTEX;
  if ((catalog->db = db_open(path, flags, error))) {
    sqlite3_busy_timeout(catalog->db, BUSY_MILLISECONDS);
    db_get_integer(catalog->db, "PRAGMA user_version", &version, error);
  }
  *is_new = version == 0;
  if (error->code == ERROR_DAMAGED_STORE) {
    *error = (Error){0};
    error_set(error, ERROR_DAMAGED_STORE, "%s is damaged; remove it, and it will be rebuilt", path);
  }
  if (version > CATALOG_VERSION) {
    error_set(error, ERROR_DAMAGED_STORE, "%s belongs to a newer traced", path);
  }
  if (!error_occurred(error) && db_exec(catalog->db, "PRAGMA journal_mode = WAL", error) &&
      (!*is_new || (db_exec(catalog->db, "BEGIN", error) &&
                    db_exec(catalog->db, asset_find("sql/catalog.sql").data, error)))) {
    return catalog;
  }
  catalog_close(catalog);
  return NULL;
}

bool catalog_mark_complete(Catalog *catalog, Error *error) {
  return db_exec(catalog->db,
                 "UPDATE traces SET serial = -ranked.place FROM (SELECT id, row_number()"
                 " OVER (ORDER BY created_ms) AS place FROM traces) AS ranked"
                 " WHERE ranked.id = traces.id;"
                 "UPDATE traces SET serial = -serial; COMMIT",
                 error);
}

// Runs a statement that should change one row. If it changes none, that fails with `missing`.
static bool change(Catalog *catalog, const char *sql, const Value *values, size_t count,
                   ErrorCode missing, Error *error) {
  sqlite3_mutex_enter(sqlite3_db_mutex(catalog->db));
  bool ok = db_run(catalog->db, sql, values, count, error);
  bool changed = sqlite3_changes(catalog->db) > 0;
  sqlite3_mutex_leave(sqlite3_db_mutex(catalog->db));
  return ok && (changed || !missing || FAIL(error, missing, "the trace has been removed"));
}

static Value optional_string(const char *string) {
  return string && *string ? string_value(string) : NULL_VALUE;
}

bool catalog_add(Catalog *catalog, const Entry *entry, const char *importer, Error *error) {
  return change(catalog,
                "INSERT INTO traces (id, name, created_ms, listed, path, fingerprint, importer)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                VALUES(string_value(entry->id.text), string_value(entry->name),
                       integer_value(entry->created_ms), integer_value(entry->listed),
                       optional_string(entry->path.text), optional_string(entry->fingerprint),
                       optional_string(importer)),
                ERROR_NONE, error);
}

static const char *column_string(sqlite3_stmt *row, int column) {
  Text text = db_column_text(row, column);
  return text.data ? text.data : "";
}

static void read_entry(sqlite3_stmt *row, Entry *entry) {
  entry_clear(entry);
  entry->serial = sqlite3_column_int64(row, 0);
  trace_id_parse(db_column_text(row, 1), &entry->id);
  entry_set_name(entry, db_column_text(row, 2));
  entry->created_ms = sqlite3_column_int64(row, 3);
  entry->listed = sqlite3_column_int(row, 4);
  entry->path = path_format("%s", column_string(row, 5));
  snprintf(entry->fingerprint, sizeof entry->fingerprint, "%s", column_string(row, 6));
  while (entry->state < STATE_FAILED &&
         strcmp(trace_state_name(entry->state), column_string(row, 7)) != 0) {
    entry->state++;
  }
  entry->progress = sqlite3_column_double(row, 8);
  if (entry->state == STATE_FAILED) {
    error_set(&entry->failure, error_code_named(column_string(row, 9)), "%s",
              column_string(row, 10));
  }
  entry->summary = json_loads(column_string(row, 11), 0, NULL);
}

// False if there is no such row, or on failure.
static bool select_entry(Catalog *catalog, const char *sql, const Value *values, size_t count,
                         Entry *entry, Error *error) {
  sqlite3_mutex_enter(sqlite3_db_mutex(catalog->db));
  sqlite3_stmt *row = db_prepare(catalog->db, sql, values, count, error);
  bool found = db_step(row, error);
  if (found) read_entry(row, entry);
  sqlite3_finalize(row);
  sqlite3_mutex_leave(sqlite3_db_mutex(catalog->db));
  return found;
}

bool catalog_find(Catalog *catalog, const char *id, Entry *entry, Error *error) {
  if (!strcmp(id, "latest")) {
    return select_entry(catalog, SELECT_ENTRY "WHERE listed ORDER BY serial DESC LIMIT 1",
                        NO_VALUES, entry, error) ||
           FAIL(error, ERROR_NOT_FOUND, "the store has no traces");
  }
  return select_entry(catalog, SELECT_ENTRY "WHERE id = ?", VALUES(string_value(id)), entry,
                      error) ||
         FAIL(error, ERROR_NOT_FOUND, "no trace has the id %s", id);
}

// One query for each entry, so that no lock is held while the visitor runs.
#define NEXT_ENTRY(condition) \
  SELECT_ENTRY "WHERE serial < ?1 AND " condition " ORDER BY serial DESC LIMIT 1"

static bool visit_entries(Catalog *catalog, const char *sql, CatalogPage page, EntryVisitor visit,
                          void *context, Error *error) {
  Entry entry = {0};
  int64_t before = page.before ? page.before : INT64_MAX;
  for (int64_t visited = 0; !page.limit || visited < page.limit; visited++) {
    if (!select_entry(catalog, sql, VALUES(integer_value(before), string_value(page.search)),
                      &entry, error)) {
      break;
    }
    before = entry.serial;
    if (!visit(context, &entry, error)) break;
  }
  entry_clear(&entry);
  return !error_occurred(error);
}

bool catalog_visit_listed(Catalog *catalog, CatalogPage page, EntryVisitor visit, void *context,
                          Error *error) {
  return visit_entries(
      catalog, NEXT_ENTRY("listed AND (?2 IS NULL OR instr(lower(name), lower(?2)) OR id = ?2)"),
      page, visit, context, error);
}

bool catalog_visit_path(Catalog *catalog, const char *path, EntryVisitor visit, void *context,
                        Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("path = ?2"), (CatalogPage){.search = path}, visit,
                       context, error);
}

bool catalog_visit_cache(Catalog *catalog, EntryVisitor visit, void *context, Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("?2 IS NULL AND NOT listed AND state = 'ready'"),
                       (CatalogPage){0}, visit, context, error);
}

bool catalog_visit_orphans(Catalog *catalog, EntryVisitor visit, void *context, Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("importer IS ?2 AND state <> 'ready'"), (CatalogPage){0},
                       visit, context, error);
}

bool catalog_forget_importer(Catalog *catalog, const char *importer, Error *error) {
  return change(catalog,
                "UPDATE traces SET importer = NULL, state = 'queued', progress = 0"
                " WHERE importer = ?",
                VALUES(string_value(importer)), ERROR_NONE, error);
}

bool catalog_claim(Catalog *catalog, TraceId id, const char *importer, Error *error) {
  return change(catalog,
                "UPDATE traces SET importer = ?, state = 'queued', progress = 0"
                " WHERE id = ? AND importer IS NULL AND state <> 'ready'",
                VALUES(string_value(importer), string_value(id.text)), ERROR_CANCELLED, error);
}

bool catalog_set_progress(Catalog *catalog, TraceId id, double progress, Error *error) {
  // Progress need not survive a crash, so it is not synced.
  sqlite3_mutex_enter(sqlite3_db_mutex(catalog->db));
  bool ok = db_exec(catalog->db, "PRAGMA synchronous = NORMAL", error) &&
            change(catalog, "UPDATE traces SET state = 'importing', progress = ? WHERE id = ?",
                   VALUES(real_value(progress), string_value(id.text)), ERROR_CANCELLED, error);
  ok = db_exec(catalog->db, "PRAGMA synchronous = FULL", error) && ok;
  sqlite3_mutex_leave(sqlite3_db_mutex(catalog->db));
  return ok;
}

bool catalog_set_ready(Catalog *catalog, const Entry *entry, Error *error) {
  char *summary = json_dumps(entry->summary, JSON_COMPACT);
  bool ok =
      (summary || FAIL_MEMORY(error)) &&
      change(catalog,
             "UPDATE traces SET state = 'ready', progress = 1, importer = NULL, summary = ?"
             " WHERE id = ?",
             VALUES(string_value(summary), string_value(entry->id.text)), ERROR_CANCELLED, error);
  free(summary);
  return ok;
}

bool catalog_set_failed(Catalog *catalog, TraceId id, const Error *cause, Error *error) {
  return change(catalog,
                "UPDATE traces SET state = 'failed', importer = NULL, error_code = ?,"
                " error_message = ? WHERE id = ?",
                VALUES(string_value(error_code_name(cause->code)), string_value(cause->message),
                       string_value(id.text)),
                ERROR_CANCELLED, error);
}

bool catalog_set_name(Catalog *catalog, const Entry *entry, Error *error) {
  return change(catalog, "UPDATE traces SET name = ? WHERE id = ?",
                VALUES(string_value(entry->name), string_value(entry->id.text)), ERROR_CANCELLED,
                error);
}

bool catalog_set_listed(Catalog *catalog, const Entry *entry, Error *error) {
  return change(catalog,
                "UPDATE traces SET listed = 1, name = ?,"
                " serial = (SELECT max(serial) + 1 FROM traces) WHERE id = ?",
                VALUES(string_value(entry->name), string_value(entry->id.text)), ERROR_CANCELLED,
                error);
}

bool catalog_remove(Catalog *catalog, TraceId id, Error *error) {
  return change(catalog, "DELETE FROM traces WHERE id = ?", VALUES(string_value(id.text)),
                ERROR_NONE, error);
}

void catalog_close(Catalog *catalog) {
  if (!catalog) return;
  sqlite3_close(catalog->db);
  free(catalog);
}
