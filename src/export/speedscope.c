// A profile for each thread: evented for its slices, sampled for its samples. What has no order in
// time, such as memory or an inverted tree, becomes one sampled profile of totals.
#include "analysis/costs.h"
#include "base/escape.h"
#include "export/stage.h"

typedef struct {
  Stage stage;
  Buffer *out;
  Buffer name;  // of the profile to come
  Buffer path;
  size_t profile_count;

  // Of the current profile, which is begun by its first entry, since speedscope refuses empty ones.
  const char *unit;
  size_t entry_count;
  Amount end_value;
} Writer;

static const char *unit_of(const Metric *metric) {
  if (!strcmp(metric->unit, "ns")) return "nanoseconds";
  return strcmp(metric->unit, "bytes") ? "none" : "bytes";
}

static void begin_entry(Writer *writer, bool is_event, int64_t start) {
  Buffer *out = writer->out;
  if (writer->entry_count++) {
    buffer_add_char(out, ',');
    return;
  }
  buffer_printf(out, "%s\n{\"type\":\"%s\",\"name\":", writer->profile_count++ ? "," : "",
                is_event ? "evented" : "sampled");
  escape_json(out, buffer_text(&writer->name));
  buffer_printf(out, ",\"unit\":\"%s\",\"startValue\":%lld,\"%s\":[", writer->unit,
                (long long)start, is_event ? "events" : "samples");
  writer->end_value = (Amount)start;
}

static bool end_profile(Writer *writer) {
  if (writer->entry_count) {
    buffer_add(writer->out, TEXT("],\"endValue\":"));
    escape_json_value(writer->out, amount_value(writer->end_value));
    buffer_add_char(writer->out, '}');
  }
  writer->entry_count = 0;
  return !error_occurred(writer->stage.export->error);
}

static bool write_event(Writer *writer, Text start, NodeId node, int64_t at, Error *error) {
  begin_entry(writer, true, at);
  buffer_add(writer->out, start);
  buffer_add_int(writer->out, call_tree_node(&writer->stage.tree, node).item - 1);
  buffer_add(writer->out, TEXT(",\"at\":"));
  buffer_add_int(writer->out, at);
  buffer_add_char(writer->out, '}');
  return output_pass_on(writer->stage.export->output, error);
}

static bool open_frame(void *writer, const Span *span, Error *error) {
  return write_event(writer, TEXT("{\"type\":\"O\",\"frame\":"), span->node, span->ts, error);
}

static bool close_frame(void *writer, const Span *span, int64_t end, Error *error) {
  ((Writer *)writer)->end_value = (Amount)end;
  return write_event(writer, TEXT("{\"type\":\"C\",\"frame\":"), span->node, end, error);
}

static bool write_stack(Writer *writer, NodeId node, int64_t ts, Amount value, Error *error) {
  const Export *export = writer->stage.export;
  if (value < 0) return FAIL(error, ERROR_USAGE, "speedscope cannot hold negative values");
  bool is_timed = ts != NO_TIME && !strcmp(writer->unit, "nanoseconds");
  begin_entry(writer, false, is_timed ? ts : 0);
  call_tree_path(&writer->stage.tree, node, export->analysis->selection->invert, &writer->path,
                 error);
  buffer_add_char(writer->out, '[');
  for (size_t i = 0; i < BUFFER_COUNT(ItemId, &writer->path); i++) {
    if (i) buffer_add_char(writer->out, ',');
    buffer_add_int(writer->out, BUFFER_ITEMS(ItemId, &writer->path)[i] - 1);
  }
  buffer_add_char(writer->out, ']');
  return output_pass_on(export->output, error);
}

// The weights follow all stacks, so the samples are gone through twice.
static void begin_weights(Writer *writer) {
  if (writer->entry_count) buffer_add(writer->out, TEXT("],\"weights\":["));
  writer->entry_count = 0;
}

static bool write_weight(Writer *writer, Amount value, Error *error) {
  if (writer->entry_count++) buffer_add_char(writer->out, ',');
  escape_json_value(writer->out, amount_value(value));
  writer->end_value += value;
  return output_pass_on(writer->stage.export->output, error);
}

static const StackMapping *store_path(const Writer *writer, int64_t stack) {
  return BUFFER_ITEMS(StackMapping, &writer->stage.mappings[OMIT_NOTHING]) + stack;
}

static bool write_sample_stack(void *writer, int64_t ts, int64_t stack, Amount value,
                               Error *error) {
  const StackMapping *place = store_path(writer, stack);
  return !place->is_kept || write_stack(writer, place->node, ts, value, error);
}

static bool write_sample_weight(void *writer, int64_t ts, int64_t stack, Amount value,
                                Error *error) {
  (void)ts;
  return !store_path(writer, stack)->is_kept || write_weight(writer, value, error);
}

