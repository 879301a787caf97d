#include "export/chrome/threads.h"

#include "export/event_export.h"
#include "input/json/scan.h"

#define IS_MERGE "(SELECT count(*) > 1 FROM sources)"
// The format has only numbers to tell threads and processes apart, so a reused one gets a suffix.
#define OWN_PID \
  "iif(p.id IN (SELECT min(id) FROM processes GROUP BY pid), p.pid, p.pid || '#' || p.id)"
#define OWN_TID                                                                                 \
  "iif(t.id IN (SELECT min(id) FROM threads GROUP BY process_id, tid), t.tid, t.tid || '#' || " \
  "t.id)"
#define PID "iif(" IS_MERGE " OR p.pid IS NULL, coalesce(p.id, 0), " OWN_PID ")"
#define TID "coalesce(" OWN_TID ", t.id, 0)"

static Text find_pid_tid(const ChromeThreads *threads, const Buffer *ids, int64_t id) {
  bool exists = (uint64_t)id - 1 < BUFFER_COUNT(uint32_t, ids);
  return exists ? interner_key(&threads->pid_tids, BUFFER_ITEMS(uint32_t, ids)[id - 1]) : TEXT("");
}

Text chrome_thread_pid_tid(const ChromeThreads *threads, int64_t thread) {
  return find_pid_tid(threads, &threads->by_thread, thread);
}

Text chrome_track_pid_tid(const ChromeThreads *threads, int64_t track) {
  return find_pid_tid(threads, &threads->by_track, track);
}

bool chrome_slice_is_async(const ChromeThreads *threads, ScopeEntry track, Text category) {
  return threads->splits_overflow && track.is_overflow &&
         text_equal(category, TEXT("user_annotation"));
}

// Takes the pid and tid from the row's first two columns.
static void put_pid_tid(JsonWriter *json, sqlite3_stmt *row) {
  json_put_value(json, "pid", db_column(row, 0));
  json_put_value(json, "tid", db_column(row, 1));
}

static bool load_pid_tids(ChromeThreads *threads, sqlite3 *db, const char *sql, Buffer *ids,
                          Error *error) {
  Buffer pid_tid = {0};
  sqlite3_stmt *rows = db_prepare(db, sql, NO_VALUES, error);
  while (db_step(rows, error)) {
    pid_tid.size = 0;
    JsonWriter json = json_writer(&pid_tid);
    put_pid_tid(&json, rows);
    uint32_t id = interner_add(&threads->pid_tids, buffer_text(&pid_tid), error);
    if (!id || !buffer_check(&pid_tid, error) || !BUFFER_PUSH(ids, id)) break;
  }
  sqlite3_finalize(rows);
  buffer_free(&pid_tid);
  return buffer_check(ids, error) && !error_occurred(error);
}

// Avoids SQLite's json_valid, which reports valid JSON as invalid when it runs out of memory.
static bool is_object_or_array(Value value, Buffer *padded) {
  if (value.type != VALUE_TEXT || !(json_is_object(value.text) || json_is_array(value.text)))
    return false;
  padded->size = 0;
  buffer_add(padded, value.text);
  const char *end = buffer_pad(padded) ? json_skip_accepted(padded->data) : NULL;
  return end && json_skip_space(end) == padded->data + padded->size;
}

// Writes the original file's top-level members, such as PyTorch's distributedInfo, which other
// tools look for.
static bool write_metadata(const Scope *scope, Output *output, JsonWriter *json, Error *error) {
  static const char MEMBERS[] =
      "SELECT key, value FROM metadata WHERE NOT " IS_MERGE
      " AND (SELECT format FROM sources) = 'chrome' AND key NOT IN ('baseTimeNanoseconds',"
      " 'traceEvents', 'samples', 'stackFrames', 'ph') GROUP BY key"
      " UNION ALL SELECT 'baseTimeNanoseconds', min(clock_base) FROM sources"
      " HAVING min(clock_base) IS NOT NULL";
  Buffer padded = {0};
  sqlite3_stmt *rows = db_prepare(scope->trace->db, MEMBERS, NO_VALUES, error);
  while (db_step(rows, error) && output_flush_if_full(output, error)) {
    json_put_key(json, db_column_text(rows, 0));
    Value value = db_column(rows, 1);
    if (is_object_or_array(value, &padded)) {
      json_put_raw(json, NULL, value.text);
    } else {
      json_put_value(json, NULL, value);
    }
    json_break_line(json);
  }
  sqlite3_finalize(rows);
  buffer_check(&padded, error);
  buffer_free(&padded);
  return !error_occurred(error);
}

