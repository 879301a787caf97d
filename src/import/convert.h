// Turns the bytes of any supported file into a trace's file. It knows nothing of the store.
#ifndef TRACED_IMPORT_CONVERT_H
#define TRACED_IMPORT_CONVERT_H

#include "base/files.h"
#include "base/progress.h"
#include "base/sorter.h"
#include "input/stream.h"
#include "merge/merge.h"

// Raise it when a reader gives another result for the same file, so that files are read again.
enum { READERS_VERSION = 2 };

typedef struct {
  const char *source_name;
  const char *output;  // the file to write; the caller removes it after a failure
  SortSpace space;
  Progress *progress;
  int depth;  // how many archives and merges it lies in
} Conversion;

// Takes over `source`.
bool convert(Stream *source, const Conversion *conversion, Error *error);

// One part of a merge, between its conversion and its place there.
typedef struct {
  Path output;
  Error failure;
} ConvertedPart;

// Converts part number `index` of the merge that `whole` is making, on any thread.
void convert_part(Stream *source, const char *name, size_t index, const Conversion *whole,
                  ConvertedPart *part);

// With `may_skip`, a file that is no trace is a warning. A failure names the part.
bool add_converted_part(Merge *merge, const ConvertedPart *part, const char *name, bool may_skip,
                        Error *error);

#endif