static bool write_samples(Writer *writer, int64_t thread) {
  Stage *stage = &writer->stage;
  Error *error = stage->export->error;
  Metric metric = stage_thread_metric(stage, thread);
  if (!metric.id) return !error_occurred(error);
  writer->unit = unit_of(&metric);
  if (!stage_mappings(stage, OMIT_NOTHING) ||
      !visit_samples(&stage->scope, thread, metric.id, write_sample_stack, writer, error)) {
    return false;
  }
  begin_weights(writer);
  return visit_samples(&stage->scope, thread, metric.id, write_sample_weight, writer, error) &&
         end_profile(writer);
}

static bool write_slices(Writer *writer, int64_t track) {
  ScopeEntry entry = scope_entry(&writer->stage.scope.tracks, track);
  if (!entry.is_taken || !stage_wants_slices(&writer->stage)) return true;
  writer->unit = "nanoseconds";
  return stage_replay_slices(&writer->stage, track,
                             entry.is_overflow ? OMIT_ON_OVERFLOW : OMIT_ON_OWN_TRACK,
                             (SpanVisitor){open_frame, close_frame, writer}) &&
         end_profile(writer);
}

static bool write_threads(Writer *writer) {
  static const char THREADS[] =
      "WITH named AS (SELECT t.id, iif((SELECT count(*) FROM sources) > 1,"
      "  coalesce(label, s.name) || ': ', '') || coalesce(t.name, 'thread ' || tid, 'all') AS name"
      "  FROM threads t JOIN processes p ON p.id = process_id JOIN sources s ON s.id = source_id)"
      " SELECT n.id, k.id, n.name || iif(overflow_of, ' (overlapping)', '')"
      " FROM tracks k JOIN named n ON n.id = thread_id WHERE kind = 'thread'"
      " UNION ALL SELECT id, NULL, name FROM named ORDER BY 1, 2";
  Error *error = writer->stage.export->error;
  sqlite3_stmt *rows = db_prepare(writer->stage.scope.trace->db, THREADS, NO_VALUES, error);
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
  const Export *export = writer->stage.export;
  Profile profile;
  bool ok =
      profile_build(&profile, export->analysis, NO_TEXT, &writer->stage.tree, export->error) &&
      profile_check_stacks(&profile, export->error);
  writer->unit = unit_of(profile_metric(&profile));
  buffer_add(&writer->name, text_of(profile_metric(&profile)->name));
  size_t count = call_tree_size(&writer->stage.tree);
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

static bool write_frames(Writer *writer) {
  const Export *export = writer->stage.export;
  const Items *items = &writer->stage.tree.items;
  Buffer *out = writer->out;
  buffer_add(out, TEXT("],\n\"shared\":{\"frames\":["));
  for (ItemId item = 1; item <= items_count(items) && output_pass_on(export->output, export->error);
       item++) {
    Frame frame = item_frame(items, item);
    buffer_add(out, item > 1 ? TEXT(",\n{\"name\":") : TEXT("\n{\"name\":"));
    escape_json(out, frame.name);
    Text file = frame.file.size ? frame.file : frame.module;
    if (file.size && buffer_add(out, TEXT(",\"file\":"))) escape_json(out, file);
    int64_t line = frame.line && !frame.start_column ? frame.line : frame.start_line;
    if (line) buffer_printf(out, ",\"line\":%lld", (long long)line);
    if (frame.start_column) buffer_printf(out, ",\"col\":%lld", (long long)frame.start_column);
    buffer_add_char(out, '}');
  }
  buffer_add(out, TEXT("]}}\n"));
  return !error_occurred(export->error);
}

static bool write_profiles(Writer *writer, const Export *export) {
  const AnalysisRequest *analysis = export->analysis;
  if (!stage_fits(analysis)) {
    writer->stage = (Stage){export, .tree = profile_tree(analysis, GROUP_BY_FRAME)};
    return write_totals(writer);
  }
  const Scope *scope = &writer->stage.scope;
  if (!stage_open(&writer->stage, export, "speedscope") ||
      !scope_check_stacks(scope, export->error))
    return false;

  return scope_is_of_allocations(scope) ? write_totals(writer) : write_threads(writer);
}

bool export_speedscope(const Export *export) {
  Writer writer = {.out = &export->output->pending};
  buffer_add(writer.out, TEXT("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                              "\"exporter\":\"" PACKAGE_STRING "\",\"name\":"));
  escape_json(writer.out, text_of(export->title));
  buffer_add(writer.out, TEXT(",\"profiles\":["));
  bool ok = write_profiles(&writer, export) && write_frames(&writer) &&
            buffer_check(&writer.name, export->error);
  stage_free(&writer.stage);
  BUFFERS_FREE(&writer.name, &writer.path);
  return ok;
}
