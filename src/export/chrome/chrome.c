// Exports Chrome trace events in the JSON object form, as specified by Google's document "Trace
// Event Format". It writes slices with their args, counters and flows. Samples become a flame chart
// of slices.
#include <assert.h>

#include "export/chrome/flows.h"
#include "store/tracefile/event_args.h"

// A span that has ended but is not written yet, in case its parent has the same start and end.
typedef struct {
  Span span;
  int64_t end;
  SelfTime self;
} EndedSpan;

typedef struct {
  EventExport events;
  ChromeThreads threads;
  ChromeFlows flows;
  JsonWriter json;
  Text pid_tid;        // the "pid" and "tid" members of the current track or thread
  int64_t track;       // 0 while writing samples
  char instant_scope;  // the "s" of instant events: 'g', 'p' or 't'
  Buffer open;         // SelfTime of each open span, innermost last
  Buffer ended;        // EndedSpan, all with the same times, outermost last
  Buffer args;
  EventScan slice;
} Writer;

typedef struct {
  Text name;
  Text category;
} EventName;

static EventName name_of_span(const Writer *writer, const Span *span) {
  Frame frame = event_export_frame(&writer->events, span->node);
  return (EventName){frame.name, frame.category};
}

static void begin_event(Writer *writer, char phase, EventName event, int64_t ts) {
  JsonWriter *json = &writer->json;
  json_break_line(json);
  json_begin_object(json, NULL);
  json_put_text(json, "ph", (Text){&phase, 1});
  json_put_text(json, "name", event.name.data ? event.name : TEXT(""));
  if (event.category.data) json_put_text(json, "cat", event.category);
  json_put_members(json, writer->pid_tid);
  json_put_thousandths(json, "ts", ts);  // the format's times are in microseconds
}

static bool end_event(Writer *writer, Error *error) {
  json_end_object(&writer->json);
  output_note_data(writer->events.export->output);
  return output_flush_if_full(writer->events.export->output, error);
}

static bool find_slice(Writer *writer, int64_t id, Error *error) {
  return event_scan_find(&writer->slice, writer->events.scope.trace, EVENTS_SLICES, id, error) &&
         writer->slice.block;
}

static void add_args(Writer *writer, Error *error) {
  if (args_of_slice(&writer->slice, &writer->args, error) &&
      !text_equal(buffer_text(&writer->args), TEXT("{}"))) {
    json_put_raw(&writer->json, "args", buffer_text(&writer->args));
  }
}

// Async operations on one track never overlap, so the track id can serve as their id.
static bool write_async(Writer *writer, char phase, const Span *span, int64_t ts, Error *error) {
  EventName event = name_of_span(writer, span);
  if (!event.category.size) event.category = TEXT("async");
  begin_event(writer, phase, event, ts);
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
    begin_event(writer, point.phase, (EventName){TEXT("flow"), TEXT("flow")}, point.ts);
    json_put_int(&writer->json, "id", point.id);
    if (point.phase == 'f')
      json_put_string(&writer->json, "bp", "e");  // bind to the enclosing slice
    if (!end_event(writer, error)) return false;
  }
  return true;
}

static bool write_slice(Writer *writer, const EndedSpan *ended, Error *error) {
  const Span *span = &ended->span;
  EventName event = name_of_span(writer, span);
  ScopeEntry track = scope_entry(&writer->events.scope.tracks, writer->track);
  // Outside threads, the format has only instants and async slices.
  bool needs_async = writer->track && writer->instant_scope != 't' && ended->end > span->ts;
  if (needs_async || chrome_slice_is_async(&writer->threads, track, event.category)) {
    return open_async(writer, span, error) && close_async(writer, span, ended->end, error);
  }
  if (!chrome_flows_find(&writer->flows, span->continues ? 0 : span->slice_id, ended->self,
                         error)) {
    return false;
  }
  int64_t dur = saturating_subtract(ended->end, span->ts);
  bool is_instant = !dur && !writer->flows.points.size;  // flows cannot bind to instants
  begin_event(writer, is_instant ? 'i' : 'X', event, span->ts);
  if (is_instant) {
    json_put_text(&writer->json, "s", (Text){&writer->instant_scope, 1});
  } else {
    json_put_thousandths(&writer->json, "dur", dur);
  }
  if (span->slice_id && find_slice(writer, span->slice_id, error)) add_args(writer, error);
  return end_event(writer, error) && write_flow_points(writer, error);
}

static bool write_ended(Writer *writer, Error *error) {
  for (const EndedSpan *last; (last = BUFFER_LAST(EndedSpan, &writer->ended));) {
    if (!write_slice(writer, last, error)) return false;
    writer->ended.size -= sizeof *last;
  }
  return true;
}

static bool open_span(void *context, const Span *span, Error *error) {
  Writer *writer = context;
  SelfTime self = self_time_begin(span->ts);
  return BUFFER_PUSH(&writer->open, self) || FAIL_MEMORY(error);
}

