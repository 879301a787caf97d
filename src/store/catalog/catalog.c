#include "store/catalog/catalog.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/assets.h"
#include "store/catalog/connection.h"

enum { BUSY_MILLISECONDS = 30000 };

// MIGRATIONS[n] upgrades a catalog from version n to n + 1.
static const char *const MIGRATIONS[] = {"sql/catalog.sql", "sql/catalog-2.sql",
                                         "sql/catalog-3.sql"};

struct Catalog {
  sqlite3 *db;     // its mutex is held from the start of a statement to its end
  bool is_nested;  // catalog_begin found a transaction open
};

#define SELECT_ENTRY                                                                          \
  "SELECT serial, id, name, created_ms, listed, path, fingerprint, state, progress, "         \
  "error_code, error_message, summary, tags, sha256, checksum, source_name,"                  \
  " recipe NOT NULL, crashes, kills, recorded_ms, recorded_is_given, needs_grouping, run_id," \
  " rank_count, run_version" RANK_INFO_COLUMNS " FROM traces "

#define IS_RUN "path IS '" RUN_PATH "'"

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
    *is_new = version == 0;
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
  // The new serials are negative at first, so that none collides with an old one.
  return db_exec(catalog->db,
                 "UPDATE traces SET serial = -ranked.position FROM (SELECT id, row_number()"
                 " OVER (ORDER BY created_ms) AS position FROM traces) AS ranked"
                 " WHERE ranked.id = traces.id;"
                 "UPDATE traces SET serial = -serial; COMMIT",
                 error);
}

sqlite3 *catalog_lock(Catalog *catalog) {
  sqlite3_mutex_enter(sqlite3_db_mutex(catalog->db));
  return catalog->db;
}

void catalog_unlock(Catalog *catalog) { sqlite3_mutex_leave(sqlite3_db_mutex(catalog->db)); }

bool catalog_begin(Catalog *catalog, Error *error) {
  sqlite3 *db = catalog_lock(catalog);
  catalog->is_nested = !sqlite3_get_autocommit(db);  // in the rebuild of a catalog
  if (catalog->is_nested || db_exec(db, "BEGIN IMMEDIATE", error)) return true;
  catalog_unlock(catalog);
  return false;
}

bool catalog_end(Catalog *catalog, bool ok, Error *error) {
  ok = ok && (catalog->is_nested || db_exec(catalog->db, "COMMIT", error));
  if (!ok && !catalog->is_nested) db_exec(catalog->db, "ROLLBACK", &(Error){0});
  catalog_unlock(catalog);
  return ok;
}

bool catalog_change(Catalog *catalog, const char *sql, const Value *values, size_t count,
                    ErrorCode missing, Error *error) {
  catalog_lock(catalog);
  bool ok = db_run(catalog->db, sql, values, count, error);
  bool changed = sqlite3_changes(catalog->db) > 0;
  catalog_unlock(catalog);
  return ok && (changed || !missing || FAIL(error, missing, "the trace has been removed"));
}

static Value optional_string(const char *string) {
  return string && *string ? string_value(string) : NULL_VALUE;
}

bool catalog_add(Catalog *catalog, const Entry *entry, const char *importer, Error *error) {
  return catalog_change(
      catalog,
      "INSERT INTO traces (id, name, created_ms, listed, path, fingerprint, tags, sha256,"
      " importer, recorded_ms, recorded_is_given) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      VALUES(string_value(entry->id.text), string_value(entry->name),
             integer_value(entry->created_ms), integer_value(entry->listed),
             optional_string(entry->path.text), optional_string(entry->fingerprint),
             optional_string(entry->tags.text), optional_string(entry->sha256.text),
             optional_string(importer), integer_value(entry->recorded_ms),
             integer_value(entry->recorded_is_given)),
      ERROR_NONE, error);
}

static const char *column_string(sqlite3_stmt *row, int column) {
  Text text = db_column_text(row, column);
  return text.data ? text.data : "";
}

