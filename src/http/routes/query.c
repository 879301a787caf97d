// Runs SQL, and streams its rows in batches.
#include "http/download.h"
#include "http/routes/routes.h"

// The first batch is made before the status is sent, so most failures still get an error status.
enum { BATCH_SIZE = 64 << 10 };

static bool write_remaining_rows(Request *request, Output *output, Error *error) {
  QueryStream *stream = &request->rows;
  output->pending = stream->batch;
  stream->batch = (Buffer){0};
  Error failure = {0};
  while (query_flush(stream->query, output, error) && !query_is_finished(stream->query)) {
    query_write(stream->query, &output->pending, BATCH_SIZE, &failure);
  }
  // Its process and memory are freed now, even if the client is still reading.
  query_destroy(stream->query);
  stream->query = NULL;
  // JSON reports a failure in its body. The other formats cannot, so their reply is broken off.
  return !error_occurred(error) &&
         (!error_occurred(&failure) || stream->format == ROWS_JSON || FAIL_WITH(error, &failure));
}

bool route_query(Request *request, Error *error) {
  QueryStream *stream = &request->rows;
  const char *type;
  int64_t origins = 0;
  if (!request_query_format(request, &stream->format, &type, error) ||
      !request_integer(request, "origins", 0, 1, &origins, error)) {
    return false;
  }
  QueryOptions options = {stream->format, request->service->sql,
                          request->service->settings->query_timeout, request_progress(request),
                          .with_origins = origins};
  if (!request_open_trace(request, error) ||
      !(stream->query = query_start(request->trace, request_sql(request), options, error)) ||
      !query_write(stream->query, &stream->batch, BATCH_SIZE, error)) {
    return false;
  }
  return query_is_finished(stream->query)
             ? reply_buffer(request, MHD_HTTP_OK, type, &stream->batch, error)
             : download_start(request, type, write_remaining_rows, error);
}