static void begin_metadata_event(JsonWriter *json, Text name) {
  json_break_line(json);
  json_begin_object(json, NULL);
  json_put_string(json, "ph", "M");
  json_put_text(json, "name", name);
}

// Ends a metadata event with its only arg.
static void end_metadata_event(JsonWriter *json, const char *arg, Value value) {
  json_begin_object(json, "args");
  json_put_value(json, arg, value);
  json_end_object(json);
  json_end_object(json);
}

static void put_exporter_event(JsonWriter *json) {
  begin_metadata_event(json, TEXT("exporter"));
  json_put_int(json, "pid", 0);
  json_put_int(json, "tid", 0);
  end_metadata_event(json, "name", string_value(PACKAGE_STRING));
}

// Writes metadata events for the rows of `sql`. A row has a pid, a tid and an id that `entries`
// must include. Each further column that is not NULL gives one event, and is named EVENT.ARG, as in
// `thread_name.name`.
static bool write_names(const Scope *scope, const char *sql, const Buffer *entries, Output *output,
                        JsonWriter *json, Error *error) {
  enum { ID = 2, FIRST_VALUE };
  sqlite3_stmt *rows = db_prepare(scope->trace->db, sql, NO_VALUES, error);
  while (db_step(rows, error) && output_flush_if_full(output, error)) {
    if (!scope_includes(entries, sqlite3_column_int64(rows, ID))) continue;
    for (int i = FIRST_VALUE; i < sqlite3_column_count(rows); i++) {
      const char *name = sqlite3_column_name(rows, i);
      if (!name || sqlite3_column_type(rows, i) == SQLITE_NULL) continue;
      size_t dot = strcspn(name, ".");
      begin_metadata_event(json, (Text){name, dot});
      put_pid_tid(json, rows);
      end_metadata_event(json, name + dot + 1, db_column(rows, i));
    }
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

bool chrome_threads_begin(ChromeThreads *threads, const Scope *scope, Output *output,
                          JsonWriter *json, Error *error) {
  static const char PROCESSES[] =
      "SELECT " PID ", 0, source_id, iif(" IS_MERGE ", " SOURCE_TITLE " ||"
      " coalesce(': ' || p.name, '') || coalesce(' (' || pid || ')', ''), p.name)"
      " AS [process_name.name], labels AS [process_labels.labels],"
      " iif(" IS_MERGE ", p.id, sort_index) AS [process_sort_index.sort_index]"
      " FROM processes p JOIN sources s ON s.id = source_id";
  static const char THREADS[] =
      "SELECT " PID ", " TID ", t.id, t.name AS [thread_name.name],"
      " t.sort_index AS [thread_sort_index.sort_index]"
      " FROM threads t LEFT JOIN processes p ON p.id = process_id ORDER BY t.id";
  threads->splits_overflow =
      selection_has_range(scope->selection) || selection_filters_frames(scope->selection);
  Path tracks = path_format("SELECT " PID ", iif(%d AND overflow_of, " TID
                            " || ' (overlapping ' || k.id || ')', " TID ")"
                            " FROM tracks k LEFT JOIN threads t ON t.id = thread_id"
                            " LEFT JOIN processes p ON p.id = k.process_id ORDER BY k.id",
                            threads->splits_overflow);
  sqlite3 *db = scope->trace->db;
  json_begin_object(json, NULL);
  if (!write_metadata(scope, output, json, error)) return false;
  json_begin_array(json, "traceEvents");
  put_exporter_event(json);
  return load_pid_tids(threads, db, THREADS, &threads->by_thread, error) &&
         load_pid_tids(threads, db, tracks.text, &threads->by_track, error) &&
         write_names(scope, PROCESSES, &scope->sources, output, json, error) &&
         write_names(scope, THREADS, &scope->threads, output, json, error);
}

void chrome_threads_free(ChromeThreads *threads) {
  interner_free(&threads->pid_tids);
  BUFFERS_FREE(&threads->by_thread, &threads->by_track);
}
