#include "fleet/lookups.h"

#include <stdio.h>

#include "store/catalog/catalog.h"

#define NEWEST_FIRST " ORDER BY recorded_ms DESC, created_ms DESC, serial DESC, id DESC"

// A search of `published`, with the part of its test that ClickHouse is not asked to make.
typedef struct Search {
  ClickHouse *server;
  Buffer condition;
  const char *order;
  size_t wanted;  // 0 for all
  bool with_summaries;
  bool (*accepts)(const struct Search *search, const Record *record);
  const char *glob;  // or NULL
  Interner passed_over;
} Search;

// The server's patterns differ from SQLite's, which the catalog uses.
static bool has_name(const Record *record, const char *glob) {
  char name[NAME_CAPACITY];
  snprintf(name, sizeof name, "%.*s", (int)record->name.size, record->name.data);
  return !glob || !strcmp(glob, name) || !sqlite3_strglob(glob, name);
}

static bool is_passed_over(const Search *search, Text key) {
  return interner_find(&search->passed_over, key);
}

// A run that has the name and tags stands for its files.
static bool is_selected(const Search *search, const Record *record) {
  return has_name(record, search->glob) && !is_passed_over(search, text_of(record->run_id.text));
}

static bool note_runs(Search *search, const Records *records, Error *error) {
  for (size_t i = 0; i < records_count(records); i++) {
    Record record = records_get(records, i);
    if (record.rank_count && has_name(&record, search->glob) &&
        !interner_add(&search->passed_over, text_of(record.id.text), error))
      return false;
  }
  return true;
}

// Fills `chosen` with the indexes of the first candidates that are accepted, as size_t.
static bool filter(const Search *search, const Records *candidates, Buffer *chosen, Error *error) {
  Interner ids = {0};
  chosen->size = 0;
  for (size_t i = 0; i < records_count(candidates); i++) {
    if (search->wanted && BUFFER_COUNT(size_t, chosen) == search->wanted) break;
    Record record = records_get(candidates, i);
    uint32_t known = interner_count(&ids);
    if (search->accepts(search, &record) && interner_add(&ids, KEY_OF(record.id), error) > known)
      BUFFER_PUSH(chosen, i);
  }
  interner_free(&ids);
  return buffer_check(chosen, error) && !error_occurred(error);
}

// Asks for ever more rows, until enough are accepted. Adds those in reverse order.
static bool run_search(Search *search, Records *records, Error *error) {
  enum { GROWTH = 8, MAX_LIMIT = 1 << 24 };
  Records candidates = {0};
  Buffer chosen = {0};
  bool ok = buffer_check(&search->condition, error);
  for (size_t limit = search->wanted; ok; limit *= GROWTH) {
    if (limit > MAX_LIMIT) limit = 0;
    Buffer rest = {0};
    buffer_add(&rest, TEXT("published WHERE "));
    buffer_add(&rest, buffer_text(&search->condition));
    buffer_add(&rest, text_of(search->order));
    if (limit) buffer_printf(&rest, " LIMIT %zu", limit * GROWTH);
    records_free(&candidates);
    // A run may have appeared since the runs were listed.
    ok = records_select(&candidates, search->server, &rest, search->with_summaries, error) &&
         (search->accepts != is_selected || note_runs(search, &candidates, error)) &&
         filter(search, &candidates, &chosen, error);
    if (!limit || records_count(&candidates) < limit * GROWTH ||
        BUFFER_COUNT(size_t, &chosen) == search->wanted)
      break;
  }
  for (size_t i = BUFFER_COUNT(size_t, &chosen); ok && i-- > 0;) {
    Record record = records_get(&candidates, BUFFER_ITEMS(size_t, &chosen)[i]);
    ok = records_add(records, &record, error);
  }
  records_free(&candidates);
  interner_free(&search->passed_over);
  BUFFERS_FREE(&chosen, &search->condition);
  return ok;
}

static void require_tags(Buffer *condition, const char *tags) {
  for (const char *at = tags; *at;) {
    Text tag = {at, strcspn(at, ",")};
    buffer_add(condition, TEXT(" AND has(tags, "));
    sql_add_text(condition, tag);
    buffer_add_char(condition, ')');
    at += tag.size + (at[tag.size] == ',');
  }
}

// Every id of a run counts, since a file may be shown with the id that it has on another server.
static bool find_runs(Search *search, Error *error) {
  Records runs = {0};
  Buffer rest = {0};
  buffer_add(&rest, TEXT("stored_traces FINAL WHERE rank_count > 0 AND "));
  buffer_add(&rest, buffer_text(&search->condition));
  bool ok =
      records_select(&runs, search->server, &rest, false, error) && note_runs(search, &runs, error);
  records_free(&runs);
  return ok;
}

