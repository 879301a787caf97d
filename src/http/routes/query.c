// Runs SQL, and streams its rows in batches.
#include "base/numbers.h"
#include "http/routes/routes.h"

// The first batch is made before the status is sent, so most failures still get an error status.
enum { BATCH_SIZE = 64 << 10 };

static ssize_t stream_rows(void *context, uint64_t position, char *out, size_t room) {
  (void)position;
  QueryStream *stream = context;
  if (stream->sent == stream->batch.size && !query_is_finished(stream->query)) {
    stream->sent = stream->batch.size = 0;
    // JSON reports a failure in its body. The other formats cannot, so their reply ends without its
    // final chunk.
    stream->is_broken = !query_write(stream->query, &stream->batch, BATCH_SIZE, &(Error){0}) &&
                        (stream->format != ROWS_JSON || stream->batch.failed);
  }
  size_t size = min_size(room, stream->batch.size - stream->sent);
  if (!size) {
    return stream->is_broken ? MHD_CONTENT_READER_END_WITH_ERROR : MHD_CONTENT_READER_END_OF_STREAM;
  }
  memcpy(out, stream->batch.data + stream->sent, size);
  stream->sent += size;
  return (ssize_t)size;
}

bool route_query(Request *request, Error *error) {
  QueryStream *stream = &request->rows;
  const char *type;
  int64_t origins = 0;
  if (!request_row_format(request, &stream->format, &type, error) ||
      !request_integer(request, "origins", 0, 1, &origins, error)) {
    return false;
  }
  QueryOptions options = {
      stream->format, request->service->sql, request->service->settings->query_timeout,
      .progress = {.report = request_is_wanted, .context = request}, .with_origins = origins};
  if (!request_open_trace(request, error) ||
      !(stream->query = query_start(request->trace, request_sql(request), options, error)) ||
      !query_write(stream->query, &stream->batch, BATCH_SIZE, error)) {
    return false;
  }
  if (query_is_finished(stream->query)) {
    return reply_buffer(request, MHD_HTTP_OK, type, &stream->batch, error);
  }
  return reply(
      request, MHD_HTTP_OK, type,
      MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BATCH_SIZE, stream_rows, stream, NULL),
      error);
}
