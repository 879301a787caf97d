// The sum of a FleetSet. ClickHouse adds up a chunk of traces in one query, so what comes back
// grows with the number of distinct stacks, and hardly with that of the traces.
#include <stdio.h>
#include <unistd.h>

#include "fleet/fleet_set.h"
#include "fleet/stand_in.h"
#include "merge/ranks.h"

// A query lists its uploads, and parsing that list takes longer than in proportion.
enum { TRACES_IN_CHUNK = 10000 };

static bool check_sum(const FleetSet *fleet, const TraceSum *sum, Error *error) {
  const ExportFormat *format = sum->format;
  if (format && format->write != export_folded && format->write != export_flamegraph &&
      format->write != export_svg && format->write != export_speedscope) {
    return FAIL(error, ERROR_USAGE,
                "%s needs more than the totals that ClickHouse adds up; choose svg, folded, "
                "flamegraph or speedscope",
                format->name);
  }
  return !sum->selection->at_peak || records_count(&fleet->records) < 2 ||
         FAIL(error, ERROR_USAGE,
              "at peak of several traces needs events, and ClickHouse adds up only totals");
}

// As in a merge, the first trace's default metric is that of the sum.
static bool check_metric(TraceSum *sum, const Record *record, bool is_first, Error *error) {
  Metric own;
  if (!record_find_metric(record, profile_metric_name(sum->selection), &own, error)) return false;
  if (is_first) sum->metric = own;
  return record_find_metric(record, text_of(sum->metric.name), &own, error) &&
         metric_check_unit(&own, &sum->metric, error);
}

static bool note_ranks(RankOrder *order, uint32_t item, const Record *record, Error *error) {
  // The ranks of a trace with several sources count as a directory of their own.
  Path directory = path_format("%u/", item);
  Text name = record->copied_rows[COPIED_SOURCES] > 1 ? text_of(directory.text) : record->name;
  bool ok = true;
  for (RowReader in = row_reader(record->ranks.items); ok && has_more_rows(&in);) {
    ok = rank_order_add(order, item, get_i64(&in), name, error);
  }
  return ok;
}

static bool put_in_merge_order(Records *records, Error *error) {
  RankOrder ranks = {0};
  Buffer order = {0};
  Buffer starts = {0};
  size_t count = records_count(records);
  bool ok = true;
  for (uint32_t i = 0; ok && i < count; i++) {
    Record record = records_get(records, i);
    ok = note_ranks(&ranks, i, &record, error);
  }
  ok = ok && rank_order_sort(&ranks, count, &order, error);
  for (size_t i = 0; ok && i < count; i++) {
    BUFFER_PUSH(&starts, BUFFER_ITEMS(size_t, &records->starts)[BUFFER_ITEMS(uint32_t, &order)[i]]);
  }
  BUFFERS_FREE(&order, &records->starts);
  records->starts = starts;
  rank_order_free(&ranks);
  return ok && buffer_check(&starts, error);
}

static void describe(const Records *records, Entry *entry) {
  Text first = records_get(records, 0).name;
  size_t others = records_count(records) - 1;
  entry_set_name(entry,
                 others ? text_of(path_format("%.*s and %zu more", (int)min_size(first.size, 400),
                                              first.data, others)
                                      .text)
                        : first);
  snprintf(entry->fingerprint, sizeof entry->fingerprint, "published %llx",
           (unsigned long long)content_key(buffer_text(&records->rows)));
}

bool fleet_sum_plan(FleetSet *fleet, TraceSum *sum, Error *error) {
  bool ok = scope_check_options(sum->selection, sum->has_base, error) &&
            fleet_set_check_any(fleet, error) && check_sum(fleet, sum, error);
  for (size_t i = 0; ok && i < records_count(&fleet->records); i++) {
    Record record = records_get(&fleet->records, i);
    TraceJob job = {.index = i};
    bool is_summed = record_to_entry(&record, &job.entry, &job.failure) &&
                     fleet_set_check_record(fleet, &record, &job.entry, &job.failure) &&
                     check_metric(sum, &record, !records_count(&fleet->summed), &job.failure);
    ok = (!is_summed || records_add(&fleet->summed, &record, error)) &&
         outcomes_add(&sum->outcomes, fleet->set, &job, NO_TEXT, error);
    entry_clear(&job.entry);
  }
  if (!ok || !records_count(&fleet->summed)) return ok && outcomes_check(&sum->outcomes, error);
  describe(&fleet->summed, &sum->entry);
  return put_in_merge_order(&fleet->summed, error);
}

