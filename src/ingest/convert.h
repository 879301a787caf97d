// Turns the bytes of any supported file into a trace's file. It knows nothing of the store.
#ifndef TRACED_INGEST_CONVERT_H
#define TRACED_INGEST_CONVERT_H

#include "base/progress.h"
#include "base/sorter.h"
#include "input/stream.h"

// Raise it when a reader gives another result for the same file, so that files are read again.
enum { READERS_VERSION = 1 };

typedef struct {
  const char *source_name;
  const char *output;  // the file to write; the caller removes it after a failure
  SortSpace space;
  Progress *progress;
} Conversion;

// Takes over `source`.
bool convert(Stream *source, const Conversion *conversion, Error *error);

#endif
