#include "multi/collector.h"

#include "base/log.h"
#include "base/row_spool.h"

enum { TRACE_COLUMNS = 3, MAX_ROWS_IN_REPORT = 10000 };

static const Value TRACE_HEADER[TRACE_COLUMNS] = {{VALUE_TEXT, .text = {"trace_id", 8}},
                                                  {VALUE_TEXT, .text = {"trace_name", 10}},
                                                  {VALUE_TEXT, .text = {"recorded", 8}}};

static const FittedColumn TRACE_REPORT_COLUMNS[TRACE_COLUMNS] = {
    {"trace_id", 0, 1}, {"trace_name", .wanted_width = 10}, {.name = "recorded"}};

bool collector_add_row(Collector *collector, const Value *cells, size_t count, Error *error) {
  if (collector->results) return results_add_row(collector->results, cells, count, error);
  Output *output = collector->request->output;
  rows_write(&collector->writer, cells, count, &output->pending);
  return rows_check(&collector->writer, &output->pending, error) &&
         output_flush_if_full(output, error);
}

// A report is held in memory to be measured, so a long one becomes several tables.
static void add_report_row(Collector *collector, const ReportRow *layout, const RowCursor *row) {
  Buffer *out = &collector->request->output->pending;
  if (collector->report->row_count == MAX_ROWS_IN_REPORT)
    fitted_table_write(collector->report, out);
  const FittedColumn *columns[MAX_FITTED_COLUMNS];
  for (size_t i = 0; i < row->count; i++) {
    columns[i] = i < TRACE_COLUMNS ? &TRACE_REPORT_COLUMNS[i] : layout->columns[i - TRACE_COLUMNS];
  }
  fitted_table_add_row(collector->report, columns, row->cells, row->count);
}

static bool check_metric(const Collector *collector, const Metric *own, Error *error) {
  const Metric *first = &collector->metric;
  if (strcmp(own->name, first->name) != 0) {
    return FAIL(error, ERROR_USAGE,
                "its default metric is %s, but that of the first trace is %s; choose a metric",
                own->name, first->name);
  }
  return metric_check_unit(own, first, error);
}

// Makes the job fail unless its rows fit under those of the first trace.
static void check_header(Collector *collector, TraceJob *job, RowCursor *header, Error *error) {
  const TraceRows *result = job->result;
  Buffer columns = {0};
  for (size_t i = 0; i < header->count; i++) {
    buffer_add(&columns, header->cells[i].text);
    buffer_add_char(&columns, '\0');
  }
  if (!buffer_check(&columns, &job->failure)) {
    buffer_free(&columns);
  } else if (collector->has_columns) {
    if (!text_equal(buffer_text(&columns), buffer_text(&collector->columns))) {
      error_set(&job->failure, ERROR_SQL, "it gives other columns than the first trace");
    }
    check_metric(collector, &result->metric, &job->failure);
    buffer_free(&columns);
  } else {
    collector->has_columns = true;
    collector->columns = columns;
    collector->metric = result->metric;
    if (!collector->report && row_cursor_prepend(header, TRACE_HEADER, TRACE_COLUMNS)) {
      collector_add_row(collector, header->cells, header->count, error);
    }
    if (collector->check_columns && !error_occurred(error))
      collector->check_columns(collector, error);
  }
}

static void add_rows(Collector *collector, TraceJob *job, Error *error) {
  const Entry *entry = &job->entry;
  DateText recorded = entry_recorded(entry);
  const Value first_cells[TRACE_COLUMNS] = {string_value(entry->id.text), string_value(entry->name),
                                            string_value(recorded.text)};
  TraceRows *result = job->result;
  Spool *spool = &result->rows;
  spool->error = error;  // a failure from here on would leave some of the rows
  RowCursor rows = row_spool_read(spool);
  if (row_cursor_next(&rows)) check_header(collector, job, &rows, error);
  if (!error_occurred(&job->failure)) {
    while (row_cursor_next(&rows) && row_cursor_prepend(&rows, first_cells, TRACE_COLUMNS)) {
      if (collector->report) {
        add_report_row(collector, &result->last_row, &rows);
      } else {
        collector_add_row(collector, rows.cells, rows.count, error);
      }
    }
    if (collector->results) results_add_trace(collector->results, entry, error);
    if (collector->request->logs_unmatched && *result->unmatched.message)
      log_line("%s (%s): %s", entry->name, entry->id.text, result->unmatched.message);
  }
  row_cursor_free(&rows);
}

static void work_on_trace(const void *context, TraceJob *job) {
  const Collector *collector = context;
  TraceRows *result = job->result;
  result->rows =
      (Spool){store_work_directory(collector->request->set->store), .error = &job->failure};
  collector->work(collector->context, job, result);
}

static void finish_trace(void *context, TraceJob *job, Error *error) {
  Collector *collector = context;
  const EachRequest *request = collector->request;
  TraceRows *result = job->result;
  // Every trace has the same tables, so what does not compile for one compiles for none.
  if (result->is_invalid_sql && !collector->has_columns) (void)FAIL_WITH(error, &job->failure);
  if (!error_occurred(error) && !error_occurred(&job->failure)) add_rows(collector, job, error);
  if (!error_occurred(error) &&
      outcomes_add(request->outcomes, request->set, job, buffer_text(&result->summary), error)) {
    output_flush(request->output, error);
  }
  spool_free(&result->rows);
  buffer_free(&result->summary);
}

bool collector_run(Collector *collector, Error *error) {
  TraceSet *set = collector->request->set;
  TraceVisitor visitor = {sizeof(TraceRows), work_on_trace, finish_trace, collector};
  collector->writer = (RowWriter){.format = collector->request->format};
  trace_set_sort(set);
  return trace_set_visit(set, &visitor, error);
}

static void finish_report(const Collector *collector, Buffer *out) {
  const Outcomes *outcomes = collector->request->outcomes;
  size_t count = outcomes->count - outcomes->failed;
  fitted_table_write(collector->report, out);
  if (!count) return;
  top_report_metric(&collector->metric, collector->request->format, out);
  buffer_printf(out, ", in %zu trace%s\n", count, count == 1 ? "" : "s");
}

bool collector_finish(Collector *collector, Error *error) {
  Output *output = collector->request->output;
  if (collector->report) {
    finish_report(collector, &output->pending);
    return output_flush(output, error);
  }
  if (!collector->writer.written &&
      !collector_add_row(collector, TRACE_HEADER, TRACE_COLUMNS, error))
    return false;
  if (collector->request->format == ROWS_JSON) {
    JsonWriter *json = &collector->writer.json;
    json_end_array(json);
    outcomes_put_json(collector->request->outcomes, json, output, error);
    json_end_object(json);
    buffer_add_char(json->out, '\n');
    return output_flush(output, error);
  }
  return (!collector->request->needs_all || outcomes_check(collector->request->outcomes, error)) &&
         rows_flush_all(&collector->writer, output, error);
}

void collector_free(Collector *collector) {
  rows_free(&collector->writer);
  buffer_free(&collector->columns);
}
