// Exports speedscope's JSON format, as specified by file-format-spec.ts in speedscope and by the
// schema that "$schema" names.
//
// Each thread gets an evented profile for each of its tracks of slices, and a sampled profile for
// its samples. Data without an order in time, such as allocations or an inverted tree, becomes a
// single sampled profile of totals.
#include "analysis/costs.h"
#include "export/event_export.h"

typedef struct {
  EventExport events;
  JsonWriter json;
  Buffer name;  // of the current profile
  Buffer path;  // ItemId

  // The current profile. It is only begun once it has an entry, because speedscope rejects empty
  // profiles.
  const char *unit;
  bool has_begun;
  Amount end_value;
} Writer;

static const char *unit_of(const Metric *metric) {
  if (!strcmp(metric->unit, "ns")) return "nanoseconds";
  return strcmp(metric->unit, "bytes") ? "none" : "bytes";
}

typedef enum { EVENTED, SAMPLED } ProfileType;

// Leaves the writer inside the array of events or samples.
static void begin_profile(Writer *writer, ProfileType type, int64_t start) {
  JsonWriter *json = &writer->json;
  json_break_line(json);
  json_begin_object(json, NULL);
  json_put_string(json, "type", type == EVENTED ? "evented" : "sampled");
  json_put_text(json, "name", buffer_text(&writer->name));
  json_put_string(json, "unit", writer->unit);
  json_put_int(json, "startValue", start);
  json_begin_array(json, type == EVENTED ? "events" : "samples");
  output_note_data(writer->events.export->output);
  writer->has_begun = true;
  writer->end_value = (Amount)start;
}

static bool end_profile(Writer *writer) {
  if (writer->has_begun) {
    json_end_array(&writer->json);
    json_put_value(&writer->json, "endValue", amount_value(writer->end_value));
    json_end_object(&writer->json);
  }
  writer->has_begun = false;
  return !error_occurred(writer->events.export->error);
}

static bool write_event(Writer *writer, bool opens, NodeId node, int64_t at, Error *error) {
  JsonWriter *json = &writer->json;
  if (!writer->has_begun) begin_profile(writer, EVENTED, at);
  ItemId item = call_tree_node(&writer->events.tree, node).item;
  json_begin_object(json, NULL);
  json_put_raw(json, "type", opens ? TEXT("\"O\"") : TEXT("\"C\""));
  json_put_int(json, "frame", item - 1);
  json_put_int(json, "at", at);
  json_end_object(json);
  return output_flush_if_full(writer->events.export->output, error);
}

static bool open_frame(void *writer, const Span *span, Error *error) {
  return write_event(writer, true, span->node, span->ts, error);
}

static bool close_frame(void *writer, const Span *span, int64_t end, Error *error) {
  ((Writer *)writer)->end_value = (Amount)end;
  return write_event(writer, false, span->node, end, error);
}

static bool write_stack(Writer *writer, NodeId node, int64_t ts, Amount value, Error *error) {
  const Export *export = writer->events.export;
  if (value < 0) return FAIL(error, ERROR_USAGE, "speedscope cannot hold negative values");
  if (!writer->has_begun) {
    bool is_timed = ts != NO_TIME && !strcmp(writer->unit, "nanoseconds");
    begin_profile(writer, SAMPLED, is_timed ? ts : 0);
  }
  call_tree_path(&writer->events.tree, node, export->analysis->selection->invert, &writer->path,
                 error);
  json_begin_array(&writer->json, NULL);
  for (size_t i = 0; i < BUFFER_COUNT(ItemId, &writer->path); i++) {
    json_put_int(&writer->json, NULL, BUFFER_ITEMS(ItemId, &writer->path)[i] - 1);
  }
  json_end_array(&writer->json);
  return output_flush_if_full(export->output, error);
}

// The format lists all stacks and then all weights, so the samples are read twice.
static void begin_weights(Writer *writer) {
  if (!writer->has_begun) return;
  json_end_array(&writer->json);
  json_begin_array(&writer->json, "weights");
}

static bool write_weight(Writer *writer, Amount value, Error *error) {
  json_put_value(&writer->json, NULL, amount_value(value));
  writer->end_value += value;
  return output_flush_if_full(writer->events.export->output, error);
}

static StackMapping mapping_of(const Writer *writer, int64_t stack) {
  return stack_mapping(&writer->events.mappings[OMIT_NOTHING], stack);
}

static bool write_sample_stack(void *writer, int64_t ts, int64_t stack, Amount value,
                               Error *error) {
  StackMapping mapping = mapping_of(writer, stack);
  return !mapping.is_kept || write_stack(writer, mapping.node, ts, value, error);
}

static bool write_sample_weight(void *writer, int64_t ts, int64_t stack, Amount value,
                                Error *error) {
  (void)ts;
  return !mapping_of(writer, stack).is_kept || write_weight(writer, value, error);
}

static bool write_samples(Writer *writer, int64_t thread) {
  EventExport *events = &writer->events;
  Error *error = events->export->error;
  Metric metric = event_export_thread_metric(events, thread);
  if (!metric.id) return !error_occurred(error);
  writer->unit = unit_of(&metric);
  if (!event_export_mappings(events, OMIT_NOTHING) ||
      !visit_samples(&events->scope, thread, metric.id, write_sample_stack, writer, error)) {
    return false;
  }
  begin_weights(writer);
  return visit_samples(&events->scope, thread, metric.id, write_sample_weight, writer, error) &&
         end_profile(writer);
}

