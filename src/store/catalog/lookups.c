// The functions of catalog.h that read entries.
#include <stdio.h>

#include "store/catalog/connection.h"

#define SELECT_ENTRY                                                                          \
  "SELECT serial, id, name, created_ms, listed, path, fingerprint, state, progress, "         \
  "error_code, error_message, summary, tags, sha256, checksum, source_name,"                  \
  " recipe NOT NULL, crashes, kills, recorded_ms, recorded_is_given, needs_grouping, run_id," \
  " rank_count, run_version" RANK_INFO_COLUMNS " FROM traces "

#define IS_RUN "path IS '" RUN_PATH "'"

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
  sqlite3 *db = catalog_lock(catalog);
  sqlite3_stmt *row = db_prepare(db, sql, values, count, error);
  bool found = db_step(row, error) && read_entry(row, entry, error);
  sqlite3_finalize(row);
  catalog_unlock(catalog);
  return found;
}

static bool select_integer(Catalog *catalog, const char *sql, const Value *values, size_t count,
                           int64_t *result, Error *error) {
  sqlite3 *db = catalog_lock(catalog);
  sqlite3_stmt *row = db_prepare(db, sql, values, count, error);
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
  sqlite3 *db = catalog_connect_again(catalog, error);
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
  if (!select_integer(catalog, "SELECT 1 FROM traces WHERE " IS_UNDATED, NO_VALUES, &has_any,
                      error))
    return false;
  if (!has_any) return true;
  if (!catalog_begin(catalog, error)) return false;
  bool ok = visit_entries(catalog, NEXT_ENTRY("?2 IS NULL AND " IS_UNDATED), NULL_VALUE, visit,
                          context, error);
  return catalog_end(catalog, ok, error);
}

bool catalog_read_recipe(Catalog *catalog, TraceId id, Buffer *out, Error *error) {
  sqlite3 *db = catalog_lock(catalog);
  sqlite3_stmt *row = db_prepare(db, "SELECT recipe FROM traces WHERE id = ?",
                                 VALUES(string_value(id.text)), error);
  if (db_step(row, error)) buffer_add(out, db_column_text(row, 0));
  sqlite3_finalize(row);
  catalog_unlock(catalog);
  return !error_occurred(error) && buffer_check(out, error);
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
