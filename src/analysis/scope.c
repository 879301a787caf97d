#include "analysis/scope.h"

#include <stdio.h>

#include "store/tracefile/column_codec.h"

Metric metric_in_row(sqlite3_stmt *row, int first) {
  Metric metric = {.id = sqlite3_column_int64(row, first)};
  Text name = db_column_text(row, first + 1);
  Text unit = db_column_text(row, first + 2);
  snprintf(metric.name, sizeof metric.name, "%s", name.data ? name.data : "");
  snprintf(metric.unit, sizeof metric.unit, "%s", unit.data ? unit.data : "");
  return metric;
}

static bool fail_no_metric(const Scope *scope, bool is_base, Text name, Error *error) {
  sqlite3_stmt *row =
      db_prepare(scope->trace->db, "SELECT coalesce(group_concat(name, ', '), 'none') FROM metrics",
                 NO_VALUES, error);
  if (db_step(row, error)) {
    error_set(error, ERROR_USAGE, "the %s has no metric '%.*s'; it has %s",
              is_base ? "base" : "trace", (int)min_size(name.size, 100), name.data,
              db_column_text(row, 0).data);
  }
  sqlite3_finalize(row);
  return false;
}

static bool find_metric(Scope *scope, bool is_base, Text name, Error *error) {
  sqlite3_stmt *row =
      db_prepare(scope->trace->db,
                 "SELECT id, name, unit FROM metrics WHERE name = ?1 OR (?1 = '' AND is_default)",
                 VALUES(text_value(name.size ? name : TEXT(""))), error);
  if (db_step(row, error)) scope->metric = metric_in_row(row, 0);
  sqlite3_finalize(row);
  if (!scope->metric.id && name.size) return fail_no_metric(scope, is_base, name, error);
  return !error_occurred(error);
}

bool criterion_matches_row(const Criterion *criterion, Match match, sqlite3_stmt *row, int first,
                           Error *error) {
  int end = sqlite3_column_count(row) - (match == MATCH_THREAD ? THREAD_IDENTITY_COLUMN_COUNT : 0);
  if (criterion->identity) return identity_matches_thread(criterion->identity, row, end);
  for (int i = first; i < end; i++) {
    if (pattern_matches(criterion->pattern, db_column_text(row, i), error)) return true;
  }
  return false;
}

// Fills `entries` from the rows of `sql`, whose columns are those of the enum below. An entry is
// included if a value of the option `match` matches it, or there is no such value, and if
// `owners` is NULL or includes its owner.
static bool load_entries(Scope *scope, const char *sql, Match match, const Buffer *owners,
                         Buffer *entries, Error *error) {
  enum { ID, IS_CALL_STACK, IS_OVERFLOW, OWNER, FIRST_NAME };
  ScopeEntry entry = {0};
  BUFFER_PUSH(entries, entry);
  sqlite3_stmt *rows = db_prepare(scope->trace->db, sql, NO_VALUES, error);
  while (buffer_check(entries, error) && db_step(rows, error)) {
    if ((uint64_t)sqlite3_column_int64(rows, ID) != BUFFER_COUNT(ScopeEntry, entries)) {
      (void)FAIL_DAMAGED(error, "a source, thread, track or heap is missing");
      break;
    }
    bool matches = !selection_has(scope->selection, match);
    for (size_t i = 0; !matches && i < selection_count(scope->selection, match); i++) {
      matches = criterion_matches_row(selection_criterion(scope->selection, match, i), match, rows,
                                      FIRST_NAME, error);
    }
    entry = (ScopeEntry){
        matches && (!owners || scope_includes(owners, sqlite3_column_int64(rows, OWNER))),
        sqlite3_column_int(rows, IS_CALL_STACK), sqlite3_column_int(rows, IS_OVERFLOW)};
    BUFFER_PUSH(entries, entry);
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static bool find_call_graphs(Scope *scope, Error *error) {
  sqlite3_stmt *rows = db_prepare(
      scope->trace->db, "SELECT DISTINCT source_id FROM function_totals WHERE metric_id = ?",
      VALUES(integer_value(scope->metric.id)), error);
  while (db_step(rows, error)) {
    scope->has_call_graphs |= scope_includes(&scope->sources, sqlite3_column_int64(rows, 0));
  }
  sqlite3_finalize(rows);
  // Call graphs have no threads, so any thread filter excludes them.
  scope->has_call_graphs &= !selection_has(scope->selection, MATCH_THREAD);
  return !error_occurred(error);
}

bool scope_check_options(const Selection *selection, bool has_base, Error *error) {
  if (selection->callers_of.data && selection->callees_of.data) {
    return FAIL(error, ERROR_USAGE, "ask for callers or for callees, not both");
  }
  if (selection->normalize && !has_base) {
    return FAIL(error, ERROR_USAGE, "normalize needs a base to compare with");
  }
  return selection->end >= selection->start || FAIL(error, ERROR_USAGE, "end lies before start");
}

bool scope_open(Scope *scope, const AnalysisRequest *analysis, Trace *trace, Text metric,
                Error *error) {
  static const char RANKS[] = "SELECT id, 0, 0, 0, label FROM sources ORDER BY id";
  static const char SOURCES[] = "SELECT id, 0, 0, id, name, label FROM sources ORDER BY id";
  static const char THREADS[] =
      "SELECT t.id, 0, 0, source_id, t.name, CAST(tid AS TEXT), p.name, " THREAD_IDENTITY_COLUMNS
      " FROM threads t JOIN processes p ON p.id = process_id ORDER BY t.id";
  static const char TRACKS[] =
      "SELECT k.id, kind = 'thread', overflow_of IS NOT NULL, k.source_id,"
      " coalesce(t.name, k.name), CAST(tid AS TEXT), p.name, " THREAD_IDENTITY_COLUMNS
      " FROM tracks k"
      " LEFT JOIN threads t ON t.id = thread_id LEFT JOIN processes p ON p.id = k.process_id"
      " ORDER BY k.id";
  static const char HEAPS[] = "SELECT id, 0, 0, 0, name FROM heaps ORDER BY id";
  const Selection *selection = analysis->selection;
  *scope = (Scope){.trace = trace, .selection = selection, .progress = analysis->progress};
  if (!scope_check_options(selection, analysis->base != NULL, error)) return false;
  Buffer ranks = {0};
  bool ok = find_metric(scope, trace != analysis->trace, metric, error) &&
            load_entries(scope, RANKS, MATCH_RANK, NULL, &ranks, error) &&
            load_entries(scope, SOURCES, MATCH_SOURCE, &ranks, &scope->sources, error) &&
            load_entries(scope, THREADS, MATCH_THREAD, &scope->sources, &scope->threads, error) &&
            load_entries(scope, TRACKS, MATCH_THREAD, &scope->sources, &scope->tracks, error) &&
            load_entries(scope, HEAPS, MATCH_HEAP, NULL, &scope->heaps, error) &&
            find_call_graphs(scope, error);
  buffer_free(&ranks);
  return ok;
}

bool scope_check_stacks(const Scope *scope, Error *error) {
  return !scope->has_call_graphs ||
         FAIL(error, ERROR_NEEDS_STACKS,
              "this needs full stacks, and the recording has only totals and a call graph. top, "
              "callers and callees work without filters, and a flame graph is estimated (--format "
              "svg). For stacks, record with perf, py-spy, stackprof's `raw: true`, or test-prof's "
              "TEST_STACK_PROF=raw");
}

void scope_free(Scope *scope) {
  BUFFERS_FREE(&scope->sources, &scope->threads, &scope->tracks, &scope->heaps);
}