static bool write_slices(Writer *writer, int64_t track) {
  ScopeEntry entry = scope_entry(&writer->events.scope.tracks, track);
  if (!entry.is_included || !event_export_wants_slices(&writer->events)) return true;
  writer->unit = "nanoseconds";
  return event_export_replay_slices(&writer->events, track,
                                    entry.is_overflow ? OMIT_ON_OVERFLOW : OMIT_ON_OWN_TRACK,
                                    (SpanVisitor){open_frame, close_frame, writer}) &&
         end_profile(writer);
}

static bool write_threads(Writer *writer) {
  static const char THREADS[] =
      "WITH named AS (SELECT t.id, iif((SELECT count(*) FROM sources) > 1,"
      "  " SOURCE_TITLE " || ': ', '') || coalesce(t.name, 'thread ' || tid, 'all') AS name"
      "  FROM threads t JOIN processes p ON p.id = process_id JOIN sources s ON s.id = source_id)"
      " SELECT n.id, k.id, n.name || iif(overflow_of, ' (overlapping)', '')"
      " FROM tracks k JOIN named n ON n.id = thread_id WHERE kind = 'thread'"
      " UNION ALL SELECT id, NULL, name FROM named ORDER BY 1, 2";
  Error *error = writer->events.export->error;
  sqlite3_stmt *rows = db_prepare(writer->events.scope.trace->db, THREADS, NO_VALUES, error);
  for (bool ok = true; ok && db_step(rows, error);) {
    writer->name.size = 0;
    buffer_add(&writer->name, db_column_text(rows, 2));
    int64_t track = sqlite3_column_int64(rows, 1);
    ok = track ? write_slices(writer, track) : write_samples(writer, sqlite3_column_int64(rows, 0));
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static bool write_totals(Writer *writer) {
  const Export *export = writer->events.export;
  Profile profile;
  bool ok =
      profile_build(&profile, export->analysis, NO_TEXT, &writer->events.tree, export->error) &&
      profile_check_stacks(&profile, export->error);
  writer->unit = unit_of(profile_metric(&profile));
  buffer_add(&writer->name, text_of(profile_metric(&profile)->name));
  size_t count = call_tree_size(&writer->events.tree);
  for (NodeId node = 0; ok && node < count; node++) {
    Amount value = profile_self(&profile, node);
    ok = value == 0 || write_stack(writer, node, NO_TIME, value, export->error);
  }
  begin_weights(writer);
  for (NodeId node = 0; ok && node < count; node++) {
    Amount value = profile_self(&profile, node);
    ok = value == 0 || write_weight(writer, value, export->error);
  }
  export->note->size = 0;
  if (ok) profile_summary_text(&profile, export->note);
  profile_free(&profile);
  return end_profile(writer);
}

static void put_frame(JsonWriter *json, const Frame *frame) {
  Text file = frame->file.size ? frame->file : frame->module;
  int64_t line = frame->line && !frame->start_column ? frame->line : frame->start_line;
  json_begin_object(json, NULL);
  json_put_text(json, "name", frame->name);
  if (file.size) json_put_text(json, "file", file);
  if (line) json_put_int(json, "line", line);
  if (frame->start_column) json_put_int(json, "col", frame->start_column);
  json_end_object(json);
}

static bool write_shared_frames(Writer *writer) {
  const Export *export = writer->events.export;
  const Items *items = &writer->events.tree.items;
  JsonWriter *json = &writer->json;
  json_break_line(json);
  json_begin_object(json, "shared");
  json_begin_array(json, "frames");
  for (ItemId item = 1;
       item <= items_count(items) && output_flush_if_full(export->output, export->error); item++) {
    Frame frame = item_frame(items, item);
    json_break_line(json);
    put_frame(json, &frame);
  }
  json_end_array(json);
  json_end_object(json);
  return !error_occurred(export->error);
}

static bool write_profiles(Writer *writer, const Export *export) {
  const AnalysisRequest *analysis = export->analysis;
  if (export->prefers_totals || !event_export_supports(analysis)) {
    writer->events = (EventExport){export, .tree = profile_tree(analysis, GROUP_BY_FRAME)};
    return write_totals(writer);
  }
  const Scope *scope = &writer->events.scope;
  if (!event_export_open(&writer->events, export, "speedscope") ||
      !scope_check_stacks(scope, export->error))
    return false;

  return scope_is_of_allocations(scope) ? write_totals(writer) : write_threads(writer);
}

bool export_speedscope(const Export *export) {
  Writer writer = {.json = json_writer(&export->output->pending)};
  JsonWriter *json = &writer.json;
  json_begin_object(json, NULL);
  json_put_string(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
  json_put_string(json, "exporter", PACKAGE_STRING);
  json_put_string(json, "name", export->title);
  json_begin_array(json, "profiles");
  bool ok = write_profiles(&writer, export);
  json_end_array(json);
  ok = ok && write_shared_frames(&writer) && buffer_check(&writer.name, export->error);
  json_end_object(json);
  buffer_add_char(json->out, '\n');
  event_export_free(&writer.events);
  BUFFERS_FREE(&writer.name, &writer.path);
  return ok;
}
