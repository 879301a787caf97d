// The routes over several traces: a query or top for each, and top, flame graphs and exports of
// their sum.
#include "base/escape.h"
#include "fleet/fleet_set.h"
#include "http/download.h"
#include "http/routes/routes.h"
#include "multi/each.h"
#include "multi/sum.h"

#define CHOOSING_PARAMETERS "tag", "name", "since", "until", "last", "trace"

// The chosen traces. It starts zeroed, and must not be moved.
typedef struct {
  TraceSet set;
  FleetSet fleet;  // has them instead, if it has a server
} Chosen;

typedef struct {
  Chosen *chosen;
  Error *error;
} TraceReader;

// An empty selector, such as a script's unset variable gives, must not mean all traces.
static enum MHD_Result refuse_empty(void *error, enum MHD_ValueKind kind, const char *key,
                                    const char *value) {
  static const char *const KEYS[] = {CHOOSING_PARAMETERS};
  (void)kind;
  for (size_t i = 0; i < COUNT_OF(KEYS) && !text_of(value).size; i++) {
    if (!strcmp(key, KEYS[i])) error_set(error, ERROR_USAGE, "%s needs a value", key);
  }
  return error_occurred(error) ? MHD_NO : MHD_YES;
}

static enum MHD_Result read_trace(void *context, enum MHD_ValueKind kind, const char *key,
                                  const char *value) {
  (void)kind;
  const TraceReader *reader = context;
  if (strcmp(key, "trace") != 0) return MHD_YES;
  TraceSet *set = &reader->chosen->set;
  FleetSet *fleet = &reader->chosen->fleet;
  Entry entry = {0};
  bool ok = fleet->server ? fleet_set_add(fleet, value, reader->error)
                          : catalog_find(store_catalog(set->store), value, &entry, reader->error) &&
                                trace_set_add(set, &entry, reader->error);
  entry_clear(&entry);
  return ok ? MHD_YES : MHD_NO;
}

// A daemon that has ClickHouse uses it, unless the request says clickhouse=0.
static bool open_fleet(Request *request, Chosen *chosen, Error *error) {
  const ServerSettings *settings = request->service->settings;
  int64_t is_wanted = settings->fleet.url != NULL;
  if (!request_integer(request, "clickhouse", 0, 1, &is_wanted, error)) return false;
  if (!is_wanted) return true;
  return settings->fleet.url ? fleet_set_open(&chosen->fleet, &settings->fleet, &chosen->set,
                                              &request->selection, settings->query_timeout, error)
                             : FAIL(error, ERROR_USAGE, "this daemon has no --clickhouse");
}

static bool fill_set(Request *request, Chosen *chosen, bool may_use_fleet, Error *error) {
  const Service *service = request->service;
  TraceSet *set = &chosen->set;
  FleetSet *fleet = &chosen->fleet;
  *set = (TraceSet){service->store, .options = request_import_options(request)};
  Selector selector;
  MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, refuse_empty, error);
  if (error_occurred(error) || !request_selector(request, &selector, error) ||
      (may_use_fleet && !open_fleet(request, chosen, error)))
    return false;
  MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, read_trace,
                            &(TraceReader){chosen, error});
  if (error_occurred(error)) return false;
  if (!trace_set_count(set) && !records_count(&fleet->records)) {
    return fleet->server ? fleet_set_select(fleet, &selector, error)
                         : trace_set_select(set, &selector, error);
  }
  return selector_is_empty(&selector) ||
         FAIL(error, ERROR_USAGE, "give either trace, or selectors such as tag, but not both");
}

// Also opens the base. The caller calls free_chosen, even after a failure.
static bool choose_traces(Request *request, Chosen *chosen, bool may_use_fleet, Error *error) {
  if (!fill_set(request, chosen, may_use_fleet, error)) return false;
  if (chosen->fleet.server) {
    const char *base = request_parameter(request, "base");
    return !base || fleet_set_open_base(&chosen->fleet, base, &request->base_entry, error);
  }
  Buffer ids = {0};
  bool ok =
      trace_set_list_ids(&chosen->set, &ids, error) && request_open_base(request, ids.data, error);
  buffer_free(&ids);
  return ok;
}

static void free_chosen(Chosen *chosen) {
  fleet_set_free(&chosen->fleet);
  trace_set_free(&chosen->set);
}

typedef struct {
  RowFormat format;
  Buffer *out;
  Output *output;  // that `out` belongs to, or NULL
} FailureWriter;

