#include "fleet/fleet_set.h"

#include <unistd.h>

#include "fleet/lookups.h"
#include "fleet/stand_in.h"

// A batch is held in memory. A single trace may have more rows.
enum { TRACES_IN_BATCH = 1000, ROWS_IN_BATCH_OF_TRACES = 500000, MAX_KEPT_DEFINITIONS = 1 << 20 };

bool selection_chooses_threads(const Selection *selection) {
  return selection_has(selection, MATCH_THREAD) || selection_has(selection, MATCH_SOURCE) ||
         selection_has(selection, MATCH_RANK);
}

static bool check_selection(const Selection *selection, Error *error) {
  const char *refused = selection->start != INT64_MIN          ? "start"
                        : selection->end != INT64_MAX          ? "end"
                        : selection->at != NO_TIME             ? "at with a time"
                        : selection_has(selection, MATCH_HEAP) ? "heap"
                                                               : NULL;
  if (!refused && selection->at_peak && selection_chooses_threads(selection))
    refused = "at peak with thread, source or rank";
  return !refused ||
         FAIL(error, ERROR_USAGE, "%s needs events, and ClickHouse adds up only totals", refused);
}

bool fleet_set_open(FleetSet *fleet, const FleetSettings *settings, TraceSet *set,
                    const Selection *selection, double time_limit, Error *error) {
  *fleet = (FleetSet){set, selection, .needs_summaries = set->options.strict};
  return check_selection(selection, error) &&
         (fleet->server = clickhouse_open(settings, trace_set_progress(set), time_limit, error));
}

bool fleet_set_select(FleetSet *fleet, const Selector *selector, Error *error) {
  return fleet_select(fleet->server, selector, fleet->needs_summaries, &fleet->records, error);
}

bool fleet_set_add(FleetSet *fleet, const char *id, Error *error) {
  return fleet_find(fleet->server, id, NULL, &fleet->records, error);
}

bool fleet_set_check_any(const FleetSet *fleet, Error *error) {
  return records_count(&fleet->records) ||
         FAIL(error, ERROR_NOT_FOUND, "no published trace matches");
}

// A call graph belongs to a source.
BatchPlan fleet_set_plan(FleetSet *fleet, const Records *records, bool is_sum) {
  const Selection *selection = fleet->selection;
  BatchPlan plan = {fleet->server,
                    records,
                    &fleet->definitions,
                    is_sum,
                    profile_metric_name(selection),
                    selection->at_peak,
                    .has_topology = selection_chooses_threads(selection)};
  for (size_t i = 0; !plan.has_topology && i < records_count(records); i++) {
    plan.has_topology = records_get(records, i).copied_rows[COPIED_FUNCTION_TOTALS] > 0;
  }
  return plan;
}

bool fleet_set_check_record(const FleetSet *fleet, const Record *record, const Entry *entry,
                            Error *error) {
  if (fleet->set->options.strict && !import_check_strict(entry, error)) return false;
  return !fleet->selection->at_peak || record->peak_ts == NO_TIME || record->peak_rows ||
         FAIL(error, ERROR_USAGE,
              "the metric live_bytes has no timestamps, so it has no time range");
}

static Trace *open_part(const FleetSet *fleet, Batch *batch, size_t part, Error *error) {
  Record record = records_get(batch->plan->records, batch->first + part);
  StandIn stand_in;
  Trace *trace = stand_in_begin(&stand_in, batch->plan, &record, fleet->set->store, error) &&
                         stand_in_add(&stand_in, batch, part, part + 1, error)
                     ? stand_in_finish(&stand_in, error)
                     : NULL;
  stand_in_free(&stand_in);
  return trace;
}

bool fleet_set_open_base(FleetSet *fleet, const char *id, Entry *entry, Error *error) {
  Records found = {0};
  if (fleet_find(fleet->server, id, &fleet->records, &found, error)) {
    Record record = records_get(&found, 0);
    BatchPlan plan = fleet_set_plan(fleet, &found, false);
    Batch batch = {&plan, 0, .count = 1};
    if (record_to_entry(&record, entry, error) &&
        fleet_set_check_record(fleet, &record, entry, error) && batch_fetch(&batch, error)) {
      fleet->base = open_part(fleet, &batch, 0, error);
    }
    batch_free(&batch);
  }
  records_free(&found);
  fleet->source.base_file = fleet->base ? fleet->base->path.text : NULL;
  return fleet->base != NULL;
}

static uint64_t row_count_of(const Record *record) {
  uint64_t count = record->tree_rows;
  RecordMetric metric;
  for (MetricReader in = record_metrics(record); record_next_metric(&in, &metric);) {
    count += metric.total_rows;
  }
  for (size_t i = 0; i < READ_BACK_COUNT; i++) count += record->copied_rows[i];
  return count;
}

// Where no metric is chosen, the traces of a batch nearly always have the same default.
static bool fetch_batch(FleetSet *fleet, size_t first, Error *error) {
  batch_free(&fleet->batch);
  if (definitions_count(&fleet->definitions) > MAX_KEPT_DEFINITIONS)
    definitions_free(&fleet->definitions);
  Batch *batch = &fleet->batch;
  *batch = (Batch){&fleet->plan, .first = first};
  Text usual = records_get(&fleet->records, first).default_metric;
  size_t most = batch_size(&fleet->records, first, TRACES_IN_BATCH, error);
  if (error_occurred(error)) return false;
  for (uint64_t rows = 0; batch->count < most && rows < ROWS_IN_BATCH_OF_TRACES; batch->count++) {
    Record record = records_get(&fleet->records, first + batch->count);
    rows += row_count_of(&record);
    if (!text_equal(record.default_metric, usual)) usual = NO_TEXT;
  }
  Text chosen = profile_metric_name(fleet->selection);
  fleet->plan.metric = chosen.size ? chosen : usual;
  return batch_fetch(batch, error);
}

static bool open_job(void *context, TraceJob *job, Error *error) {
  FleetSet *fleet = context;
  Batch *batch = &fleet->batch;
  Record record = records_get(&fleet->records, job->index);
  if (job->index == batch->first + batch->count && !fetch_batch(fleet, job->index, error))
    return false;
  job->trace = open_part(fleet, batch, job->index - batch->first, error);
  if (!job->trace) return false;
  unlink(job->trace->path.text);
  if (!record_to_entry(&record, &job->entry, &job->failure) ||
      !fleet_set_check_record(fleet, &record, &job->entry, &job->failure)) {
    trace_close(job->trace);
    job->trace = NULL;
  }
  return true;
}

bool fleet_set_offer(FleetSet *fleet, Error *error) {
  Records *records = &fleet->records;
  records_sort(records);
  fleet->plan = fleet_set_plan(fleet, records, false);
  fleet->source.open = open_job;
  fleet->source.context = fleet;
  fleet->set->source = &fleet->source;
  Entry entry = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < records_count(records); i++) {
    Record record = records_get(records, i);
    entry.id = record.id;
    entry.recorded_ms = record.recorded_ms;
    ok = trace_set_add(fleet->set, &entry, error);
  }
  return ok;
}

void fleet_set_free(FleetSet *fleet) {
  clickhouse_close(fleet->server);
  if (fleet->base) unlink(fleet->base->path.text);
  trace_close(fleet->base);
  batch_free(&fleet->batch);
  definitions_free(&fleet->definitions);
  records_free(&fleet->records);
  records_free(&fleet->summed);
}
