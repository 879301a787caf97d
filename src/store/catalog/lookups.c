// The functions of catalog.h that read entries.
#include <stdio.h>

#include "store/catalog/selector_sql.h"

#define SELECT_COLUMNS                                                                        \
  "SELECT serial, id, name, created_ms, listed, path, fingerprint, state, progress, "         \
  "error_code, error_message, summary, tags, sha256, checksum, source_name,"                  \
  " recipe NOT NULL, crashes, kills, recorded_ms, recorded_is_given, needs_grouping, run_id," \
  " rank_count, run_version" RANK_INFO_COLUMNS
#define SELECT_ENTRY SELECT_COLUMNS " FROM traces "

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

bool catalog_is_label(const char *id) {
  return text_starts_with(text_of(id), TEXT("name:")) ||
         text_starts_with(text_of(id), TEXT("tag:"));
}

static bool find_labelled(Catalog *catalog, const char *label, const char *compared, Entry *entry,
                          Error *error) {
  // clang-format off
  static const char FIND[] =
      "WITH compared AS MATERIALIZED (SELECT id, run_id, checksum, name, tags FROM traces"
      " WHERE id IN (SELECT value FROM json_each('[\"' || replace(?2, ' ', '\",\"') || '\"]'))) "
      SELECT_COLUMNS " FROM labels INDEXED BY labels_by_recorded"
      " CROSS JOIN traces AS t ON serial = label_serial"
      " WHERE label = ?1 AND listed AND state = 'ready' AND has_tags(tags, ?3)"
      " AND NOT EXISTS (SELECT 1 FROM compared AS c WHERE t.id IN (c.id, c.run_id)"
      "  OR t.run_id = c.id OR (t.checksum = c.checksum AND t.name = c.name AND t.tags IS c.tags))"
      " ORDER BY label_recorded_ms DESC, label_serial DESC LIMIT 1";
  // clang-format on
  bool is_name = *label == 'n';
  const char *kind = is_name ? "name" : "tag";
  const char *wanted = strchr(label, ':') + 1;
  if (!*wanted) return FAIL(error, ERROR_USAGE, "%s needs a %s after it", label, kind);
  Text first = {label, is_name ? strlen(label) : strcspn(label, ",")};  // of several tags
  return select_entry(
             catalog, FIND,
             VALUES(text_value(first), string_value(compared), string_value(is_name ? "" : wanted)),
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

// Runs one query on a connection of its own. That holds no lock which writers wait for, and does
// not see what they change, so no entry is visited twice. It frees `sql`.
static bool visit_snapshot(Catalog *catalog, Buffer *sql, const Value *values, size_t count,
                           EntryVisitor visit, void *context, Error *error) {
  buffer_pad(sql);
  sqlite3 *db = buffer_check(sql, error) ? catalog_connect_again(catalog, error) : NULL;
  sqlite3_stmt *rows = db ? db_prepare(db, sql->data, values, count, error) : NULL;
  buffer_free(sql);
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
  SelectorPlan plan;
  if (!selector_plan(catalog, selector, &plan, error)) return false;
  Buffer sql = {0};
  buffer_add(&sql, TEXT(SELECT_COLUMNS));
  const char *order = selector_write_by_recorded(&plan, &sql);
  buffer_printf(&sql, " ORDER BY %s LIMIT ?7", order);
  return visit_snapshot(catalog, &sql, VALUES(SELECTOR_VALUES(&plan), integer_value(-1)), visit,
                        context, error);
}

bool catalog_visit_listed(Catalog *catalog, CatalogPage page, EntryVisitor visit, void *context,
                          Error *error) {
  static const Selector ALL = {0};
  const Selector *selector = page.selector ? page.selector : &ALL;
  SelectorPlan plan;
  if (!selector_plan(catalog, selector, &plan, error)) return false;
  Buffer sql = {0};
  const char *serial = "serial";
  buffer_add(&sql, TEXT(SELECT_COLUMNS));
  if (page.run) {
    buffer_add(&sql, TEXT(" FROM traces INDEXED BY traces_by_run WHERE run_id = ?9"));
  } else if (page.shows_runs || !selector_is_empty(selector)) {
    serial = selector_write_by_serial(&plan, &sql);
  } else {
    buffer_add(&sql, TEXT(" FROM traces INDEXED BY traces_for_listing"
                          " WHERE listed AND NOT " IS_RUN));
  }
  buffer_printf(&sql,
                " AND %s < ?7 AND (?8 IS NULL OR id = ?8 OR instr(lower(name), lower(?8))"
                " OR instr(lower(tags), lower(?8))) ORDER BY %s DESC LIMIT ?10",
                serial, serial);
  return visit_snapshot(
      catalog, &sql,
      VALUES(SELECTOR_VALUES(&plan), integer_value(page.before ? page.before : INT64_MAX),
             string_value(page.search), string_value(page.run),
             integer_value(page.limit ? page.limit : -1)),
      visit, context, error);
}

// One query for each entry, so that no lock is held while the visitor runs.
#define NEXT_ENTRY(condition) \
  SELECT_ENTRY "WHERE serial < ?1 AND " condition " ORDER BY serial DESC LIMIT 1"

// `key` is bound to ?2 in the condition.
static bool visit_entries_before(Catalog *catalog, int64_t before, const char *sql, Value key,
                                 EntryVisitor visit, void *context, Error *error) {
  Entry entry = {0};
  while (select_entry(catalog, sql, VALUES(integer_value(before), key), &entry, error)) {
    before = entry.serial;
    if (!visit(context, &entry, error)) break;
  }
  entry_clear(&entry);
  return !error_occurred(error);
}

static bool visit_entries(Catalog *catalog, const char *sql, Value key, EntryVisitor visit,
                          void *context, Error *error) {
  return visit_entries_before(catalog, INT64_MAX, sql, key, visit, context, error);
}

bool catalog_visit_path(Catalog *catalog, const char *path, EntryVisitor visit, void *context,
                        Error *error) {
  return visit_entries(catalog, NEXT_ENTRY("path = ?2"), string_value(path), visit, context, error);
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
#define IS_OLDER "run_id IS NULL AND created_ms > 0 AND created_ms < ?2"
  int64_t newest;
  return catalog_select_integer(
             catalog, "SELECT max(serial) FROM traces INDEXED BY traces_by_age WHERE " IS_OLDER,
             VALUES(NULL_VALUE, integer_value(ms)), &newest, error) &&
         visit_entries_before(catalog, newest + 1,
                              SELECT_ENTRY
                              "NOT INDEXED WHERE serial < ?1 AND " IS_OLDER
                              " AND state IN ('ready', 'failed') ORDER BY serial DESC LIMIT 1",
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
  if (!catalog_select_integer(catalog, "SELECT 1 FROM traces WHERE " IS_UNDATED, NO_VALUES,
                              &has_any, error))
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
  return catalog_select_integer(catalog, "SELECT count FROM state_counts WHERE state = ?",
                                VALUES(string_value(trace_state_name(state))), count, error);
}

bool catalog_read_revision(Catalog *catalog, int64_t *revision, Error *error) {
  return catalog_select_integer(catalog, "SELECT revision FROM usage", NO_VALUES, revision, error);
}

bool catalog_has_watched(Catalog *catalog, const char *path, const char *version, Error *error) {
  int64_t has;
  return catalog_select_integer(catalog, "SELECT 1 FROM watched WHERE path = ? AND version = ?",
                                VALUES(string_value(path), string_value(version)), &has, error) &&
         has;
}