// Only JSON has a place for failures. Other formats get a line for each after the rows, and their
// reply is then aborted, which keeps a client from taking it for complete.
static bool write_failure(void *context, Text message, Error *error) {
  const FailureWriter *writer = context;
  Buffer line = {0};
  buffer_add(&line, TEXT("error: "));
  escape_terminal(&line, message);
  if (writer->format == ROWS_CSV || writer->format == ROWS_UNGUARDED_CSV) {
    escape_csv(writer->out, buffer_text(&line));
  } else if (writer->format == ROWS_MARKDOWN) {
    buffer_add_char(writer->out, '\n');
    escape_markdown(writer->out, buffer_text(&line));
  } else {
    buffer_add(writer->out, buffer_text(&line));
  }
  buffer_add_char(writer->out, '\n');
  bool ok = buffer_check(&line, error);
  buffer_free(&line);
  return ok && (!writer->output || output_flush_if_full(writer->output, error));
}

static bool finish_rows(const Outcomes *outcomes, RowFormat format, Output *output, Error *error) {
  FailureWriter writer = {format, &output->pending, output};
  return format == ROWS_JSON || (outcomes_visit_failures(outcomes, write_failure, &writer, error) &&
                                 output_flush(output, error) && outcomes_check(outcomes, error));
}

// Runs `query`, or top if that is NULL.
static bool write_each(Request *request, const EachQuery *query, Output *output, Error *error) {
  Chosen chosen = {0};
  Outcomes outcomes = {0};
  EachRequest each = {&chosen.set, request->rows.format, output, .outcomes = &outcomes,
                      .needs_all = request->rows.format == ROWS_PARQUET};
  const Entry *base = request_parameter(request, "base") ? &request->base_entry : NULL;
  bool ok = choose_traces(request, &chosen, !query, error) &&
            (!chosen.fleet.server || fleet_set_offer(&chosen.fleet, error)) &&
            (query ? each_query(&each, *query, error)
                   : each_top(&each, &request->selection, base, error)) &&
            finish_rows(&outcomes, each.format, output, error);
  outcomes_free(&outcomes);
  free_chosen(&chosen);
  return ok;
}

static bool write_each_query(Request *request, Output *output, Error *error) {
  EachQuery query = {request_sql(request), text_of(request_parameter(request, "then")),
                     request->service->sql, request->service->settings->query_timeout};
  return write_each(request, &query, output, error);
}

bool route_query_each(Request *request, Error *error) {
  static const char *const PARAMETERS[] = {CHOOSING_PARAMETERS, "sql", "then", "format",
                                           "unguarded",         NULL};
  const char *type;
  return request_read_selection(request, 0, PARAMETERS, error) &&
         request_query_format(request, &request->rows.format, &type, error) &&
         download_start(request, type, write_each_query, error);
}

static bool write_each_top(Request *request, Output *output, Error *error) {
  return write_each(request, NULL, output, error);
}

// The sum of the chosen traces, and the analysis of it. It starts zeroed, and must not be moved.
typedef struct {
  Chosen chosen;
  TraceSum sum;
  AnalysisRequest analysis;
} Together;

static bool plan_together(Together *together, Request *request, const ExportFormat *format,
                          Error *error) {
  FleetSet *fleet = &together->chosen.fleet;
  if (!choose_traces(request, &together->chosen, true, error)) return false;
  together->analysis = request->analysis;
  if (fleet->base) together->analysis.base = fleet->base;
  together->sum = (TraceSum){&together->chosen.set, &request->selection, format,
                             .has_base = together->analysis.base != NULL};
  return fleet->server ? fleet_sum_plan(fleet, &together->sum, error)
                       : trace_sum_plan(&together->sum, error);
}

static bool open_together(Together *together, Error *error) {
  FleetSet *fleet = &together->chosen.fleet;
  bool ok = fleet->server ? fleet_sum_open(fleet, &together->sum, error)
                          : trace_sum_open(&together->sum, error);
  together->analysis.trace = together->sum.trace;
  return ok;
}

static void free_together(Together *together) {
  trace_sum_free(&together->sum);
  free_chosen(&together->chosen);
}

// Adds "traces" to the JSON object that `body` holds.
static bool add_outcomes(const Outcomes *outcomes, Buffer *body, Error *error) {
  if (!buffer_check(body, error)) return false;
  body->size -= strlen("}\n");
  JsonWriter json = {body, .needs_comma = true};
  bool ok = outcomes_put_json(outcomes, &json, NULL, error);
  buffer_add(body, TEXT("}\n"));
  return ok;
}

static bool write_batch_and_abort(Request *request, Output *output, Error *error) {
  buffer_add(&output->pending, buffer_text(&request->rows.batch));
  return output_flush(output, error) && FAIL(error, ERROR_BAD_INPUT, "a trace failed");
}