static bool read_entry(sqlite3_stmt *row, Entry *entry, Error *error) {
  enum {
    SERIAL,
    ID,
    NAME,
    CREATED,
    LISTED,
    PATH,
    FINGERPRINT,
    STATE,
    PROGRESS,
    CODE,
    MESSAGE,
    SUMMARY,
    TAGS,
    SHA256,
    CHECKSUM,
    SOURCE_NAME,
    HAS_RECIPE,
    CRASHES,
    KILLS,
    RECORDED,
    RECORDED_IS_GIVEN,
    NEEDS_GROUPING,
    RUN_ID,
    RANK_COUNT,
    RUN_VERSION,
    RANK_INFO
  };
  entry_clear(entry);
  entry->serial = sqlite3_column_int64(row, SERIAL);
  trace_id_parse(db_column_text(row, ID), &entry->id);
  entry_set_name(entry, db_column_text(row, NAME));
  entry->created_ms = sqlite3_column_int64(row, CREATED);
  entry->listed = sqlite3_column_int(row, LISTED);
  entry->path = path_format("%s", column_string(row, PATH));
  snprintf(entry->fingerprint, sizeof entry->fingerprint, "%s", column_string(row, FINGERPRINT));
  while (entry->state < STATE_FAILED &&
         strcmp(trace_state_name(entry->state), column_string(row, STATE)) != 0) {
    entry->state++;
  }
  entry->progress = sqlite3_column_double(row, PROGRESS);
  if (entry->state == STATE_FAILED) {
    error_set(&entry->failure, error_code_named(column_string(row, CODE)), "%s",
              column_string(row, MESSAGE));
  }
  snprintf(entry->tags.text, sizeof entry->tags.text, "%s", column_string(row, TAGS));
  entry->sha256 = digest_from(column_string(row, SHA256));
  entry->checksum = digest_from(column_string(row, CHECKSUM));
  snprintf(entry->source_name, sizeof entry->source_name, "%s", column_string(row, SOURCE_NAME));
  entry->has_recipe = sqlite3_column_int(row, HAS_RECIPE);
  entry->crashes = sqlite3_column_int64(row, CRASHES);
  entry->kills = sqlite3_column_int64(row, KILLS);
  entry->recorded_ms = sqlite3_column_int64(row, RECORDED);
  entry->recorded_is_given = sqlite3_column_int(row, RECORDED_IS_GIVEN);
  entry->needs_grouping = sqlite3_column_int(row, NEEDS_GROUPING);
  trace_id_parse(db_column_text(row, RUN_ID), &entry->run_id);
  entry->rank_count = sqlite3_column_int64(row, RANK_COUNT);
  entry->run_version = sqlite3_column_int64(row, RUN_VERSION);
  entry->rank_info = rank_info_from_row(row, RANK_INFO);
  return entry_set_summary(entry, db_column_text(row, SUMMARY), error) &&
         (sqlite3_errcode(sqlite3_db_handle(row)) != SQLITE_NOMEM || FAIL_MEMORY(error));
}

// False if there is no such row, or on failure.
static bool select_entry(Catalog *catalog, const char *sql, const Value *values, size_t count,
                         Entry *entry, Error *error) {
  catalog_lock(catalog);
  sqlite3_stmt *row = db_prepare(catalog->db, sql, values, count, error);
  bool found = db_step(row, error) && read_entry(row, entry, error);
  sqlite3_finalize(row);
  catalog_unlock(catalog);
  return found;
}

static bool select_integer(Catalog *catalog, const char *sql, const Value *values, size_t count,
                           int64_t *result, Error *error) {
  catalog_lock(catalog);
  sqlite3_stmt *row = db_prepare(catalog->db, sql, values, count, error);
  *result = db_step(row, error) ? sqlite3_column_int64(row, 0) : 0;
  sqlite3_finalize(row);
  catalog_unlock(catalog);
  return !error_occurred(error);
}

