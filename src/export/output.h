// The buffered destination of an export. Exporters append to `pending`, which is flushed to the
// `write` callback in large chunks, optionally through gzip. The owner sets `write` and `context`,
// zeroes the rest, and calls output_free.
#ifndef TRACED_EXPORT_OUTPUT_H
#define TRACED_EXPORT_OUTPUT_H

#include "base/buffer.h"

typedef struct {
  bool (*write)(void *context, Text bytes, Error *error);
  void *context;
  Buffer pending;
  struct z_stream_s *gzip;
  // While set, headers stay in `pending`, so that an empty export can fail before its first byte.
  bool awaits_data;
} Output;

// Turns on gzip for everything that is flushed from now on. A second call does nothing.
bool output_compress(Output *output, Error *error);

bool output_flush(Output *output, Error *error);

// Call this on writing an event or a value, as opposed to a header or a name.
static inline void output_note_data(Output *output) { output->awaits_data = false; }

// Call this between records. Returns false if the flush fails or `error` is already set.
static inline bool output_flush_if_full(Output *output, Error *error) {
  enum { CHUNK_SIZE = 256 << 10 };
  return !error_occurred(error) &&
         (output->pending.size < CHUNK_SIZE || output->awaits_data || output_flush(output, error));
}

// Flushes what is pending, and then the first `size` bytes of a file.
bool output_copy_file(Output *output, int fd, int64_t size, Error *error);

// Flushes what is pending and ends the gzip stream, if any.
bool output_finish(Output *output, Error *error);

void output_free(Output *output);

#endif