// A gate must not pass because a trace was left out, so it fails the request instead.
static bool reply_top_together(Request *request, TopOutput *output, const char *type,
                               Error *error) {
  Together together = {0};
  const Outcomes *outcomes = &together.sum.outcomes;
  Buffer *body = &request->rows.batch;
  unsigned status = 0;
  bool ok = plan_together(&together, request, NULL, error) && open_together(&together, error) &&
            (!output->gate.is_on || outcomes_check(outcomes, error)) &&
            (status = write_top(request, &together.analysis, output, body, error));
  if (ok && output->format != ROWS_JSON && outcomes->failed) {
    ok = outcomes_visit_failures(outcomes, write_failure,
                                 &(FailureWriter){output->format, body, NULL}, error) &&
         buffer_check(body, error) && download_start(request, type, write_batch_and_abort, error);
  } else {
    ok = ok && (output->format != ROWS_JSON || add_outcomes(outcomes, body, error)) &&
         reply_buffer(request, status, type, body, error);
  }
  free_together(&together);
  return ok;
}

bool route_top_of_many(Request *request, Error *error) {
  static const char *const PARAMETERS[] = {
      CHOOSING_PARAMETERS, "clickhouse", "each",      "together", "base", "format",
      "unguarded",         "fail_above", "min_share", NULL};
  int64_t is_each = 0;
  int64_t is_together = 0;
  TopOutput output;
  const char *type;
  if (!request_integer(request, "each", 0, 1, &is_each, error) ||
      !request_integer(request, "together", 0, 1, &is_together, error) ||
      !read_top_output(request, &output, &type, error) ||
      !request_read_selection(request, FOR_TOP, PARAMETERS, error)) {
    return false;
  }
  if (is_each && is_together) return FAIL(error, ERROR_USAGE, "give each or together, not both");
  if (is_together) return reply_top_together(request, &output, type, error);
  if (output.gate.is_on) {
    return FAIL(error, ERROR_USAGE, "the gate judges one comparison, so it needs together=1");
  }
  request->rows.format = output.format;
  flame_cache_drop_large(request->service->flames);
  return download_start(request, type, write_each_top, error);
}

static const char *const SUM_PARAMETERS[] = {
    CHOOSING_PARAMETERS, "clickhouse", "together", "base", "format", NULL};

// Zooming and searching find the call tree in the cache, and so need not add the traces up again.
static CachedFlame *take_flame(FlameCache *cache, Together *together, Error *error) {
  const char *key = together->sum.entry.fingerprint;
  CachedFlame *cached = flame_cache_find(cache, key, &together->analysis, error);
  if (cached || error_occurred(error) || !open_together(together, error)) return cached;
  return flame_cache_build(cache, key, &together->analysis, error);
}

bool route_flame_graph_together(Request *request, Error *error) {
  FlameCache *cache = request->service->flames;
  Together together = {0};
  CachedFlame *cached = NULL;
  Buffer body = {0};
  bool ok = request_read_selection(request, FOR_FLAME_GRAPH, SUM_PARAMETERS, error) &&
            plan_together(&together, request, NULL, error) &&
            (cached = take_flame(cache, &together, error));
  if (ok) write_flame_graph(&cached->flame, &request->selection, &body);
  flame_cache_give_back(cache, cached);
  ok = ok && add_outcomes(&together.sum.outcomes, &body, error) &&
       reply_buffer(request, MHD_HTTP_OK, JSON_TYPE, &body, error);
  buffer_free(&body);
  free_together(&together);
  return ok;
}

// A file has no place for failures, so any of them refuses the export.
static bool write_export_together(Request *request, Output *output, Error *error) {
  const ExportFormat *format = request_export_format(request, error);
  Together together = {0};
  Buffer note = {0};
  Export export = {&together.analysis,
                   together.sum.entry.name,
                   store_work_directory(request->service->store),
                   output,
                   &note,
                   error,
                   .prefers_totals = true};
  bool ok = plan_together(&together, request, format, error) && open_together(&together, error) &&
            outcomes_check(&together.sum.outcomes, error) && export_run(format, &export);
  buffer_free(&note);
  free_together(&together);
  return ok;
}

bool route_export_together(Request *request, Error *error) {
  const ExportFormat *format = request_export_format(request, error);
  flame_cache_drop_large(request->service->flames);
  return format && request_read_selection(request, FOR_EXPORT, SUM_PARAMETERS, error) &&
         download_start(request, format->media_type, write_export_together, error) &&
         reply_as_file(request, TEXT("together"), format->suffix, error);
}
