#include "multi/results.h"

#include <ctype.h>

#include "base/interner.h"
#include "base/row_spool.h"
#include "input/json/scan.h"
#include "input/json/small_json.h"

void results_init(Results *results, const char *directory) {
  Spool empty = {directory, .error = &results->failure};
  *results = (Results){.rows = empty, .traces = empty};
  budget_begin(&results->budget, BUDGET_QUERY);
  results->budget.account.never_waits = true;  // it holds a row at a time
  budget_switch(results->budget.outer);        // it is current only while a row is added
}

static bool add_to_spool(Results *results, Spool *spool, const Value *cells, size_t count,
                         Error *error) {
  Budget *before = budget_switch(&results->budget);
  row_spool_put(spool, cells, count);
  budget_check(&results->failure);
  budget_switch(before);
  return !error_occurred(&results->failure) || FAIL_WITH(error, &results->failure);
}

bool results_add_row(Results *results, const Value *cells, size_t count, Error *error) {
  return add_to_spool(results, &results->rows, cells, count, error);
}

bool results_add_trace(Results *results, const Entry *entry, Error *error) {
  Buffer scratch = {0};
  Text format = json_text(small_json_get(buffer_text(&entry->summary), "format"), &scratch);
  DateText recorded = entry_recorded(entry);
  DateText created = entry_created(entry);
  bool ok = buffer_check(&scratch, error) &&
            add_to_spool(results, &results->traces,
                         VALUES(string_value(entry->id.text), string_value(entry->name),
                                string_value(recorded.text), string_value(created.text),
                                text_value(format), string_value(entry->tags.text)),
                         error);
  buffer_free(&scratch);
  return ok;
}

// Appends a quoted name. One that is taken, in any case, becomes "name:1", as in a subquery.
static void add_column(Buffer *sql, Text name, Interner *taken, Error *error) {
  Buffer key = {0};
  for (size_t i = 0; i < name.size; i++) {
    buffer_add_char(&key, (char)tolower((unsigned char)name.data[i]));
  }
  for (int number = 1; !key.failed && interner_find(taken, buffer_text(&key)); number++) {
    key.size = name.size;
    buffer_printf(&key, ":%d", number);
  }
  if (buffer_check(&key, error) && interner_add(taken, buffer_text(&key), error)) {
    buffer_add_char(sql, '"');
    for (size_t i = 0; i < name.size; i++) {
      if (name.data[i] == '"') buffer_add_char(sql, '"');
      buffer_add_char(sql, name.data[i]);
    }
    buffer_add(sql, text_after(buffer_text(&key), name.size));
    buffer_add_char(sql, '"');
  }
  buffer_free(&key);
}

// The columns have no declared types, so that SQLite converts no value.
static bool create_results(SetUp *set_up, const RowCursor *header, Error *error) {
  enum { MAX_COLUMNS = 2000 };  // SQLite's limit
  if (header->count > MAX_COLUMNS) {
    return FAIL(error, ERROR_SQL, "the table results cannot have more than %d columns",
                MAX_COLUMNS);
  }
  Buffer sql = {0};
  Interner taken = {0};
  for (size_t i = 0; i < header->count; i++) {
    buffer_add(&sql, i ? TEXT(", ") : TEXT("CREATE TEMP TABLE results ("));
    add_column(&sql, header->cells[i].text, &taken, error);
  }
  buffer_printf(&sql, ")");
  bool ok = buffer_check(&sql, error) && !error_occurred(error) &&
            set_up_execute(set_up, sql.data, error);
  interner_free(&taken);
  buffer_free(&sql);
  return ok;
}

static bool prepare_insert(SetUp *set_up, const char *table, size_t count, Error *error) {
  Buffer sql = {0};
  buffer_printf(&sql, "INSERT OR IGNORE INTO %s VALUES (?", table);
  for (size_t i = 1; i < count; i++) buffer_add(&sql, TEXT(", ?"));
  buffer_printf(&sql, ")");
  bool ok = buffer_check(&sql, error) && set_up->prepare(set_up, sql.data, error);
  buffer_free(&sql);
  return ok;
}

static bool insert_rows(SetUp *set_up, const char *table, RowCursor *rows, Error *error) {
  bool ok = true;
  for (bool is_first = true; ok && row_cursor_next(rows); is_first = false) {
    ok = (!is_first || prepare_insert(set_up, table, rows->count, error)) &&
         set_up->run(set_up, rows->cells, rows->count, error);
  }
  return ok;
}

bool results_create_tables(void *context, SetUp *set_up, Error *error) {
  static const char CREATE_TRACES[] =
      "CREATE TEMP TABLE traces (id TEXT UNIQUE, name TEXT, recorded TEXT, created TEXT,"
      " format TEXT, tags TEXT)";
  Results *results = context;
  RowCursor rows = row_spool_read(&results->rows);
  RowCursor traces = row_spool_read(&results->traces);
  bool ok = set_up_execute(set_up, "BEGIN", error) &&
            set_up_execute(set_up, CREATE_TRACES, error) &&
            insert_rows(set_up, "traces", &traces, error) && row_cursor_next(&rows) &&
            create_results(set_up, &rows, error) && insert_rows(set_up, "results", &rows, error) &&
            set_up_execute(set_up, "COMMIT", error);
  row_cursor_free(&rows);
  row_cursor_free(&traces);
  return error_occurred(&results->failure) ? FAIL_WITH(error, &results->failure) : ok;
}

void results_free(Results *results) {
  spool_free(&results->rows);
  spool_free(&results->traces);
  budget_release(&results->budget);
}