#define NEWEST_RECORDED_FIRST " ORDER BY recorded_ms DESC, serial DESC"

bool catalog_is_label(const char *id) {
  return text_starts_with(text_of(id), TEXT("name:")) ||
         text_starts_with(text_of(id), TEXT("tag:"));
}

static bool find_labelled(Catalog *catalog, const char *label, const char *compared, Entry *entry,
                          Error *error) {
  // clang-format off
  static const char FIND[] =
      "WITH compared AS MATERIALIZED (SELECT id, run_id, checksum, name, tags FROM traces"
      " WHERE id IN (SELECT value FROM json_each('[\"' || replace(?3, ' ', '\",\"') || '\"]'))) "
      SELECT_ENTRY "AS t WHERE listed AND state = 'ready'"
      " AND iif(?1, name = ?2, has_tags(tags, ?2))"
      " AND NOT EXISTS (SELECT 1 FROM compared AS c WHERE t.id IN (c.id, c.run_id)"
      "  OR t.run_id = c.id OR (t.checksum = c.checksum AND t.name = c.name AND t.tags IS c.tags))"
      NEWEST_RECORDED_FIRST " LIMIT 1";
  // clang-format on
  bool is_name = *label == 'n';
  const char *kind = is_name ? "name" : "tag";
  const char *wanted = strchr(label, ':') + 1;
  if (!*wanted) return FAIL(error, ERROR_USAGE, "%s needs a %s after it", label, kind);
  return select_entry(catalog, FIND,
                      VALUES(integer_value(is_name), string_value(wanted), string_value(compared)),
                      entry, error) ||
         FAIL(error, ERROR_NOT_FOUND, "no ready trace%s has the %s %s",
              !compared               ? ""
              : strchr(compared, ' ') ? " other than those compared"
                                      : " other than the one compared",
              kind, wanted);
}

bool catalog_find_base(Catalog *catalog, const char *id, const char *compared, Entry *entry,
                       Error *error) {
  return catalog_is_label(id) ? find_labelled(catalog, id, compared, entry, error)
                              : catalog_find(catalog, id, entry, error);
}

bool catalog_find(Catalog *catalog, const char *id, Entry *entry, Error *error) {
  if (catalog_is_label(id)) return find_labelled(catalog, id, NULL, entry, error);
  if (!strcmp(id, "latest")) {
    return select_entry(catalog,
                        SELECT_ENTRY "WHERE listed AND NOT " IS_RUN " ORDER BY serial DESC LIMIT 1",
                        NO_VALUES, entry, error) ||
           FAIL(error, ERROR_NOT_FOUND, "the store has no traces");
  }
  return select_entry(catalog, SELECT_ENTRY "WHERE id = ?", VALUES(string_value(id)), entry,
                      error) ||
         FAIL(error, ERROR_NOT_FOUND, "no trace has the id %s", id);
}

// A selector's conditions, and the values of their parameters ?1 to ?5. A run stands for its files,
// which are chosen only by a name or tag that the run lacks.
#define HAS_LABELS "(?3 IS NULL OR name = ?3 OR name GLOB ?3) AND has_tags(tags, ?4)"
#define MATCHES_SELECTOR                                     \
  "listed AND recorded_ms BETWEEN ?1 AND ?2 AND " HAS_LABELS \
  " AND (run_id IS NULL OR run_id NOT IN"                    \
  " (SELECT id FROM traces WHERE path = '" RUN_PATH "' AND " HAS_LABELS "))"
#define IS_SELECTED                                                                               \
  MATCHES_SELECTOR " AND (NOT ?5 OR serial IN (SELECT serial FROM traces WHERE " MATCHES_SELECTOR \
      NEWEST_RECORDED_FIRST " LIMIT ?5))"
#define SELECTOR_VALUES(selector)                                              \
  integer_value((selector)->has_since ? (selector)->since_ms : INT64_MIN),     \
      integer_value((selector)->has_until ? (selector)->until_ms : INT64_MAX), \
      string_value((selector)->name), string_value((selector)->tags.text),     \
      integer_value((selector)->last)

