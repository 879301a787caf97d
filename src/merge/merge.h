// Merges finished traces, called parts, into one self-contained trace. Each part keeps its own
// sources, processes, threads and tracks. Frames, stacks, metrics and heaps are deduplicated. Times
// are shifted to one clock where the sources have a clock base. Ranks are put in the order of
// ranks.h, and other parts stay in the order in which they were added. Only one part is open at a
// time, and memory grows only with names and stacks.
//
// A Merge starts zeroed and copies the strings passed to it. Its owner calls merge_add for each
// part, then merge_write, and always merge_free.
#ifndef TRACED_MERGE_MERGE_H
#define TRACED_MERGE_MERGE_H

#include "base/interner.h"
#include "base/progress.h"
#include "base/warnings.h"
#include "symbols/symbols.h"

typedef struct {
  // A bit for each EventKind whose events are not copied. Their totals are, and the time range
  // stays. If any bit is set, args and labels are left out too, so the file must not be stored.
  unsigned omitted_events;
  // If set, frames that lack a symbol get theirs from it, and earlier warnings about symbols go.
  Symbols *symbols;
  size_t failed_part;  // if merge_write failed while reading a part: its number, from 1

  Interner strings;
  Buffer parts;
  Buffer skipped;  // uint32_t, ids in `strings`: the warning for each skipped file
} Merge;

// `path` is a stored trace. With `is_temporary`, the merge removes that file when it is done with
// it. `name` may be NULL; source_names.h tells how it names the part's sources.
bool merge_add(Merge *merge, const char *path, const char *name, bool is_temporary, Error *error);

// Takes back the part at `path`, which did not come about after all.
void merge_withdraw(Merge *merge, const char *path);

// Records a warning that a file was left out.
bool merge_skip(Merge *merge, const char *name, const Error *reason, Error *error);

// `warnings` are about the container of the parts, such as an archive, and may be NULL. Fails if
// there is no part. The caller removes `output` after a failure.
bool merge_write(Merge *merge, Warnings *warnings, const char *output, Progress *progress,
                 Error *error);

// If there is one temporary part and nothing to warn about, renames that part to `output` and
// returns true. `warnings` is as above.
bool merge_adopt_only_part(Merge *merge, Warnings *warnings, const char *output);

static inline bool merge_is_empty(const Merge *merge) { return !merge->parts.size; }

void merge_free(Merge *merge);

#endif
