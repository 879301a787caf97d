// The formats that traced reads. Each is recognised by content, never by a file's name.
#ifndef TRACED_FORMATS_FORMATS_H
#define TRACED_FORMATS_FORMATS_H

#include "ingest/builder.h"
#include "input/stream.h"

// Raise it when a reader gives another result for the same file, so that files are read again.
enum { READERS_VERSION = 1 };

// How much of a file's start is looked at to recognise it.
enum { FORMAT_HEAD_SIZE = 64 << 10 };

typedef struct {
  const char *name;
  bool (*recognise)(Text head);
  // Reads `input` to its end. Fails if nothing in it is usable.
  bool (*read)(Window *input, Builder *builder, Warnings *warnings, Error *error);
} Format;

// Skips a byte-order mark and blank space. If no format fits, the error says what the file is.
const Format *format_detect(Window *input, Error *error);

#endif