// Runs one query on a connection of its own. That holds no lock which writers wait for, and does
// not see what they change, so no entry is visited twice.
static bool visit_snapshot(Catalog *catalog, const char *sql, const Value *values, size_t count,
                           EntryVisitor visit, void *context, Error *error) {
  sqlite3 *db = open_database(sqlite3_db_filename(catalog->db, "main"), 0, error);
  sqlite3_stmt *rows = db ? db_prepare(db, sql, values, count, error) : NULL;
  Entry entry = {0};
  while (db_step(rows, error) && read_entry(rows, &entry, error) && visit(context, &entry, error)) {
  }
  entry_clear(&entry);
  sqlite3_finalize(rows);
  sqlite3_close(db);
  return !error_occurred(error);
}

bool catalog_visit_selected(Catalog *catalog, const Selector *selector, EntryVisitor visit,
                            void *context, Error *error) {
  return visit_snapshot(catalog, SELECT_ENTRY "WHERE " IS_SELECTED " ORDER BY recorded_ms, serial",
                        VALUES(SELECTOR_VALUES(selector)), visit, context, error);
}

bool catalog_visit_listed(Catalog *catalog, CatalogPage page, EntryVisitor visit, void *context,
                          Error *error) {
#define LIST(index, condition)                                                             \
  SELECT_ENTRY index " WHERE " condition " AND serial < ?6 AND (?7 IS NULL OR id = ?7"     \
                     " OR instr(lower(name), lower(?7)) OR instr(lower(tags), lower(?7)))" \
                     " ORDER BY serial DESC LIMIT ?9"
  static const Selector ALL = {0};
  const Selector *selector = page.selector ? page.selector : &ALL;
  bool shows_runs = page.shows_runs || !selector_is_empty(selector);
  const char *sql = page.run      ? LIST("INDEXED BY traces_by_run", "run_id = ?8")
                    : !shows_runs ? LIST("NOT INDEXED", "listed AND NOT " IS_RUN)
                    : selector->name || *selector->tags.text
                        ? LIST("NOT INDEXED", IS_SELECTED)
                        : LIST("INDEXED BY traces_outside_runs", "run_id IS NULL AND " IS_SELECTED);
  return visit_snapshot(
      catalog, sql,
      VALUES(SELECTOR_VALUES(selector), integer_value(page.before ? page.before : INT64_MAX),
             string_value(page.search), string_value(page.run),
             integer_value(page.limit ? page.limit : -1)),
      visit, context, error);
}

// One query for each entry, so that no lock is held while the visitor runs.
#define NEXT_ENTRY(condition) \
  SELECT_ENTRY "WHERE serial < ?1 AND " condition " ORDER BY serial DESC LIMIT 1"

// `key` is bound to ?2 in the condition.
static bool visit_entries(Catalog *catalog, const char *sql, Value key, EntryVisitor visit,
                          void *context, Error *error) {
  Entry entry = {0};
  int64_t before = INT64_MAX;
  while (select_entry(catalog, sql, VALUES(integer_value(before), key), &entry, error)) {
    before = entry.serial;
    if (!visit(context, &entry, error)) break;
  }
  entry_clear(&entry);
  return !error_occurred(error);
}

bool catalog_visit_path(Catalog *catalog, const char *path, EntryVisitor visit, void *context,
                        Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("path = ?2"), string_value(path), visit, context, error);
}

bool catalog_visit_derived(Catalog *catalog, EntryVisitor visit, void *context, Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("path IS NOT ?2 AND state = 'ready'"), NULL_VALUE, visit,
                       context, error);
}

bool catalog_visit_all(Catalog *catalog, EntryVisitor visit, void *context, Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("?2 IS NULL"), NULL_VALUE, visit, context, error);
}