// Events are written as they end, so children come before their parent. But when two events have
// the same start and end, viewers take the first to be the parent. Such spans are therefore
// collected in `ended` and written in reverse.
static bool close_span(void *context, const Span *span, int64_t end, Error *error) {
  Writer *writer = context;
  const EndedSpan *last = BUFFER_LAST(EndedSpan, &writer->ended);
  bool has_same_times = last && last->span.ts == span->ts && last->end == end;
  assert(writer->open.size);
  EndedSpan ended = {*span, end, *BUFFER_LAST(SelfTime, &writer->open)};
  self_time_interrupt(&ended.self, end, end);
  if (has_same_times) ended.self = last->self;
  writer->open.size -= sizeof ended.self;
  SelfTime *parent = BUFFER_LAST(SelfTime, &writer->open);
  if (parent) self_time_interrupt(parent, span->ts, end);
  // A zero-length span is written at once, so that it does not break up the spans in `ended`.
  if (end == span->ts) return write_slice(writer, &ended, error);
  return (has_same_times || write_ended(writer, error)) &&
         (BUFFER_PUSH(&writer->ended, ended) || FAIL_MEMORY(error));
}

// A counter track is named "EVENT ARG", so the name is split again at its last space.
static bool write_counter(Writer *writer, Text name, Error *error) {
  const Scope *scope = &writer->events.scope;
  const char *space = name.size ? memrchr(name.data, ' ', name.size) : NULL;
  Text event_name = space ? text_between(name.data, space) : TEXT("");
  Text key = space ? text_after(name, event_name.size + 1) : name;
  EventName event = {event_name, NO_TEXT};
  Bounds times = {scope->selection->start, saturating_subtract(scope->selection->end, 1)};
  EventScan scan = {0};
  bool ok =
      event_scan_start(&scan, scope->trace, EVENTS_COUNTERS,
                       (EventFilter){UNBOUNDED, {writer->track, writer->track}, times}, error);
  while (ok && scan.block) {
    begin_event(writer, 'C', event, event_column(&scan, COUNTER_TS, error));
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
  writer->pid_tid = chrome_track_pid_tid(&writer->threads, writer->track);
  if (text_equal(kind, TEXT("counter"))) return write_counter(writer, name, error);
  if (!event_export_wants_slices(&writer->events)) return true;
  SpanVisitor visitor = text_equal(kind, TEXT("async"))
                            ? (SpanVisitor){open_async, close_async, writer}
                            : (SpanVisitor){open_span, close_span, writer};
  writer->instant_scope = *(text_equal(kind, TEXT("global"))    ? "g"
                            : text_equal(kind, TEXT("process")) ? "p"
                                                                : "t");
  return event_export_replay_slices(&writer->events, writer->track, OMIT_NOTHING, visitor) &&
         write_ended(writer, error);
}

static bool write_tracks(Writer *writer, Error *error) {
  const Scope *scope = &writer->events.scope;
  sqlite3_stmt *rows =
      db_prepare(scope->trace->db, "SELECT id, kind, name FROM tracks", NO_VALUES, error);
  for (bool ok = true; ok && db_step(rows, error);) {
    writer->track = sqlite3_column_int64(rows, 0);
    ok = !scope_includes(&scope->tracks, writer->track) ||
         write_track(writer, db_column_text(rows, 1), db_column_text(rows, 2), error);
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

// If a source has slices, its samples would count the same time twice. They are then left out,
// unless their metric was requested.
static bool write_samples(Writer *writer, Error *error) {
  static const char THREADS[] =
      "SELECT t.id, source_id IN (SELECT source_id FROM tracks WHERE kind = 'thread'"
      "  AND id IN (SELECT track_id FROM slice_totals WHERE dur))"
      " FROM threads t JOIN processes p ON p.id = process_id ORDER BY t.id";
  EventExport *events = &writer->events;
  bool leaves_out = false;
  writer->instant_scope = 't';
  writer->track = 0;
  sqlite3_stmt *rows = db_prepare(events->scope.trace->db, THREADS, NO_VALUES, error);
  for (bool ok = true; ok && db_step(rows, error);) {
    int64_t thread = sqlite3_column_int64(rows, 0);
    Metric metric = event_export_thread_metric(events, thread);
    bool is_left_out =
        metric.id && sqlite3_column_int(rows, 1) && event_export_wants_slices(events);
    leaves_out |= is_left_out;
    writer->pid_tid = chrome_thread_pid_tid(&writer->threads, thread);
    ok = !metric.id || is_left_out ||
         (event_export_replay_samples(events, thread, metric.id,
                                      (SpanVisitor){open_span, close_span, writer}) &&
          write_ended(writer, error));
  }
  sqlite3_finalize(rows);
  Buffer *note = events->export->note;
  if (leaves_out) {
    buffer_printf(note, "%ssamples were left out; name their metric to export them",
                  note->size ? "; " : "");
  }
  if (events->has_stackless) {
    buffer_printf(note, "%ssamples without a stack became gaps", note->size ? "; " : "");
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
  Writer writer = {.flows = {.events = &writer.events, .threads = &writer.threads},
                   .json = json_writer(&export->output->pending)};
  bool ok = event_export_open(&writer.events, export, "chrome") &&
            check_metric(&writer.events.scope, error) &&
            chrome_threads_begin(&writer.threads, &writer.events.scope, export->output,
                                 &writer.json, error) &&
            write_tracks(&writer, error) && write_samples(&writer, error);
  json_break_line(&writer.json);
  json_end_array(&writer.json);
  json_end_object(&writer.json);
  buffer_add_char(writer.json.out, '\n');
  event_scan_stop(&writer.slice);
  chrome_flows_free(&writer.flows);
  BUFFERS_FREE(&writer.open, &writer.ended, &writer.args);
  chrome_threads_free(&writer.threads);
  event_export_free(&writer.events);
  return ok;
}
