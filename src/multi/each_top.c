#include "base/row_spool.h"
#include "export/top_rows.h"
#include "multi/collector.h"

typedef struct {
  const TraceSet *set;
  const Selection *selection;
  const Entry *base;
  bool is_report;
} TopTask;

static void spool_top(Top *top, bool is_report, TraceRows *result) {
  Value cells[MAX_TOP_COLUMNS];
  row_spool_put(&result->rows, cells, top_header(top, cells));
  for (size_t i = 0; i < top_row_count(top); i++) {
    if (is_report) {
      top_report_row(top, &(Gate){0}, i, &result->last_row);
      row_spool_put(&result->rows, result->last_row.cells, result->last_row.count);
    } else {
      row_spool_put(&result->rows, cells, top_row(top, i, cells));
    }
  }
  JsonWriter json = json_writer(&result->summary);
  profile_summary_json(&top->profile, &json);
  json_put_int(&json, "row_count", (int64_t)top->unlimited);
  buffer_check(&result->summary, result->rows.error);
  result->metric = *profile_metric(&top->profile);
  result->unmatched = top->profile.unmatched;
}

// A pattern serves one thread at a time. `copy` shares all else, and only its patterns are freed.
static bool copy_patterns(const Selection *selection, Selection *copy, Error *error) {
  *copy = *selection;
  memset(copy->criteria, 0, sizeof copy->criteria);
  for (Match match = 0; match < MATCH_COUNT; match++) {
    for (size_t i = 0; i < selection_count(selection, match); i++) {
      Criterion criterion = *selection_criterion(selection, match, i);
      if (criterion.pattern) criterion.pattern = pattern_copy(criterion.pattern, error);
      if (!error_occurred(error) && BUFFER_PUSH(&copy->criteria[match], criterion)) continue;
      pattern_destroy(criterion.pattern);
      return FAIL_MEMORY(error);
    }
  }
  return true;
}

static void free_patterns(Selection *copy) {
  for (Match match = 0; match < MATCH_COUNT; match++) {
    for (size_t i = 0; i < selection_count(copy, match); i++) {
      pattern_destroy(selection_criterion(copy, match, i)->pattern);
    }
    buffer_free(&copy->criteria[match]);
  }
}

// A Trace serves one thread too, so each job opens the base for itself.
static Trace *open_base(const TopTask *task, Error *error) {
  const TraceSource *source = task->set->source;
  if (source && source->base_file) return trace_open(source->base_file, error);
  Entry entry = {0};
  Trace *base = catalog_find(store_catalog(task->set->store), task->base->id.text, &entry, error)
                    ? trace_set_open(task->set, &entry, error)
                    : NULL;
  entry_clear(&entry);
  return base;
}

static void run_top(const void *context, TraceJob *job, TraceRows *result) {
  const TopTask *task = context;
  Error *error = &job->failure;
  Selection selection;
  AnalysisRequest analysis = {job->trace, NULL, &selection, &job->progress};
  Top top = {0};
  // A trace that lacks the selected rank or thread must not pass as 0.
  if (copy_patterns(task->selection, &selection, error) &&
      (!task->base || (analysis.base = open_base(task, error))) &&
      top_build(&top, &analysis, error) && unmatched_check(&top.profile.unmatched, error)) {
    spool_top(&top, task->is_report, result);
  }
  top_free(&top);
  trace_close(analysis.base);
  free_patterns(&selection);
}

bool each_top(const EachRequest *request, const Selection *selection, const Entry *base,
              Error *error) {
  FittedTable report = top_report_table(selection, request->format, request->terminal_width);
  TopOutput output = {request->format, .terminal_width = request->terminal_width};
  TopTask task = {request->set, selection, base, top_output_is_report(&output)};
  Collector collector = {request, run_top, &task, .report = task.is_report ? &report : NULL};
  bool ok = scope_check_options(selection, base != NULL, error) &&
            collector_run(&collector, error) && collector_finish(&collector, error);
  collector_free(&collector);
  fitted_table_free(&report);
  return ok;
}
