// The protocol of Perfetto's `trace_processor --httpd`, as far as its Python client needs it to run
// SQL. The messages are specified in Perfetto's protos/perfetto/trace_processor/.
#include <stdio.h>

#include "export/perfetto_rows.h"
#include "export/protobuf_writer.h"
#include "http/download.h"
#include "http/routes/routes.h"
#include "input/protobuf.h"

#define PROTOBUF_TYPE "application/x-protobuf"

enum { QUERY_ARGS_SQL = 1 };
enum { STATUS_TRACE_NAME = 1, STATUS_VERSION = 2, STATUS_API_VERSION = 3 };
enum { API_VERSION = 14 };

// A path that the client may ask for. It ignores the status, and looks for an error in the reply.
typedef struct {
  const char *path;
  unsigned error_field;  // 0 if the reply has none
  const char *instead;   // NULL if the path is served
} Call;

static const Call CALLS[] = {
    {"/query", QUERY_RESULT_ERROR, NULL},
    {"/status", STATUS_VERSION, NULL},  // for want of a better field
    {"/parse", 2, "upload the trace to /api/v1/traces, and connect without trace="},
    {"/notify_eof", 0, "upload the trace to /api/v1/traces"},
    {"/compute_metric", 2, "use query()"},
    {"/trace_summary", 3, "use query()"},
    {"/enable_metatrace", 0, "use EXPLAIN QUERY PLAN"},
    {"/disable_and_read_metatrace", 2, "use EXPLAIN QUERY PLAN"},
    {"/export", 0, "use /api/v1/traces/latest/export"},
    {"/restore_initial_tables", 0, "connect again"},
    {"/rpc", 0, "use /query"},
    {"/websocket", 0, "use /query"},
};

static const Call *find_call(const Request *request) {
  for (const Call *call = CALLS; call < CALLS + COUNT_OF(CALLS); call++) {
    if (!strcmp(request->path, call->path)) return call;
  }
  return NULL;
}

bool perfetto_is_unsupported(const Request *request) {
  const Call *call = find_call(request);
  return call && call->instead;
}

void perfetto_reply_error(Request *request, const Error *failure) {
  const Call *call = find_call(request);
  if (!call || !call->error_field) {
    reply_error(request, failure);
    return;
  }
  Buffer body = {0};
  perfetto_write_error(failure, call->error_field, &body);
  reply_failure(request, failure, PROTOBUF_TYPE, &body);
}

static bool fail_unsupported(const Request *request, Error *error) {
  const Call *call = find_call(request);
  return FAIL(error, ERROR_NOT_FOUND, "traced does not serve Perfetto's %s; %s", call->path,
              call->instead);
}

static bool write_broken_export(Request *request, Output *output, Error *error) {
  Error failure = {0};
  fail_unsupported(request, &failure);
  error_body(&failure, &output->pending);
  return output_flush(output, error) && FAIL_WITH(error, &failure);
}

bool route_prepare_unsupported(Request *request, Error *error) {
  // Otherwise the error would be about the size of the trace.
  return strcmp(request->path, "/parse") != 0 || fail_unsupported(request, error);
}

bool route_unsupported(Request *request, Error *error) {
  if (strcmp(request->path, "/export") != 0) return fail_unsupported(request, error);
  // The client saves any complete reply as the export, and raises an error only for a broken one.
  if (!download_start(request, JSON_TYPE, write_broken_export, error)) return false;
  request->status = MHD_HTTP_NOT_FOUND;
  return reply_header(request, "Connection", "close", error);
}

static bool find_trace(Request *request, Error *error) {
  snprintf(request->trace_id, sizeof request->trace_id, "%s",
           perfetto_session_trace(request->perfetto));
  return request_find_entry(request, error);
}

bool route_perfetto_status(Request *request, Error *error) {
  Error lookup = {0};
  Buffer body = {0};
  if (find_trace(request, &lookup)) {
    encode_bytes(&body, STATUS_TRACE_NAME, text_of(request->entry.name));
  } else if (lookup.code != ERROR_NOT_FOUND) {
    return FAIL_WITH(error, &lookup);
  }
  encode_bytes(&body, STATUS_VERSION, TEXT("traced " PACKAGE_VERSION));
  encode_number(&body, STATUS_API_VERSION, API_VERSION);
  return reply_buffer(request, MHD_HTTP_OK, PROTOBUF_TYPE, &body, error);
}

// Perfetto answers only once its trace is loaded, so scripts do not expect to have to retry.
static bool await_trace(Request *request, Error *error) {
  Worker *worker = request->service->worker;
  const Entry *entry = &request->entry;
  if (!find_trace(request, error)) return false;
  request->perfetto->trace = entry->id;
  snprintf(request->trace_id, sizeof request->trace_id, "%s", entry->id.text);
  while (entry->state == STATE_QUEUED || entry->state == STATE_IMPORTING) {
    if (worker_find_unrecorded(worker, entry->id, error)) return false;
    if (!request_is_wanted(request, 0)) return FAIL(error, ERROR_CANCELLED, "cancelled");
    worker_wait_for_import(worker);
    if (!request_find_entry(request, error)) return false;
  }
  request_begin_work(request);
  return request_open_trace(request, error);
}

typedef struct {
  PerfettoRows rows;
  Output *output;
} Result;

static bool write_row(void *context, const Value *cells, size_t count, Error *error) {
  Result *result = context;
  Buffer *pending = &result->output->pending;
  perfetto_rows_write(&result->rows, cells, count, pending);
  return buffer_check(pending, error) && output_flush_if_full(result->output, error);
}

static bool run_query(Request *request, Result *result, Error *error) {
  const Service *service = request->service;
  QueryOptions options = {.pool = service->sql,
                          .time_limit = service->settings->query_timeout,
                          .progress = request_progress(request),
                          .kept_tables = request->perfetto->tables.text};
  Text sql = protobuf_bytes(buffer_text(&request->body), QUERY_ARGS_SQL);
  Query *query = query_start(request->trace, sql, options, error);
  bool ok = query && query_visit(query, write_row, result, error);
  query_destroy(query);
  if (ok) perfetto_rows_finish(&result->rows, &result->output->pending);
  return ok && buffer_check(&result->output->pending, error);
}

static bool write_result(Request *request, Output *output, Error *error) {
  Result result = {.output = output};
  Error failure = {0};
  bool ok = run_query(request, &result, &failure);
  perfetto_rows_free(&result.rows);
  if (failure.code == ERROR_CANCELLED) return FAIL_WITH(error, &failure);
  if (!ok) {
    buffer_free(&output->pending);  // it may end in a part of a batch
    perfetto_write_error(&failure, QUERY_RESULT_ERROR, &output->pending);
  }
  return output_flush(output, error);
}

// The tables last as long as the connection. So the whole query runs on the download's thread: that
// one may lose its priority, and the connection need not be closed for it.
bool route_perfetto_query(Request *request, Error *error) {
  request->keeps_connection = true;
  return perfetto_session_begin(request->perfetto, &request->identity,
                                store_work_directory(request->service->store), error) &&
         await_trace(request, error) && download_start(request, PROTOBUF_TYPE, write_result, error);
}
