// What the streams that undo one layer of compression or encoding have in common. A decoder takes
// over the window that it is opened on, and closes it. It records damage in `warnings`, and goes on
// decoding wherever it can.
#ifndef TRACED_INPUT_DECODER_H
#define TRACED_INPUT_DECODER_H

#include "base/warnings.h"
#include "input/stream.h"

// Written to the output wherever bytes were lost. No text format allows it, so the text before and
// after a loss is never read as one record.
#define LOST_BYTES_MARK TEXT("\0\0\0\0")

// The first member of each decoder's own struct.
typedef struct {
  Stream stream;
  Window packed;
  Warnings *warnings;
} Decoder;

// Allocates a zeroed struct of `size` bytes that starts with a Decoder. NULL on failure.
void *decoder_create(size_t size, Window *packed, Warnings *warnings, Error *error);

// Records a warning at the current offset in the packed input.
void decoder_warn(Decoder *decoder, WarningKind kind);

void decoder_close(Stream *stream);

#endif
