#include "multi/each.h"

#include "export/top_report.h"
#include "export/top_rows.h"
#include "multi/results.h"
#include "multi/row_spool.h"
#include "sql/query.h"

enum { TRACE_COLUMNS = 3, MAX_ROWS_IN_REPORT = 10000 };

static const Value TRACE_HEADER[TRACE_COLUMNS] = {{VALUE_TEXT, .text = {"trace_id", 8}},
                                                  {VALUE_TEXT, .text = {"trace_name", 10}},
                                                  {VALUE_TEXT, .text = {"recorded", 8}}};

static const FittedColumn TRACE_REPORT_COLUMNS[TRACE_COLUMNS] = {
    {"trace_id", 0, 1}, {"trace_name", .wanted_width = 10}, {.name = "recorded"}};

// What one trace gave.
typedef struct {
  Spool rows;          // the first one has the names of the columns
  Buffer summary;      // JSON members
  Metric metric;       // for top
  ReportRow last_row;  // for the columns of a report
  bool is_invalid_sql;
} TraceRows;

typedef struct {
  const EachRequest *request;
  EachQuery query;
  const Selection *selection;
  const Entry *base;

  Results *results;     // takes the rows instead of `writer`, if it is not NULL
  FittedTable *report;  // likewise, for top on a terminal or in Markdown
  RowWriter writer;

  // The first trace that succeeds sets these, and the others must agree.
  bool has_columns;
  Buffer columns;
  Metric metric;
} Each;

static Spool new_spool(const Each *each, Error *error) {
  return (Spool){store_work_directory(each->request->set->store), .error = error};
}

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

static void run_query(const void *context, TraceJob *job) {
  const Each *each = context;
  TraceRows *result = job->result;
  result->rows = new_spool(each, &job->failure);
  QueryOptions options = {.time_limit = each->query.time_limit,
                          .progress = progress_within(&job->progress),
                          .is_invalid = &result->is_invalid_sql};
  spool_query(job->trace, each->query.sql, options, &result->rows);
}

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

static Trace *open_base(const Each *each, Error *error) {
  const TraceSet *set = each->request->set;
  Entry entry = {0};
  Trace *base = catalog_find(store_catalog(set->store), each->base->id.text, &entry, error)
                    ? trace_set_open(set, &entry, error)
                    : NULL;
  entry_clear(&entry);
  return base;
}

static void run_top(const void *context, TraceJob *job) {
  const Each *each = context;
  TraceRows *result = job->result;
  Error *error = &job->failure;
  result->rows = new_spool(each, error);
  Selection selection;
  AnalysisRequest analysis = {job->trace, NULL, &selection, &job->progress};
  Top top = {0};
  if (copy_patterns(each->selection, &selection, error) &&
      (!each->base || (analysis.base = open_base(each, error))) &&
      top_build(&top, &analysis, error) && unmatched_check(&top.profile.unmatched, error)) {
    spool_top(&top, each->report, result);
  }
  top_free(&top);
  trace_close(analysis.base);
  free_patterns(&selection);
}

static bool add_row(Each *each, const Value *cells, size_t count, Error *error) {
  if (each->results) return results_add_row(each->results, cells, count, error);
  Output *output = each->request->output;
  rows_write(&each->writer, cells, count, &output->pending);
  return output_flush_if_full(output, error);
}

// A report is held in memory to be measured, so a long one becomes several tables.
static void add_report_row(Each *each, const ReportRow *layout, const RowCursor *row) {
  Buffer *out = &each->request->output->pending;
  if (each->report->row_count == MAX_ROWS_IN_REPORT) fitted_table_write(each->report, out);
  const FittedColumn *columns[MAX_FITTED_COLUMNS];
  for (size_t i = 0; i < row->count; i++) {
    columns[i] = i < TRACE_COLUMNS ? &TRACE_REPORT_COLUMNS[i] : layout->columns[i - TRACE_COLUMNS];
  }
  fitted_table_add_row(each->report, columns, row->cells, row->count);
}

static bool check_metric(const Each *each, const Metric *own, Error *error) {
  const Metric *first = &each->metric;
  if (strcmp(own->name, first->name) != 0) {
    return FAIL(error, ERROR_USAGE,
                "its default metric is %s, but that of the first trace is %s; choose a metric",
                own->name, first->name);
  }
  return metric_check_unit(own, first, error);
}

// Makes the job fail unless its rows fit under those of the first trace.
static void check_header(Each *each, TraceJob *job, RowCursor *header, Error *error) {
  const TraceRows *result = job->result;
  Buffer columns = {0};
  for (size_t i = 0; i < header->count; i++) {
    buffer_add(&columns, header->cells[i].text);
    buffer_add_char(&columns, '\0');
  }
  if (!buffer_check(&columns, &job->failure)) {
    buffer_free(&columns);
  } else if (each->has_columns) {
    if (!text_equal(buffer_text(&columns), buffer_text(&each->columns))) {
      error_set(&job->failure, ERROR_SQL, "it gives other columns than the first trace");
    }
    check_metric(each, &result->metric, &job->failure);
    buffer_free(&columns);
  } else {
    each->has_columns = true;
    each->columns = columns;
    each->metric = result->metric;
    if (!each->report && row_cursor_prepend(header, TRACE_HEADER, TRACE_COLUMNS)) {
      add_row(each, header->cells, header->count, error);
    }
  }
}

