// Joins finished traces into one that stands alone. Each keeps its sources, processes, threads and
// tracks; frames, stacks, metrics and heaps are shared; and times move onto one clock where the
// sources say how. One part is open at a time, and memory grows only with names and stacks.
// A Merge starts zeroed, copies what it is given, and its owner calls merge_free.
#ifndef TRACED_MERGE_MERGE_H
#define TRACED_MERGE_MERGE_H

#include "base/interner.h"
#include "base/progress.h"
#include "base/warnings.h"

typedef struct {
  Interner strings;
  Buffer parts;
  Buffer skipped;  // uint32_t, in `strings`: why a file is no part
} Merge;

// `path` is a trace's file. With `is_temporary`, the merge removes it once it is done with it.
// `name`, unless it is NULL, replaces that of the part's source if it has only one.
bool merge_add(Merge *merge, const char *path, const char *name, bool is_temporary, Error *error);

// Records a warning that a file was left out.
bool merge_skip(Merge *merge, const char *name, const Error *reason, Error *error);

// `warnings` are about what held the parts, and may be NULL. Fails if there is no part.
// The caller removes `output` after a failure.
bool merge_write(Merge *merge, Warnings *warnings, const char *output, Progress *progress,
                 Error *error);

void merge_free(Merge *merge);

#endif