bool catalog_visit_sha256(Catalog *catalog, const Digest *sha256, EntryVisitor visit, void *context,
                          Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("sha256 = ?2"), string_value(sha256->text), visit,
                       context, error);
}

bool catalog_visit_older(Catalog *catalog, int64_t ms, EntryVisitor visit, void *context,
                         Error *error) {
  return visit_entries(
      catalog, NEXT_ENTRY("run_id IS NULL AND created_ms < ?2 AND state IN ('ready', 'failed')"),
      integer_value(ms), visit, context, error);
}

bool catalog_visit_cache(Catalog *catalog, EntryVisitor visit, void *context, Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("?2 IS NULL AND NOT listed AND state = 'ready'"),
                       NULL_VALUE, visit, context, error);
}

bool catalog_visit_ungrouped(Catalog *catalog, EntryVisitor visit, void *context, Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("?2 IS NULL AND needs_grouping AND state = 'ready'"),
                       NULL_VALUE, visit, context, error);
}

bool catalog_visit_orphans(Catalog *catalog, EntryVisitor visit, void *context, Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("importer IS ?2 AND state <> 'ready'"), NULL_VALUE,
                       visit, context, error);
}

bool catalog_visit_undated(Catalog *catalog, EntryVisitor visit, void *context, Error *error) {
#define IS_UNDATED "recorded_ms = 0 AND NOT recorded_is_given"
  int64_t has_any;
  return select_integer(catalog, "SELECT 1 FROM traces WHERE " IS_UNDATED, NO_VALUES, &has_any,
                        error) &&
         (!has_any || (db_exec(catalog->db, "BEGIN IMMEDIATE", error) &&
                       visit_entries(catalog, NEXT_ENTRY("?2 IS NULL AND " IS_UNDATED), NULL_VALUE,
                                     visit, context, error) &&
                       db_exec(catalog->db, "COMMIT", error)));
}

bool catalog_forget_importer(Catalog *catalog, const char *importer, ProcessEnd end, Error *error) {
  return catalog_change(catalog,
                        "UPDATE traces SET importer = NULL, state = 'queued', progress = 0,"
                        " crashes = crashes + (? AND state = 'importing'),"
                        " kills = kills + (? AND state = 'importing') WHERE importer = ?",
                        VALUES(integer_value(end == PROCESS_CRASHED),
                               integer_value(end == PROCESS_KILLED), string_value(importer)),
                        ERROR_NONE, error);
}

bool catalog_claim(Catalog *catalog, TraceId id, const char *importer, Error *error) {
  return catalog_change(catalog,
                        "UPDATE traces SET importer = ?, state = 'queued', progress = 0"
                        " WHERE id = ? AND importer IS NULL AND state <> 'ready'",
                        VALUES(string_value(importer), string_value(id.text)), ERROR_CANCELLED,
                        error);
}

bool catalog_set_progress(Catalog *catalog, TraceId id, double progress, Error *error) {
  // Progress need not survive a power cut, so it is not synced.
  catalog_lock(catalog);
  bool ok =
      db_exec(catalog->db, "PRAGMA synchronous = NORMAL", error) &&
      catalog_change(catalog,
                     "UPDATE traces SET state = iif(state = 'ready', state, 'importing'),"
                     " progress = ? WHERE id = ?",
                     VALUES(real_value(progress), string_value(id.text)), ERROR_CANCELLED, error);
  ok = db_exec(catalog->db, "PRAGMA synchronous = FULL", error) && ok;
  catalog_unlock(catalog);
  return ok;
}

bool catalog_set_ready(Catalog *catalog, const Entry *entry, Error *error) {
  return catalog_change(
      catalog,
      "UPDATE traces SET state = 'ready', progress = 1, importer = NULL, summary = ?,"
      " recipe = NULL, fingerprint = ?, checksum = ?, source_name = ?, recorded_ms = ?"
      " WHERE id = ?",
      VALUES(text_value(buffer_text(&entry->summary)), optional_string(entry->fingerprint),
             optional_string(entry->checksum.text), optional_string(entry->source_name),
             integer_value(entry->recorded_ms), string_value(entry->id.text)),
      ERROR_CANCELLED, error);
}