static void add_rows(Each *each, TraceJob *job, Error *error) {
  const Entry *entry = &job->entry;
  DateText recorded = entry_recorded(entry);
  const Value first_cells[TRACE_COLUMNS] = {string_value(entry->id.text), string_value(entry->name),
                                            string_value(recorded.text)};
  TraceRows *result = job->result;
  Spool *spool = &result->rows;
  spool->error = error;  // a failure from here on would leave some of the rows
  RowCursor rows = row_spool_read(spool);
  if (row_cursor_next(&rows)) check_header(each, job, &rows, error);
  if (!error_occurred(&job->failure)) {
    while (row_cursor_next(&rows) && row_cursor_prepend(&rows, first_cells, TRACE_COLUMNS)) {
      if (each->report) {
        add_report_row(each, &result->last_row, &rows);
      } else {
        add_row(each, rows.cells, rows.count, error);
      }
    }
    if (each->results) results_add_trace(each->results, entry, error);
  }
  row_cursor_free(&rows);
}

static void finish_trace(void *context, TraceJob *job, Error *error) {
  Each *each = context;
  const EachRequest *request = each->request;
  TraceRows *result = job->result;
  // Every trace has the same tables, so what does not compile for one compiles for none.
  if (result->is_invalid_sql && !each->has_columns) (void)FAIL_WITH(error, &job->failure);
  if (!error_occurred(error) && !error_occurred(&job->failure)) add_rows(each, job, error);
  if (!error_occurred(error) &&
      outcomes_add(request->outcomes, request->set, job, buffer_text(&result->summary), error)) {
    output_flush(request->output, error);
  }
  spool_free(&result->rows);
  buffer_free(&result->summary);
}

// Without a trace that succeeded, the columns of `results` are unknown, so the SQL cannot run.
static bool run_then(Each *each, Error *error) {
  const ImportOptions *owner = &each->request->set->options;
  QueryOptions options = {.time_limit = each->query.time_limit,
                          .progress = {.report = owner->report, .context = owner->context},
                          .create_tables = results_create_tables,
                          .context = each->results};
  each->results = NULL;
  if (!each->has_columns) return add_row(each, NO_VALUES, error);
  Spool spool = new_spool(each, error);
  if (spool_query(NULL, each->query.then, options, &spool)) {
    RowCursor rows = row_spool_read(&spool);
    while (row_cursor_next(&rows)) add_row(each, rows.cells, rows.count, error);
    row_cursor_free(&rows);
  }
  spool_free(&spool);
  return !error_occurred(error);
}

static void finish_report(const Each *each, Buffer *out) {
  const Outcomes *outcomes = each->request->outcomes;
  size_t count = outcomes->count - outcomes->failed;
  fitted_table_write(each->report, out);
  if (!count) return;
  top_report_metric(&each->metric, each->request->format, out);
  buffer_printf(out, ", in %zu trace%s\n", count, count == 1 ? "" : "s");
}

static bool finish_output(Each *each, Error *error) {
  Output *output = each->request->output;
  if (each->report) {
    finish_report(each, &output->pending);
    return output_flush(output, error);
  }
  if (!each->writer.written && !add_row(each, TRACE_HEADER, TRACE_COLUMNS, error)) return false;
  if (each->request->format == ROWS_JSON) {
    JsonWriter *json = &each->writer.json;
    json_end_array(json);
    outcomes_put_json(each->request->outcomes, json, output, error);
    json_end_object(json);
    buffer_add_char(json->out, '\n');
  } else {
    rows_finish(&each->writer, NULL, &output->pending);
  }
  return output_flush(output, error);
}

static bool run_each(Each *each, void (*work)(const void *, TraceJob *), Error *error) {
  trace_set_sort(each->request->set);
  each->writer = (RowWriter){.format = each->request->format};
  TraceVisitor visitor = {sizeof(TraceRows), work, finish_trace, each};
  bool ok = trace_set_visit(each->request->set, &visitor, error) &&
            (!each->results || run_then(each, error)) && finish_output(each, error);
  rows_free(&each->writer);
  buffer_free(&each->columns);
  return ok;
}

bool each_query(const EachRequest *request, EachQuery query, Error *error) {
  Results results;
  results_init(&results, store_work_directory(request->set->store));
  Each each = {request, query, .results = query.then.data ? &results : NULL};
  bool ok = run_each(&each, run_query, error);
  results_free(&results);
  return ok;
}

bool each_top(const EachRequest *request, const Selection *selection, const Entry *base,
              Error *error) {
  FittedTable report = top_report_table(selection, request->format, request->terminal_width);
  TopOutput output = {request->format, .terminal_width = request->terminal_width};
  Each each = {request, .selection = selection, .base = base,
               .report = top_output_is_report(&output) ? &report : NULL};
  bool ok = run_each(&each, run_top, error);
  fitted_table_free(&report);
  return ok;
}
