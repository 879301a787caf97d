// Turns the bytes of any supported file into a trace's file. It knows nothing of the store.
#ifndef TRACED_INGEST_CONVERT_H
#define TRACED_INGEST_CONVERT_H

#include "base/progress.h"
#include "base/sorter.h"
#include "ingest/merge.h"
#include "input/stream.h"

// Raise it when a reader gives another result for the same file, so that files are read again.
enum { READERS_VERSION = 1 };

typedef struct {
  const char *source_name;
  const char *output;  // the file to write; the caller removes it after a failure
  SortSpace space;
  Progress *progress;
  int depth;  // how many archives and merges it lies in
} Conversion;

// Takes over `source`.
bool convert(Stream *source, const Conversion *conversion, Error *error);

// The same for one part of the merge that `whole` is making. With `may_skip`, a file that is no
// trace is a warning. A failure names the part.
bool convert_part(Stream *source, const char *name, bool may_skip, const Conversion *whole,
                  Merge *merge, Error *error);

#endif
