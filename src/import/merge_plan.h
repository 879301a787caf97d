// The inputs of a merge: files, the files under directories, and stored traces. No input is opened
// until it is converted. A MergePlan starts zeroed and copies its arguments, and its owner calls
// merge_plan_free.
#ifndef TRACED_IMPORT_MERGE_PLAN_H
#define TRACED_IMPORT_MERGE_PLAN_H

#include "import/convert.h"
#include "store/store.h"

typedef struct {
  Buffer inputs;  // for each: a letter for its kind, its path, a NUL, its name, a NUL
  size_t count;
  Buffer
      recorded;  // int64_t for each input: its Entry.recorded_ms, as far as known before an import
  int64_t stored_bytes;  // the total size of the inputs that are stored traces
  Buffer operands;       // the paths and ids as given, each followed by a NUL
  Buffer versions;       // the inputs' fingerprints; changes whenever an input does
  bool is_volatile;      // an input is a pipe, so the merge cannot be cached
  // Set by merge_plan_symbolize.
  bool symbolizes;
  bool is_upload;     // as in Conversion
  bool names_source;  // the trace's only source is named after it
} MergePlan;

// Adds a file, or "-" for standard input, or a directory's files in order of name. Hidden files in
// a directory are skipped.
bool merge_plan_add_path(MergePlan *plan, const char *path, Error *error);

// Adds a stored trace. Its file is hard-linked where possible, so that removing the trace
// afterwards does not break the merge.
bool merge_plan_add_stored(MergePlan *plan, const Store *store, const Entry *entry,
                           const Trace *trace, Error *error);

// Makes a plan whose only input is that stored trace give it symbols instead. Files that are added
// afterwards are binaries, or archives of them.
void merge_plan_symbolize(MergePlan *plan, const Entry *entry);

// Adds the uploaded file at `path`, whose own name was `name`.
bool merge_plan_add_upload(MergePlan *plan, const char *path, const char *name, Error *error);

// Whether any input is not a stored trace.
bool merge_plan_has_files(const MergePlan *plan);

// Sets the entry's name, and the path and fingerprint under which the merge is cached.
void merge_plan_describe(const MergePlan *plan, Entry *entry);

// Writes `conversion->output`, converting up to `jobs` files at once. Sets `recorded_ms` to when
// the earliest input was recorded.
bool merge_plan_run(const MergePlan *plan, const Conversion *conversion, size_t jobs,
                    int64_t *recorded_ms, Error *error);

// Instead of merge_plan_run, for a plan of only stored traces: calls merge_add for each.
bool merge_plan_add_to_merge(const MergePlan *plan, Merge *merge, Error *error);

void merge_plan_free(MergePlan *plan);

#endif