// Lists the threads and tracks of the chunk that `scope` includes. It is of all traces' topology,
// and `stand_in` has the earlier chunks.
static bool list_included(const Scope *scope, const StandIn *stand_in, const Batch *chunk,
                          Buffer *places, Error *error) {
  for (int is_track = 0; is_track <= 1; is_track++) {
    const Buffer *entries = is_track ? &scope->tracks : &scope->threads;
    int64_t last = stand_in->row_counts[is_track ? TABLE_tracks : TABLE_threads];
    for (size_t part = 0; part < chunk->count; part++) {
      Record record = records_get(chunk->plan->records, chunk->first + part);
      uint64_t count = record.copied_rows[is_track ? COPIED_TRACKS : COPIED_THREADS];
      for (uint32_t id = 1; id <= count; id++) {
        uint64_t place = place_of(part, is_track, id);
        if (scope_includes(entries, ++last)) BUFFER_PUSH(places, place);
      }
    }
  }
  return buffer_check(places, error);
}

// `scope` is NULL if every thread counts.
static Trace *build(const FleetSet *fleet, const BatchPlan *plan, const Scope *scope,
                    Error *error) {
  size_t count = records_count(plan->records);
  Record first_record = records_get(plan->records, 0);
  StandIn stand_in;
  bool ok = stand_in_begin(&stand_in, plan, &first_record, fleet->set->store, error);
  for (size_t first = 0; ok && first < count;) {
    Buffer included = {0};
    Batch chunk = {plan, first, batch_size(plan->records, first, TRACES_IN_CHUNK, error),
                   .included = scope ? &included : NULL};
    first += chunk.count;
    ok = !error_occurred(error) &&
         (!scope || list_included(scope, &stand_in, &chunk, &included, error)) &&
         batch_fetch(&chunk, error) && stand_in_add(&stand_in, &chunk, 0, chunk.count, error);
    batch_free(&chunk);
    buffer_free(&included);
  }
  Trace *trace = ok ? stand_in_finish(&stand_in, error) : NULL;
  stand_in_free(&stand_in);
  return trace;
}

// The patterns are PCRE's, so they are matched here, on a stand-in that has no totals yet.
static Trace *build_for_threads(const FleetSet *fleet, const BatchPlan *plan, Error *error) {
  BatchPlan bare = *plan;
  bare.lacks_totals = true;
  Trace *topology = build(fleet, &bare, NULL, error);
  if (!topology) return NULL;
  unlink(topology->path.text);
  Selection selection = *fleet->selection;  // a shallow copy
  selection.normalize = false;
  Progress progress = trace_set_progress(fleet->set);
  AnalysisRequest analysis = {topology, NULL, &selection, &progress};
  Scope scope;
  Trace *trace = scope_open(&scope, &analysis, topology, NO_TEXT, error)
                     ? build(fleet, plan, &scope, error)
                     : NULL;
  scope_free(&scope);
  trace_close(topology);
  return trace;
}

bool fleet_sum_open(FleetSet *fleet, TraceSum *sum, Error *error) {
  Budget budget;
  Progress progress = trace_set_progress(fleet->set);
  budget_begin(&budget, BUDGET_QUERY);
  budget_admit(&progress);
  BatchPlan plan = fleet_set_plan(fleet, &fleet->summed, true);
  plan.metric = text_of(sum->metric.name);
  sum->trace = selection_chooses_threads(sum->selection) ? build_for_threads(fleet, &plan, error)
                                                         : build(fleet, &plan, NULL, error);
  definitions_free(&fleet->definitions);
  return budget_end(&budget, error);
}
