// Chrome trace events: slices, counters and flows. Samples become a flame chart of slices.
#include <assert.h>

#include "export/chrome/flows.h"
#include "store/tracefile/event_args.h"

// A span that has ended, and waits for its parent in case that has the very same times.
typedef struct {
  Span span;
  int64_t end;
  OwnTime own;
} Ended;

typedef struct {
  Stage stage;
  ChromeThreads threads;
  ChromeFlows flows;
  JsonWriter json;
  Text place;  // the "pid" and "tid" of the current events
  int64_t track;
  char scope;   // of their instants
  Buffer open;  // OwnTime, innermost last
  Buffer ended;
  Buffer args;
  EventScan slice;
} Writer;

// The format's times are in microseconds, so nanoseconds are written as thousandths.
static void begin_event(Writer *writer, char phase, Text name, Text category, int64_t ts) {
  JsonWriter *json = &writer->json;
  json_break_line(json);
  json_begin_object(json, NULL);
  json_put_text(json, "ph", (Text){&phase, 1});
  json_put_text(json, "name", name.data ? name : TEXT(""));
  if (category.data) json_put_text(json, "cat", category);
  json_put_members(json, writer->place);
  json_put_thousandths(json, "ts", ts);
}

static bool end_event(Writer *writer, Error *error) {
  json_end_object(&writer->json);
  return output_pass_on(writer->stage.export->output, error);
}

static bool find_slice(Writer *writer, int64_t id, Error *error) {
  return event_scan_find(&writer->slice, writer->stage.scope.trace, EVENTS_SLICES, id, error) &&
         writer->slice.block;
}

static void add_args(Writer *writer, Error *error) {
  if (args_of_slice(&writer->slice, &writer->args, error) &&
      !text_equal(buffer_text(&writer->args), TEXT("{}"))) {
    json_put_raw(&writer->json, "args", buffer_text(&writer->args));
  }
}

// The operations on one track do not overlap, so they can share an id.
static bool write_async(Writer *writer, char phase, const Span *span, int64_t ts, Error *error) {
  Frame frame = stage_frame(&writer->stage, span->node);
  begin_event(writer, phase, frame.name, frame.category.size ? frame.category : TEXT("async"), ts);
  json_begin_object(&writer->json, "id2");
  json_put_int_as_string(&writer->json, "local", writer->track);
  json_end_object(&writer->json);
  if (phase == 'b' && find_slice(writer, span->slice_id, error)) add_args(writer, error);
  return end_event(writer, error);
}

static bool open_async(void *writer, const Span *span, Error *error) {
  return write_async(writer, 'b', span, span->ts, error);
}

static bool close_async(void *writer, const Span *span, int64_t end, Error *error) {
  return write_async(writer, 'e', span, end, error);
}

static bool write_flow_points(Writer *writer, Error *error) {
  const Buffer *points = &writer->flows.points;
  for (size_t i = 0; i < BUFFER_COUNT(FlowPoint, points); i++) {
    FlowPoint point = BUFFER_ITEMS(FlowPoint, points)[i];
    begin_event(writer, point.phase, TEXT("flow"), TEXT("flow"), point.ts);
    json_put_int(&writer->json, "id", point.id);
    if (point.phase == 'f')
      json_put_string(&writer->json, "bp", "e");  // bind to the enclosing slice
    if (!end_event(writer, error)) return false;
  }
  return true;
}

static bool write_slice(Writer *writer, const Ended *ended, Error *error) {
  const Span *span = &ended->span;
  Frame frame = stage_frame(&writer->stage, span->node);
  ScopeEntry track = scope_entry(&writer->stage.scope.tracks, writer->track);
  if (chrome_slice_is_async(&writer->threads, track, frame.category)) {
    return open_async(writer, span, error) && close_async(writer, span, ended->end, error);
  }
  if (!chrome_flows_find(&writer->flows, span->continues ? 0 : span->slice_id, ended->own, error)) {
    return false;
  }
  int64_t dur = saturating_subtract(ended->end, span->ts);
  bool is_instant = !dur && !writer->flows.points.size;  // a flow cannot be bound to one
  begin_event(writer, is_instant ? 'i' : 'X', frame.name, frame.category, span->ts);
  if (is_instant) {
    json_put_text(&writer->json, "s", (Text){&writer->scope, 1});
  } else {
    json_put_thousandths(&writer->json, "dur", dur);
  }
  if (span->slice_id && find_slice(writer, span->slice_id, error)) add_args(writer, error);
  return end_event(writer, error) && write_flow_points(writer, error);
}

static bool write_ended(Writer *writer, Error *error) {
  for (const Ended *last; (last = BUFFER_LAST(Ended, &writer->ended));) {
    if (!write_slice(writer, last, error)) return false;
    writer->ended.size -= sizeof *last;
  }
  return true;
}

static bool open_span(void *context, const Span *span, Error *error) {
  Writer *writer = context;
  OwnTime own = own_time_from(span->ts);
  return BUFFER_PUSH(&writer->open, own) || FAIL_MEMORY(error);
}

// Children end first, but of two events with the same times the first is read as the parent.
static bool close_span(void *context, const Span *span, int64_t end, Error *error) {
  Writer *writer = context;
  const Ended *last = BUFFER_LAST(Ended, &writer->ended);
  bool is_twin = last && last->span.ts == span->ts && last->end == end;
  assert(writer->open.size);
  Ended ended = {*span, end, *BUFFER_LAST(OwnTime, &writer->open)};
  own_time_interrupt(&ended.own, end, end);
  if (is_twin) ended.own = last->own;
  writer->open.size -= sizeof ended.own;
  OwnTime *parent = BUFFER_LAST(OwnTime, &writer->open);
  if (parent) own_time_interrupt(parent, span->ts, end);
  if (end == span->ts) return write_slice(writer, &ended, error);  // it must not part two twins
  return (is_twin || write_ended(writer, error)) &&
         (BUFFER_PUSH(&writer->ended, ended) || FAIL_MEMORY(error));
}

