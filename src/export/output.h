// Where an export's bytes go: writers append to `pending`, which is passed on in large pieces,
// through gzip if need be. An Output starts zeroed but for its first two members. Its owner calls
// output_free.
#ifndef TRACED_EXPORT_OUTPUT_H
#define TRACED_EXPORT_OUTPUT_H

#include "base/buffer.h"

typedef struct {
  bool (*write)(void *context, Text bytes, Error *error);
  void *context;
  Buffer pending;
  struct z_stream_s *gzip;
} Output;

// From now on the bytes are gzipped. Does nothing the second time.
bool output_compress(Output *output, Error *error);

bool output_flush(Output *output, Error *error);

// To be called between records. False after any failure.
static inline bool output_pass_on(Output *output, Error *error) {
  enum { PIECE_SIZE = 256 << 10 };
  return !error_occurred(error) &&
         (output->pending.size < PIECE_SIZE || output_flush(output, error));
}

bool output_finish(Output *output, Error *error);

void output_free(Output *output);

#endif