bool fleet_select(ClickHouse *server, const Selector *selector, bool with_summaries,
                  Records *records, Error *error) {
  Search search = {server,         .order = NEWEST_FIRST, (size_t)selector->last,
                   with_summaries, is_selected,           selector->name};
  Buffer *condition = &search.condition;
  buffer_add(condition, TEXT("is_deleted = 0"));
  require_tags(condition, selector->tags.text);
  size_t literal_size = selector->name ? strcspn(selector->name, "*?[") : 0;
  if (literal_size) {
    buffer_printf(condition, " AND substring(name, 1, %zu) = ", literal_size);
    sql_add_text(condition, (Text){selector->name, literal_size});
  }
  find_runs(&search, error);
  if (selector->has_since)
    buffer_printf(condition, " AND recorded_ms >= %lld", (long long)selector->since_ms);
  if (selector->has_until)
    buffer_printf(condition, " AND recorded_ms <= %lld", (long long)selector->until_ms);
  // Under a budget, a long list spills to disk.
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  run_search(&search, records, error);
  return budget_end(&budget, error);
}

// What a repeated job leaves twice: the same file, under the same name and tags.
static Path repeat_key(const Record *record) {
  return path_format("%.*s %llx %llx", (int)record->content.size, record->content.data,
                     (unsigned long long)content_key(record->name),
                     (unsigned long long)content_key(record->tags.items));
}

static bool is_not_compared(const Search *search, const Record *record) {
  return !is_passed_over(search, KEY_OF(record->trace_key)) &&
         !is_passed_over(search, text_of(path_format("run %s", record->id.text).text)) &&
         !is_passed_over(search, text_of(record->run_id.text)) &&
         !is_passed_over(search, text_of(repeat_key(record).text));
}

static void note_compared(Interner *keys, const Record *record, Error *error) {
  interner_add(keys, KEY_OF(record->trace_key), error);
  if (record->rank_count) {
    interner_add(keys, text_of(record->id.text), error);
  } else if (record->content.size) {
    interner_add(keys, text_of(repeat_key(record).text), error);
  }
  if (*record->run_id.text)
    interner_add(keys, text_of(path_format("run %s", record->run_id.text).text), error);
}

static bool find_labelled(ClickHouse *server, const char *label, const Records *compared,
                          Records *records, Error *error) {
  bool is_name = *label == 'n';
  const char *kind = is_name ? "name" : "tag";
  const char *wanted = strchr(label, ':') + 1;
  if (!*wanted) return FAIL(error, ERROR_USAGE, "%s needs a %s after it", label, kind);
  Search search = {server, .order = NEWEST_FIRST, 1, true, is_not_compared};
  for (size_t i = 0; compared && i < records_count(compared); i++) {
    Record record = records_get(compared, i);
    note_compared(&search.passed_over, &record, error);
  }
  buffer_add(&search.condition, is_name ? TEXT("name = ") : TEXT("1"));
  if (is_name) {
    sql_add_text(&search.condition, text_of(wanted));
  } else {
    require_tags(&search.condition, wanted);
  }
  size_t count = records_count(records);
  return run_search(&search, records, error) &&
         (records_count(records) > count ||
          FAIL(error, ERROR_NOT_FOUND, "no published trace%s has the %s %s",
               compared ? " other than those compared" : "", kind, wanted));
}

static bool find_latest(ClickHouse *server, Records *records, Error *error) {
  Search search = {server, .order = " ORDER BY created_ms DESC, serial DESC", 1, true,
                   is_not_compared};
  buffer_add(&search.condition, TEXT("rank_count = 0"));
  size_t count = records_count(records);
  return run_search(&search, records, error) &&
         (records_count(records) > count || FAIL(error, ERROR_NOT_FOUND, "no trace is published"));
}

bool fleet_find(ClickHouse *server, const char *id, const Records *compared, Records *records,
                Error *error) {
  if (catalog_is_label(id)) return find_labelled(server, id, compared, records, error);
  if (!strcmp(id, "latest")) return find_latest(server, records, error);
  Records copies = {0};
  Buffer condition = {0};
  buffer_add(&condition, TEXT("id = "));
  sql_add_text(&condition, text_of(id));
  bool ok = records_find(&copies, server, &condition, error);
  bool is_found = false;
  for (size_t i = 0; ok && !is_found && i < records_count(&copies); i++) {
    Record record = records_get(&copies, i);
    is_found = !record.is_deleted && !strcmp(record.id.text, id);
    if (is_found) ok = records_add(records, &record, error);
  }
  records_free(&copies);
  return ok && (is_found || FAIL(error, ERROR_NOT_FOUND, "no published trace has the id %s", id));
}
