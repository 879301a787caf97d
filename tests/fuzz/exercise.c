#include "exercise.h"

#include "analysis/timeline/timeline.h"
#include "export/export.h"
#include "harness.h"
#include "sql/query.h"

static void query(Trace *trace, Text input, Error *error) {
  static const char *const QUERIES[] = {
      "SELECT * FROM slices",      "SELECT * FROM samples",
      "SELECT * FROM allocations", "SELECT * FROM counters",
      "SELECT * FROM flows",       "SELECT * FROM slices WHERE name = 'a' AND ts > 0",
  };
  Text sql = text_of(QUERIES[choose(input, "query", COUNT_OF(QUERIES))]);
  Buffer rows = {0};
  Query *running = query_start(trace, sql, (QueryOptions){.format = ROWS_JSON}, error);
  if (running) query_write(running, &rows, SIZE_MAX, error);
  query_destroy(running);
  buffer_free(&rows);
}

static bool discard(void *context, Text bytes, Error *error) {
  (void)context, (void)bytes, (void)error;
  return true;
}

static void export(Trace *trace, Text input, Error *error) {
  static const char *const FORMATS[] = {"folded", "pprof", "speedscope", "chrome", "svg"};
  Selection selection = WHOLE_TRACE;
  // A range is added up from the events, and the whole from the stored totals.
  if (choose(input, "range", 2)) selection.start = 0;
  AnalysisRequest analysis = {trace, NULL, &selection, &(Progress){0}};
  Output output = {.write = discard};
  Buffer note = {0};
  export_run(export_format_named(FORMATS[choose(input, "format", COUNT_OF(FORMATS))]),
             &(Export){&analysis, "title", scratch_directory(), &output, &note, .error = error});
  buffer_free(&note);
  output_free(&output);
  selection_free(&selection);
}

static void view_timeline(Trace *trace, Text input, Error *error) {
  enum { MAX_TRACKS = 8 };
  TimeWindow window = {trace->start_ts, saturating_add(trace->end_ts, 1),
                       .width = choose(input, "width", 2) ? 4 : 100};
  if (window.end <= window.start) return;
  Buffer overview = {0};
  timeline_overview(trace, window, &overview, error);
  buffer_free(&overview);
  for (int64_t id = 1; id <= MAX_TRACKS && !error_occurred(error); id++) {
    Buffer slices = {0};
    Buffer counters = {0};
    if (timeline_slices(trace, id, window, &slices, error) &&
        timeline_samples(trace, id, window, &slices, error)) {
      timeline_counter(trace, id, window, &counters, error);
    }
    BUFFERS_FREE(&slices, &counters);
  }
}

void exercise_trace(Trace *trace, Text input, bool may_be_damaged) {
  static void (*const OPERATIONS[])(Trace *, Text, Error *) = {query, export, export,
                                                               view_timeline};
  Error error = {0};
  OPERATIONS[choose(input, "use", COUNT_OF(OPERATIONS))](trace, input, &error);
  bool is_allowed = error.code == ERROR_USAGE || error.code == ERROR_NEEDS_STACKS ||
                    (may_be_damaged && error.code == ERROR_DAMAGED_STORE);
  if (!is_allowed) REQUIRE_OK(&error);
}
