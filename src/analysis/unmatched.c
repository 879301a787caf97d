#include "analysis/unmatched.h"

#include <stdio.h>

#include "base/log.h"
#include "merge/ranks.h"

// In bytes. With these limits, a message has room for both sides of a comparison.
enum { MAX_NAME_SIZE = 48, MAX_LIST_SIZE = 160 };

// The columns of an option's query. The source is NULL unless the row counts only if that source is
// selected. The title is how to list the row, or NULL. The option's values are tried on the names.
enum { SOURCE, TITLE, FIRST_NAME };

typedef struct {
  Match match;
  const char *name;
  const char *plural;
  const char *sql;
} OptionQuery;

static const OptionQuery QUERIES[] = {
    // Consecutive ranks share a title, such as "0 to 7".
    {MATCH_RANK, "rank", "ranks",
     "SELECT NULL, min(n) OVER series || iif(min(n) OVER series = max(n) OVER series, '',"
     " ' to ' || max(n) OVER series), label"
     " FROM (SELECT n, label, n - dense_rank() OVER (ORDER BY n) AS missing"
     "  FROM (SELECT " SOURCE_RANK " AS n, label FROM sources) WHERE n IS NOT NULL)"
     " WINDOW series AS (PARTITION BY missing) ORDER BY n"},
    {MATCH_SOURCE, "source", "sources",
     "SELECT id, coalesce(label || ' (' || name || ')', name), name, label FROM sources"
     " ORDER BY " SOURCE_RANK ", id"},
    {MATCH_THREAD, "thread", "threads",
     "SELECT source_id, coalesce(nullif(t.name, ''), tid), t.name, CAST(tid AS TEXT), p.name,"
     " " THREAD_IDENTITY_COLUMNS " FROM threads t JOIN processes p ON p.id = process_id"
     " UNION ALL SELECT k.source_id, NULL, k.name, NULL, p.name, NULL, NULL, NULL, NULL"
     " FROM tracks k"
     " LEFT JOIN processes p ON p.id = process_id WHERE thread_id IS NULL"},
    {MATCH_HEAP, "heap", "heaps", "SELECT NULL, name, name FROM heaps"},
    {MATCH_CATEGORY, "category", "categories",
     "SELECT NULL, category, category FROM (SELECT DISTINCT category FROM frames)"
     " WHERE category <> '' ORDER BY category"},
};

// What the trace has for one option.
typedef struct {
  const OptionQuery *query;
  Buffer is_matched;  // bool, by the option's value
  size_t unmatched_count;
  Interner titles;
  bool is_narrowed;  // rows were passed over because their source is not selected
} Candidates;

static bool is_row_selected(const Scope *scope, Match match, sqlite3_stmt *row, Error *error) {
  enum { LABEL = FIRST_NAME + 1 };
  if (match == MATCH_SOURCE)
    return selection_has_rank(scope->selection, db_column_text(row, LABEL), error);
  return sqlite3_column_type(row, SOURCE) == SQLITE_NULL ||
         scope_includes(&scope->sources, sqlite3_column_int64(row, SOURCE));
}

static void match_row(Candidates *candidates, const Selection *selection, sqlite3_stmt *row,
                      Error *error) {
  Match match = candidates->query->match;
  bool *is_matched = BUFFER_ITEMS(bool, &candidates->is_matched);
  for (size_t i = 0; i < selection_count(selection, match); i++) {
    if (is_matched[i]) continue;
    is_matched[i] = criterion_matches_row(selection_criterion(selection, match, i), match, row,
                                          FIRST_NAME, error);
    candidates->unmatched_count -= is_matched[i];
  }
}