bool catalog_set_failed(Catalog *catalog, TraceId id, const Error *cause, Error *error) {
  return catalog_change(catalog,
                        "UPDATE traces SET state = 'failed', importer = NULL, error_code = ?,"
                        " error_message = ? WHERE id = ?",
                        VALUES(string_value(error_code_name(cause->code)),
                               string_value(cause->message), string_value(id.text)),
                        ERROR_CANCELLED, error);
}

bool catalog_set_naming(Catalog *catalog, const Entry *entry, Error *error) {
  return catalog_change(
      catalog,
      "UPDATE traces SET name = ?, tags = ?, recorded_ms = ?, recorded_is_given = ? WHERE id = ?",
      VALUES(string_value(entry->name), optional_string(entry->tags.text),
             integer_value(entry->recorded_ms), integer_value(entry->recorded_is_given),
             string_value(entry->id.text)),
      ERROR_CANCELLED, error);
}

bool catalog_list_as_latest(Catalog *catalog, TraceId id, Error *error) {
  return catalog_change(
      catalog,
      "UPDATE traces SET listed = 1, serial = (SELECT max(serial) + 1 FROM traces)"
      " WHERE id = ?",
      VALUES(string_value(id.text)), ERROR_CANCELLED, error);
}

bool catalog_set_recipe(Catalog *catalog, TraceId id, Text recipe, Error *error) {
  return catalog_change(catalog, "UPDATE traces SET recipe = ? WHERE id = ?",
                        VALUES(blob_value(recipe), string_value(id.text)), ERROR_NONE, error);
}

bool catalog_read_recipe(Catalog *catalog, TraceId id, Buffer *out, Error *error) {
  catalog_lock(catalog);
  sqlite3_stmt *row = db_prepare(catalog->db, "SELECT recipe FROM traces WHERE id = ?",
                                 VALUES(string_value(id.text)), error);
  if (db_step(row, error)) buffer_add(out, db_column_text(row, 0));
  sqlite3_finalize(row);
  catalog_unlock(catalog);
  return !error_occurred(error) && buffer_check(out, error);
}

bool catalog_remove(Catalog *catalog, TraceId id, Error *error) {
  return catalog_change(catalog, "DELETE FROM traces WHERE id = ?1 OR run_id = ?1",
                        VALUES(string_value(id.text)), ERROR_NONE, error);
}

bool catalog_count(Catalog *catalog, TraceState state, int64_t *count, Error *error) {
  return select_integer(catalog,
                        "SELECT count(*) FROM traces WHERE listed AND state = ? AND NOT " IS_RUN,
                        VALUES(string_value(trace_state_name(state))), count, error);
}

bool catalog_has_watched(Catalog *catalog, const char *path, const char *version, Error *error) {
  int64_t has;
  return select_integer(catalog, "SELECT 1 FROM watched WHERE path = ? AND version = ?",
                        VALUES(string_value(path), string_value(version)), &has, error) &&
         has;
}

bool catalog_add_watched(Catalog *catalog, const char *path, const char *version, TraceId id,
                         Error *error) {
  if (!catalog_begin(catalog, error)) return false;
  bool ok = catalog_change(catalog, "REPLACE INTO watched VALUES (?, ?)",
                           VALUES(string_value(path), string_value(version)), ERROR_NONE, error) &&
            catalog_change(catalog,
                           "UPDATE traces SET needs_grouping = 1,"
                           " recipe = iif(state = 'ready', NULL, x'') WHERE id = ?",
                           VALUES(string_value(id.text)), ERROR_NONE, error);
  return catalog_end(catalog, ok, error);
}

void catalog_close(Catalog *catalog) {
  if (!catalog) return;
  sqlite3_close(catalog->db);
  free(catalog);
}
