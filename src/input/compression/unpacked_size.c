#include "input/compression/unpacked_size.h"

#include <stdlib.h>

#include "base/budget.h"
#include "base/limits.h"
#include "base/numbers.h"
#include "base/quantity.h"

typedef struct {
  Stream stream;
  Stream *source;
  UnpackedSize *size;
} CountingStream;

bool unpacked_size_add(UnpackedSize *size, int64_t bytes, Error *error) {
  // Progress is otherwise checked as the file is read, and one read may unpack to gigabytes.
  const Budget *budget = budget_current();
  Progress *progress = budget ? budget->account.progress : NULL;
  if (progress && !progress_update(progress, 0, error)) return false;
  int64_t limit = limits.unpacked_size;
  if (bytes > limit) bytes = saturating_add(limit, 1);  // an archive may state any size
  return !limit || atomic_fetch_add(&size->bytes, bytes) <= limit - bytes ||
         FAIL(error, ERROR_OVER_LIMIT,
              "the file's unpacked size is over the limit of %s; --max-unpacked-size raises it",
              format_size(limit).text);
}

static bool read_and_count(Stream *stream, Buffer *out, Error *error) {
  CountingStream *counter = (CountingStream *)stream;
  size_t before = out->size;
  return counter->source->read(counter->source, out, error) &&
         unpacked_size_add(counter->size, (int64_t)(out->size - before), error);
}

static void close_counter(Stream *stream) {
  CountingStream *counter = (CountingStream *)stream;
  counter->source->close(counter->source);
  free(counter);
}

bool unpacked_size_watch(UnpackedSize *size, Window *window, Error *error) {
  CountingStream *counter = allocate(sizeof *counter, error);
  if (!counter) return false;
  *counter = (CountingStream){{read_and_count, .close = close_counter}, window->source, size};
  window->source = &counter->stream;
  return true;
}
