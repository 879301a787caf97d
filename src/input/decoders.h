// Streams that undo one layer of packing. Each takes over `packed`, and leaves it closed.
// Damage is recorded in `warnings`, and decoding goes on wherever it can.
#ifndef TRACED_INPUT_DECODERS_H
#define TRACED_INPUT_DECODERS_H

#include "base/warnings.h"
#include "input/compression/inflater.h"
#include "input/stream.h"

// Stands in the output wherever bytes were lost. No text format allows it, so the two halves
// around a loss are never read as one record.
#define LOST_BYTES_MARK TEXT("\0\0\0\0")

bool is_gzip(Text head);
Stream *gzip_open(Window *packed, InflateEngine engine, Warnings *warnings, Error *error);

bool is_zstd(Text head);
Stream *zstd_open(Window *packed, Warnings *warnings, Error *error);

// Either byte order, with or without a byte-order mark. The output is UTF-8.
bool is_utf16(Text head);
Stream *utf16_open(Window *packed, Warnings *warnings, Error *error);

// For the decoders: a zeroed struct of `size` bytes that starts with a Decoder.
typedef struct {
  Stream stream;
  Window packed;
  Warnings *warnings;
} Decoder;

void *decoder_create(size_t size, Window *packed, Warnings *warnings, Error *error);
void decoder_warn(Decoder *decoder, WarningKind kind);
void decoder_close(Stream *stream);

#endif