// Stops as soon as every value has matched.
static bool read_candidates(Candidates *candidates, const Scope *scope, Error *error) {
  Match match = candidates->query->match;
  candidates->unmatched_count = selection_count(scope->selection, match);
  if (!buffer_zero_extend(&candidates->is_matched, candidates->unmatched_count)) {
    return FAIL_MEMORY(error);
  }
  sqlite3_stmt *rows = db_prepare(scope->trace->db, candidates->query->sql, NO_VALUES, error);
  while (candidates->unmatched_count && db_step(rows, error)) {
    if (!is_row_selected(scope, match, rows, error)) {
      candidates->is_narrowed = true;
      continue;
    }
    match_row(candidates, scope->selection, rows, error);
    Text title = db_column_text(rows, TITLE);
    if (title.size) interner_add(&candidates->titles, title, error);
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

// Ranks are not quoted. The middle of a long name is left out, since paths differ at either end.
static void add_name(Buffer *out, Match match, Text name) {
  size_t head = name.size > MAX_NAME_SIZE ? MAX_NAME_SIZE / 2 : name.size;
  size_t tail = name.size > MAX_NAME_SIZE ? name.size - head : name.size;
  while (head && head < name.size && (name.data[head] & 0xC0) == 0x80) head--;
  while (tail < name.size && (name.data[tail] & 0xC0) == 0x80) tail++;
  const char *quote = match == MATCH_RANK ? "" : "'";
  buffer_printf(out, "%s%.*s%s%.*s%s", quote, (int)head, name.data, head < tail ? "..." : "",
                (int)(name.size - tail), name.data + tail, quote);
}

static void add_titles(Buffer *out, const Candidates *candidates) {
  uint32_t count = interner_count(&candidates->titles);
  size_t start = out->size;
  for (uint32_t id = 1; id <= count; id++) {
    size_t end = out->size;
    if (id > 1) buffer_add(out, TEXT(", "));
    add_name(out, candidates->query->match, interner_key(&candidates->titles, id));
    if (out->size - start <= MAX_LIST_SIZE) continue;
    out->size = end;
    buffer_printf(out, " and %u more", count - id + 1);
    return;
  }
  if (!count) buffer_add(out, TEXT("none"));
}

static void describe(Buffer *out, const Candidates *candidates, const Selection *selection,
                     bool is_base) {
  const OptionQuery *query = candidates->query;
  size_t first = 0;
  while (BUFFER_ITEMS(bool, &candidates->is_matched)[first]) first++;
  out->size = 0;
  buffer_printf(out, "%s ", query->name);
  add_name(out, query->match, selection_value(selection, query->match, first));
  if (candidates->unmatched_count > 1)
    buffer_printf(out, " and %zu more", candidates->unmatched_count - 1);
  buffer_printf(
      out, " %s nothing in the %s%s (%s: ", candidates->unmatched_count > 1 ? "match" : "matches",
      candidates->is_narrowed ? "selected part of the " : "", is_base ? "base" : "trace",
      query->plural);
  add_titles(out, candidates);
  buffer_add_char(out, ')');
}

// Describes one option: the first that matches nothing at all, or else the first with a value that
// does not match.
bool unmatched_add(Unmatched *unmatched, const Scope *scope, bool is_base, Error *error) {
  Buffer text = {0};
  bool selects_nothing = false;
  for (size_t i = 0; !selects_nothing && i < COUNT_OF(QUERIES); i++) {
    if (!selection_has(scope->selection, QUERIES[i].match)) continue;
    Candidates candidates = {&QUERIES[i], .is_narrowed = false};
    if (read_candidates(&candidates, scope, error) && candidates.unmatched_count) {
      selects_nothing = candidates.unmatched_count == candidates.is_matched.size;
      if (selects_nothing || !text.size) describe(&text, &candidates, scope->selection, is_base);
    }
    buffer_free(&candidates.is_matched);
    interner_free(&candidates.titles);
  }
  unmatched->selects_nothing |= selects_nothing;
  size_t used = strlen(unmatched->message);
  if (text.size && buffer_pad(&text)) {
    snprintf(unmatched->message + used, sizeof unmatched->message - used, "%s%s", used ? "; " : "",
             text.data);
  }
  buffer_check(&text, error);
  buffer_free(&text);
  return !error_occurred(error);
}

bool unmatched_find(Unmatched *unmatched, const AnalysisRequest *analysis, Error *error) {
  Trace *const traces[] = {[NEW] = analysis->trace, [BASE] = analysis->base};
  bool ok = true;
  for (int side = NEW; ok && side <= BASE && traces[side]; side++) {
    Scope scope;
    ok = scope_open(&scope, analysis, traces[side], NO_TEXT, error) &&
         unmatched_add(unmatched, &scope, side == BASE, error);
    scope_free(&scope);
  }
  return ok;
}

void unmatched_put(const Unmatched *unmatched, JsonWriter *json) {
  if (*unmatched->message) json_put_string(json, "unmatched", unmatched->message);
}

void unmatched_log(const Unmatched *unmatched) {
  if (*unmatched->message) log_line("%s", unmatched->message);
}
