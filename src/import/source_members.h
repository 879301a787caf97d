// The source files that come with a recording, in its archive or directory. They wait in a
// FileIndex until the trace file is finished, and those that it names are then added to it.
#ifndef TRACED_IMPORT_SOURCE_MEMBERS_H
#define TRACED_IMPORT_SOURCE_MEMBERS_H

#include "symbols/file_index.h"

bool has_source_name(const char *name);

// Whether `input`, whose window is filled, is source text and no profile. It consumes nothing.
// `name` may be NULL.
bool is_source_member(const char *name, Window *input, Error *error);

// Adds to _source_files each member that has the base name of a file in the trace.
bool source_members_store(FileIndex *members, const char *trace_path, Error *error);

#endif
