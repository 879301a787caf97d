#include "export/chrome/threads.h"

#include "input/json/scan.h"

#define IS_MERGE "(SELECT count(*) > 1 FROM sources)"
#define PID "iif(" IS_MERGE " OR p.pid IS NULL, coalesce(p.id, 0), p.pid)"
#define TID "coalesce(t.tid, t.id, 0)"

static Text place_in(const ChromeThreads *tasks, const Buffer *ids, int64_t id) {
  bool exists = (uint64_t)id - 1 < BUFFER_COUNT(uint32_t, ids);
  return exists ? interner_key(&tasks->places, BUFFER_ITEMS(uint32_t, ids)[id - 1]) : TEXT("");
}

Text chrome_thread_place(const ChromeThreads *tasks, int64_t thread) {
  return place_in(tasks, &tasks->of_threads, thread);
}

Text chrome_track_place(const ChromeThreads *tasks, int64_t track) {
  return place_in(tasks, &tasks->of_tracks, track);
}

bool chrome_slice_is_async(const ChromeThreads *tasks, ScopeEntry track, Text category) {
  return tasks->parts_overflow && track.is_overflow &&
         text_equal(category, TEXT("user_annotation"));
}

// From the row's first two columns.
static void add_place(JsonWriter *json, sqlite3_stmt *row) {
  json_put_value(json, "pid", db_column(row, 0));
  json_put_value(json, "tid", db_column(row, 1));
}

static bool load_places(ChromeThreads *tasks, sqlite3 *db, const char *sql, Buffer *ids,
                        Error *error) {
  Buffer place = {0};
  sqlite3_stmt *rows = db_prepare(db, sql, NO_VALUES, error);
  while (db_step(rows, error)) {
    place.size = 0;
    JsonWriter json = json_writer(&place);
    add_place(&json, rows);
    uint32_t id = interner_add(&tasks->places, buffer_text(&place), error);
    if (!id || !buffer_check(&place, error) || !BUFFER_PUSH(ids, id)) break;
  }
  sqlite3_finalize(rows);
  buffer_free(&place);
  return buffer_check(ids, error) && !error_occurred(error);
}

// Not SQLite's json_valid, which says no when it runs out of memory.
static bool is_object_or_array(Value value, Buffer *padded) {
  if (value.type != VALUE_TEXT || !(json_is_object(value.text) || json_is_array(value.text)))
    return false;
  padded->size = 0;
  buffer_add(padded, value.text);
  const char *end = buffer_pad(padded) ? json_skip_accepted(padded->data) : NULL;
  return end && json_skip_space(end) == padded->data + padded->size;
}

// A file's own members, such as PyTorch's distributedInfo, which other tools look for.
static bool write_metadata(const Scope *scope, Output *output, JsonWriter *json, Error *error) {
  static const char MEMBERS[] =
      "SELECT key, value FROM metadata WHERE NOT " IS_MERGE
      " AND (SELECT format FROM sources) = 'chrome' AND key NOT IN ('baseTimeNanoseconds',"
      " 'traceEvents', 'samples', 'stackFrames', 'ph') GROUP BY key"
      " UNION ALL SELECT 'baseTimeNanoseconds', min(clock_base) FROM sources"
      " HAVING min(clock_base) IS NOT NULL";
  Buffer padded = {0};
  sqlite3_stmt *rows = db_prepare(scope->trace->db, MEMBERS, NO_VALUES, error);
  while (db_step(rows, error) && output_pass_on(output, error)) {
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

// Each row is a pid and tid, an id among `taken`, and then the values of metadata events, in
// columns that are named as `thread_name.name` is: the event, a dot, and its arg.
static bool write_names(const Scope *scope, const char *sql, const Buffer *taken, Output *output,
                        JsonWriter *json, Error *error) {
  enum { ID = 2, FIRST_VALUE };
  sqlite3_stmt *rows = db_prepare(scope->trace->db, sql, NO_VALUES, error);
  while (db_step(rows, error) && output_pass_on(output, error)) {
    if (!scope_takes(taken, sqlite3_column_int64(rows, ID))) continue;
    for (int i = FIRST_VALUE; i < sqlite3_column_count(rows); i++) {
      const char *name = sqlite3_column_name(rows, i);
      if (!name || sqlite3_column_type(rows, i) == SQLITE_NULL) continue;
      size_t dot = strcspn(name, ".");
      begin_metadata_event(json, (Text){name, dot});
      add_place(json, rows);
      end_metadata_event(json, name + dot + 1, db_column(rows, i));
    }
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

bool chrome_threads_begin(ChromeThreads *tasks, const Scope *scope, Output *output,
                          JsonWriter *json, Error *error) {
  static const char PROCESSES[] =
      "SELECT " PID ", 0, source_id, iif(" IS_MERGE ", coalesce(label, s.name) ||"
      " coalesce(': ' || p.name, '') || coalesce(' (' || pid || ')', ''), p.name)"
      " AS [process_name.name], labels AS [process_labels.labels],"
      " iif(" IS_MERGE ", p.id, sort_index) AS [process_sort_index.sort_index]"
      " FROM processes p JOIN sources s ON s.id = source_id";
  static const char THREADS[] =
      "SELECT " PID ", " TID ", t.id, t.name AS [thread_name.name],"
      " t.sort_index AS [thread_sort_index.sort_index]"
      " FROM threads t LEFT JOIN processes p ON p.id = process_id ORDER BY t.id";
  tasks->parts_overflow =
      selection_has_range(scope->selection) || selection_filters_frames(scope->selection);
  Path tracks = path_format("SELECT " PID ", iif(%d AND overflow_of, " TID
                            " || ' (overlapping ' || k.id || ')', " TID ")"
                            " FROM tracks k LEFT JOIN threads t ON t.id = thread_id"
                            " LEFT JOIN processes p ON p.id = k.process_id ORDER BY k.id",
                            tasks->parts_overflow);
  sqlite3 *db = scope->trace->db;
  json_begin_object(json, NULL);
  if (!write_metadata(scope, output, json, error)) return false;
  json_begin_array(json, "traceEvents");
  put_exporter_event(json);
  return load_places(tasks, db, THREADS, &tasks->of_threads, error) &&
         load_places(tasks, db, tracks.text, &tasks->of_tracks, error) &&
         write_names(scope, PROCESSES, &scope->sources, output, json, error) &&
         write_names(scope, THREADS, &scope->threads, output, json, error);
}

void chrome_threads_free(ChromeThreads *tasks) {
  interner_free(&tasks->places);
  BUFFERS_FREE(&tasks->of_threads, &tasks->of_tracks);
}
