#include "base/row_spool.h"
#include "multi/collector.h"
#include "sql/query.h"

static bool spool_row(void *spool, const Value *cells, size_t count, Error *error) {
  row_spool_put(spool, cells, count);
  return !error_occurred(error);
}

static bool spool_query(Trace *trace, Text sql, QueryOptions options, Spool *rows) {
  Query *query = query_start(trace, sql, options, rows->error);
  bool ok = query && query_visit(query, spool_row, rows, rows->error);
  query_destroy(query);
  return ok;
}

static void query_trace(const void *context, TraceJob *job, TraceRows *result) {
  const EachQuery *query = context;
  QueryOptions options = {.pool = query->pool,
                          .time_limit = query->time_limit,
                          .progress = progress_within(&job->progress),
                          .is_invalid = &result->is_invalid_sql};
  spool_query(job->trace, query->sql, options, &result->rows);
}

static QueryOptions options_for_then(const Collector *collector) {
  const EachQuery *query = collector->context;
  return (QueryOptions){.pool = query->pool,
                        .time_limit = query->time_limit,
                        .progress = trace_set_progress(collector->request->set),
                        .create_tables = results_create_tables,
                        .context = collector->results};
}

// Finds a mistake in `then` after the first trace, and not after the last.
static void compile_then(const Collector *collector, Error *error) {
  const EachQuery *query = collector->context;
  QueryOptions options = options_for_then(collector);
  options.only_compiles = true;
  query_destroy(query_start(NULL, query->then, options, error));
}

// The rows are spooled, so that a failure leaves none, and a slow reader uses none of the time.
static bool query_results(Collector *collector, const EachQuery *query, Error *error) {
  const TraceSet *set = collector->request->set;
  QueryOptions options = options_for_then(collector);
  collector->results = NULL;
  // Unless a trace has succeeded, the columns of `results` are unknown, and the SQL cannot run.
  if (!collector->has_columns) return collector_add_row(collector, NO_VALUES, error);
  Spool spool = {store_work_directory(set->store), .error = error};
  if (spool_query(NULL, query->then, options, &spool)) {
    RowCursor rows = row_spool_read(&spool);
    while (row_cursor_next(&rows)) collector_add_row(collector, rows.cells, rows.count, error);
    row_cursor_free(&rows);
  }
  spool_free(&spool);
  return !error_occurred(error);
}

bool each_query(const EachRequest *request, EachQuery query, Error *error) {
  Results results;
  results_init(&results, store_work_directory(request->set->store));
  Collector collector = {request, query_trace, .context = &query};
  if (query.then.data) {
    collector.results = &results;
    collector.check_columns = compile_then;
  }
  bool ok = collector_run(&collector, error) &&
            (!query.then.data || query_results(&collector, &query, error)) &&
            collector_finish(&collector, error);
  collector_free(&collector);
  results_free(&results);
  return ok;
}