// A counter's name is the event's, a space, and the arg's.
static bool write_counter(Writer *writer, Text name, Error *error) {
  const Scope *scope = &writer->stage.scope;
  const char *space = name.size ? memrchr(name.data, ' ', name.size) : NULL;
  Text event_name = space ? text_between(name.data, space) : TEXT("");
  Text key = space ? text_after(name, event_name.size + 1) : name;
  Bounds times = {scope->selection->start, saturating_subtract(scope->selection->end, 1)};
  EventScan scan = {0};
  bool ok =
      event_scan_start(&scan, scope->trace, EVENTS_COUNTERS,
                       (EventFilter){UNBOUNDED, {writer->track, writer->track}, times}, error);
  while (ok && scan.block) {
    begin_event(writer, 'C', event_name, NO_TEXT, event_column(&scan, COUNTER_TS, error));
    json_begin_object(&writer->json, "args");
    json_put_key(&writer->json, key);
    json_put_value(&writer->json, NULL,
                   number_from_columns(event_column(&scan, COUNTER_VALUE, error),
                                       event_column(&scan, COUNTER_IS_REAL, error)));
    json_end_object(&writer->json);
    ok = end_event(writer, error) && event_scan_next(&scan, error);
  }
  event_scan_stop(&scan);
  return ok;
}

static bool write_track(Writer *writer, Text kind, Text name, Error *error) {
  writer->place = chrome_track_place(&writer->threads, writer->track);
  if (text_equal(kind, TEXT("counter"))) return write_counter(writer, name, error);
  if (!stage_wants_slices(&writer->stage)) return true;
  SpanVisitor visitor = text_equal(kind, TEXT("async"))
                            ? (SpanVisitor){open_async, close_async, writer}
                            : (SpanVisitor){open_span, close_span, writer};
  writer->scope = *(text_equal(kind, TEXT("global"))    ? "g"
                    : text_equal(kind, TEXT("process")) ? "p"
                                                        : "t");
  return stage_replay_slices(&writer->stage, writer->track, OMIT_NOTHING, visitor) &&
         write_ended(writer, error);
}

static bool write_tracks(Writer *writer, Error *error) {
  const Scope *scope = &writer->stage.scope;
  sqlite3_stmt *rows =
      db_prepare(scope->trace->db, "SELECT id, kind, name FROM tracks", NO_VALUES, error);
  for (bool ok = true; ok && db_step(rows, error);) {
    writer->track = sqlite3_column_int64(rows, 0);
    ok = !scope_takes(&scope->tracks, writer->track) ||
         write_track(writer, db_column_text(rows, 1), db_column_text(rows, 2), error);
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

// Beside a source's slices they would count the same time twice, so there they have to be asked
// for.
static bool write_samples(Writer *writer, Error *error) {
  static const char THREADS[] =
      "SELECT t.id, source_id IN (SELECT source_id FROM tracks WHERE kind = 'thread'"
      "  AND id IN (SELECT track_id FROM slice_totals WHERE dur))"
      " FROM threads t JOIN processes p ON p.id = process_id ORDER BY t.id";
  Stage *stage = &writer->stage;
  bool leaves_out = false;
  writer->scope = 't';
  writer->track = 0;
  sqlite3_stmt *rows = db_prepare(stage->scope.trace->db, THREADS, NO_VALUES, error);
  for (bool ok = true; ok && db_step(rows, error);) {
    int64_t thread = sqlite3_column_int64(rows, 0);
    Metric metric = stage_thread_metric(stage, thread);
    bool is_left_out = metric.id && sqlite3_column_int(rows, 1) && stage_wants_slices(stage);
    leaves_out |= is_left_out;
    writer->place = chrome_thread_place(&writer->threads, thread);
    ok = !metric.id || is_left_out ||
         (stage_replay_samples(stage, thread, metric.id,
                               (SpanVisitor){open_span, close_span, writer}) &&
          write_ended(writer, error));
  }
  sqlite3_finalize(rows);
  Buffer *note = stage->export->note;
  if (leaves_out) {
    buffer_printf(note, "%ssamples were left out; name their metric to export them",
                  note->size ? "; " : "");
  }
  return !error_occurred(error);
}

static bool check_metric(const Scope *scope, Error *error) {
  return scope_check_stacks(scope, error) &&
         (!scope_is_of_allocations(scope) ||
          FAIL(error, ERROR_USAGE, "chrome holds time, not %s; try pprof, speedscope or folded",
               scope->metric.name));
}

bool export_chrome(const Export *export) {
  Error *error = export->error;
  Writer writer = {.flows = {.stage = &writer.stage, .threads = &writer.threads},
                   .json = json_writer(&export->output->pending)};
  bool ok = stage_open(&writer.stage, export, "chrome") &&
            check_metric(&writer.stage.scope, error) &&
            chrome_threads_begin(&writer.threads, &writer.stage.scope, export->output, &writer.json,
                                 error) &&
            write_tracks(&writer, error) && write_samples(&writer, error);
  json_break_line(&writer.json);
  json_end_array(&writer.json);
  json_end_object(&writer.json);
  buffer_add_char(writer.json.out, '\n');
  event_scan_stop(&writer.slice);
  chrome_flows_free(&writer.flows);
  BUFFERS_FREE(&writer.open, &writer.ended, &writer.args);
  chrome_threads_free(&writer.threads);
  stage_free(&writer.stage);
  return ok;
}
