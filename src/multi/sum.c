#include "multi/sum.h"

#include <unistd.h>

static bool is_format(const TraceSum *sum, bool (*write)(const Export *)) {
  return sum->format && sum->format->write == write;
}

static bool exports_events(const TraceSum *sum) {
  return is_format(sum, export_chrome) || is_format(sum, export_sqlite) ||
         is_format(sum, export_parquet);
}

// Unless a metric is chosen, some formats hold whatever each trace has.
static bool needs_one_metric(const TraceSum *sum) {
  return !(exports_events(sum) || is_format(sum, export_pprof)) || sum->has_base ||
         profile_metric_name(sum->selection).size;
}

// A bit for each EventKind that the analysis does not read. The totals are always there.
static unsigned unneeded_events(const TraceSum *sum) {
  const Selection *selection = sum->selection;
  // pprof takes labels and inlining from the samples.
  if (exports_events(sum) || (is_format(sum, export_pprof) && sum->has_samples)) return 0;
  unsigned needed = 0;
  if (selection_has_range(selection)) needed |= 1U << EVENTS_SLICES;
  if (needed || selection->at_peak || selection->at != NO_TIME ||
      selection_has(selection, MATCH_HEAP)) {
    needed |= 1U << EVENTS_SAMPLES | 1U << EVENTS_ALLOCATIONS;
  }
  return ~needed;
}

static void find_metric(const void *context, TraceJob *job) {
  const TraceSum *sum = context;
  if (!needs_one_metric(sum)) return;
  profile_find_metric(job->trace, profile_metric_name(sum->selection), job->result, &job->failure);
}

// As in a merge, the first trace's default metric is that of the sum.
static bool check_metric(TraceSum *sum, TraceJob *job) {
  Metric *own = job->result;
  if (!sum->plan.count) sum->metric = *own;
  return (!strcmp(own->name, sum->metric.name) ||
          profile_find_metric(job->trace, text_of(sum->metric.name), own, &job->failure)) &&
         metric_check_unit(own, &sum->metric, &job->failure);
}

static void plan_trace(void *context, TraceJob *job, Error *error) {
  TraceSum *sum = context;
  if (error_occurred(error)) return;
  if (!error_occurred(&job->failure) && check_metric(sum, job) &&
      merge_plan_add_stored(&sum->plan, sum->set->store, &job->entry, job->trace, error)) {
    BUFFER_PUSH(&sum->planned, job->index);
    sum->has_samples |= job->trace->indexes[EVENTS_SAMPLES].event_count > 0;
  }
  buffer_check(&sum->planned, error);
  outcomes_add(&sum->outcomes, sum->set, job, NO_TEXT, error);
}

static void forget_plan(TraceSum *sum) {
  outcomes_free(&sum->outcomes);
  merge_plan_free(&sum->plan);
  sum->plan = (MergePlan){0};
  buffer_free(&sum->planned);
}

bool trace_sum_plan(TraceSum *sum, Error *error) {
  forget_plan(sum);
  TraceVisitor visitor = {sizeof(Metric), find_metric, plan_trace, sum};
  if (!scope_check_options(sum->selection, sum->has_base, error) ||
      !trace_set_check_any(sum->set, error) || !trace_set_visit(sum->set, &visitor, error)) {
    return false;
  }
  merge_plan_describe(&sum->plan, &sum->entry);
  return sum->plan.count || outcomes_check(&sum->outcomes, error);
}

// After a failure that one input caused, `failed_part` is its number from 1.
static bool write_merge(const TraceSum *sum, const char *path, size_t *failed_part, Error *error) {
  Progress progress = trace_set_progress(sum->set);
  Merge merge = {.omitted_events = unneeded_events(sum)};
  Budget budget;
  budget_begin(&budget, BUDGET_QUERY);
  budget_admit(&progress);
  bool ok = merge_plan_add_to_merge(&sum->plan, &merge, error) &&
            merge_write(&merge, NULL, path, &progress, error);
  *failed_part = merge.failed_part;
  merge_free(&merge);
  return budget_end(&budget, error) && ok;
}

bool trace_sum_open(TraceSum *sum, Error *error) {
  for (;;) {
    Path path = store_temporary_path(store_paths(sum->set->store));
    Error failure = {0};
    size_t failed_part;
    if (write_merge(sum, path.text, &failed_part, &failure) &&
        (sum->trace = trace_open(path.text, &failure))) {
      return true;
    }
    unlink(path.text);
    if (!failed_part || failure.code != ERROR_DAMAGED_STORE) return FAIL_WITH(error, &failure);
    size_t index = BUFFER_ITEMS(size_t, &sum->planned)[failed_part - 1];
    if (!trace_set_mark_failed(sum->set, index, &failure, error) || !trace_sum_plan(sum, error)) {
      return false;
    }
  }
}

void trace_sum_free(TraceSum *sum) {
  if (sum->trace) unlink(sum->trace->path.text);
  trace_close(sum->trace);
  forget_plan(sum);
}
