#include "export/event_export.h"

bool event_export_supports(const AnalysisRequest *analysis) {
  const Selection *selection = analysis->selection;
  return !analysis->base && !selection->invert && !selection->normalize && !selection->at_peak &&
         selection->at == NO_TIME;
}

static bool check_timestamps(const EventExport *events) {
  const Scope *scope = &events->scope;
  if (!selection_has_range(scope->selection)) return true;
  for (EventKind kind = EVENTS_SAMPLES; kind <= EVENTS_ALLOCATIONS; kind++) {
    for (BlockRange blocks = block_index_all(&scope->trace->indexes[kind]); blocks.at < blocks.end;
         blocks.at++) {
      if (blocks.at->first_key == NO_TIME && scope_includes(&scope->threads, blocks.at->owner)) {
        return FAIL(events->export->error, ERROR_USAGE,
                    "the profile has no timestamps, so it has no time range");
      }
    }
  }
  return true;
}

// Reports in the note how much the frame filters remove, which takes building a profile.
static bool note_filters(const EventExport *events) {
  const Export *export = events->export;
  if (!selection_filters_frames(events->scope.selection) || !events->scope.metric.id) return true;
  CallTree tree = profile_tree(export->analysis, GROUP_BY_MODULE);
  Profile profile;
  bool ok = profile_build(&profile, export->analysis, NO_TEXT, &tree, export->error);
  if (ok) profile_summary_text(&profile, export->note);
  profile_free(&profile);
  call_tree_free(&tree);
  return ok;
}

bool event_export_open(EventExport *events, const Export *export, const char *format) {
  const AnalysisRequest *analysis = export->analysis;
  *events = (EventExport){export, .tree = profile_tree(analysis, GROUP_BY_FRAME)};
  if (!event_export_supports(analysis)) {
    const char *totals = analysis->base                ? "a comparison"
                         : analysis->selection->invert ? "inverted stacks"
                                                       : "the memory that is live at one moment";
    return FAIL(export->error, ERROR_USAGE,
                "%s holds events, so it cannot hold %s; try folded, pprof or svg", format, totals);
  }
  return scope_open(&events->scope, analysis, analysis->trace,
                    buffer_text(&analysis->selection->metric), export->error) &&
         check_timestamps(events) && note_filters(events);
}

const StackMappings *event_export_mappings(EventExport *events, Omission omission) {
  StackMappings *mappings = &events->mappings[omission];
  Error *error = events->export->error;
  if (mappings->count) return mappings;
  if (filter_stacks(&events->scope, omission, &events->tree, mappings, error) &&
      call_tree_measure(&events->tree, error)) {
    return mappings;
  }
  stack_mappings_free(mappings);
  return NULL;
}

bool event_export_replay_slices(EventExport *events, int64_t track, Omission omission,
                                SpanVisitor visitor) {
  Replay replay = {&events->scope, &events->tree, event_export_mappings(events, omission), visitor};
  return replay.mappings && replay_slices(&replay, track, events->export->error);
}

bool event_export_replay_samples(EventExport *events, int64_t thread, int64_t metric,
                                 SpanVisitor visitor) {
  Replay replay = {&events->scope, &events->tree, event_export_mappings(events, OMIT_NOTHING),
                   visitor};
  return replay.mappings &&
         replay_samples(&replay, thread, metric, &events->has_stackless, events->export->error);
}

bool event_export_wants_slices(const EventExport *events) {
  return !events->scope.selection->metric.size || scope_metric_is(&events->scope, "duration");
}

Metric event_export_thread_metric(const EventExport *events, int64_t thread) {
  const Scope *scope = &events->scope;
  Error *error = events->export->error;
  Metric metric = {0};
  BlockRange blocks = block_index_owner(&scope->trace->indexes[EVENTS_SAMPLES], thread);
  if (blocks.at == blocks.end || !scope_includes(&scope->threads, thread)) return metric;
  BlockRange allocations = block_index_owner(&scope->trace->indexes[EVENTS_ALLOCATIONS], thread);
  sqlite3_stmt *row = db_prepare(
      scope->trace->db,
      "SELECT id, name, unit FROM metrics m WHERE (?2 = '' OR name = ?2)"
      " AND NOT (?3 AND name IN ('alloc_bytes', 'live_bytes'))"
      " AND EXISTS (SELECT 1 FROM stack_totals WHERE thread_id = ?1 AND metric_id = m.id)"
      " ORDER BY is_default DESC, name = 'time' DESC, name = 'samples', id",
      VALUES(integer_value(thread), text_value(buffer_text(&scope->selection->metric)),
             integer_value(allocations.at != allocations.end)),
      error);
  if (db_step(row, error)) metric = metric_in_row(row, 0);
  sqlite3_finalize(row);
  return metric;
}

void event_export_free(EventExport *events) {
  scope_free(&events->scope);
  call_tree_free(&events->tree);
  for (size_t i = 0; i < COUNT_OF(events->mappings); i++) stack_mappings_free(&events->mappings[i]);
}
