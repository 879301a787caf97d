// Names the sources of a merge, so that each name is distinct and tells which part it came from. A
// part `run` that holds several sources gives `run/a.json` and `run/b.json`. A second part of that
// name gives `run#2/a.json`.
//
// A zeroed SourceNames is empty, and its owner calls source_names_free.
#ifndef TRACED_MERGE_SOURCE_NAMES_H
#define TRACED_MERGE_SOURCE_NAMES_H

#include "merge/unique_names.h"

typedef struct {
  UniqueNames parts;
  UniqueNames sources;
  Text part;         // the current part's name as given; NO_TEXT if it has none
  Text unique_part;  // in `parts`
  bool has_one_source;
  Buffer scratch;
} SourceNames;

// `name` may be NO_TEXT, and must stay valid while the part's sources are named.
bool source_names_begin_part(SourceNames *names, Text name, int64_t source_count, Error *error);

// Returns the merge's name for the source that the current part calls `name`. It is valid until the
// next call. Returns NO_TEXT on failure.
Text source_names_add(SourceNames *names, Text name, Error *error);

void source_names_free(SourceNames *names);

#endif
