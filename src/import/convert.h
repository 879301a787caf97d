// Converts the bytes of any supported input into a trace file. It is independent of the store, and
// the caller owns the file that is written.
#ifndef TRACED_IMPORT_CONVERT_H
#define TRACED_IMPORT_CONVERT_H

#include "base/files.h"
#include "base/progress.h"
#include "base/sorter.h"
#include "input/stream.h"
#include "merge/merge.h"
#include "symbols/bundle.h"

// Raise this when a reader or a merge gives a different result for the same input, so that cached
// imports are redone.
enum { READERS_VERSION = 4 };

typedef struct {
  const char *source_name;
  const char *output;  // the file to write; the caller removes it after a failure
  SortSpace space;
  Progress *progress;
  int depth;                  // how many archives and merges enclose this input
  Bundle *bundle;             // the companions in the archive or directory around it, or NULL
  FileIndex *source_members;  // of the outermost archive or directory around it, or NULL
  bool is_upload;
  _Atomic uint64_t *symbols_stamp;  // if not NULL, is set to that of any search for symbols
} Conversion;

// Takes ownership of `source`.
bool convert(Stream *source, const Conversion *conversion, Error *error);

// One input of a merge that has been converted, but not yet added to the merge.
typedef struct {
  Path output;
  Error failure;
  bool is_companion;  // it has only symbols or source text for other parts, so there is no output
} ConvertedPart;

// Converts part number `index` of the merge that `whole` describes. May run on any thread.
void convert_part(Stream *source, const char *name, size_t index, const Conversion *whole,
                  ConvertedPart *part);

typedef enum {
  PART_REQUESTED,  // the user named it
  PART_FOUND,      // in a directory or archive; if it is not a trace, that causes only a warning
  PART_UNPACKED,   // the whole of a compressed file, whose sources keep their names
} PartKind;

// Adds the part to the merge, or fails with an error that names it.
bool add_converted_part(Merge *merge, const ConvertedPart *part, const char *name, PartKind kind,
                        Error *error);

// Writes the merge to the conversion's output. One recording with its companions is not a merge,
// and becomes the output as it is. `warnings` may be NULL.
bool write_converted_parts(Merge *merge, bool has_companions, Warnings *warnings,
                           const Conversion *conversion, Error *error);

#endif
