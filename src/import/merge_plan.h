// What a merge is to be made of: files, the files under directories, and stored traces. Nothing is
// open until its turn comes. A MergePlan starts zeroed, copies what it is given, and its owner
// calls merge_plan_free.
#ifndef TRACED_IMPORT_MERGE_PLAN_H
#define TRACED_IMPORT_MERGE_PLAN_H

#include "import/convert.h"
#include "store/store.h"

typedef struct {
  Buffer inputs;  // each a letter for its kind, then its path and its name, each with a NUL
  size_t count;
  int64_t stored_bytes;  // of the stored traces among them
  Buffer operands;       // the files and ids, each with a NUL
  Buffer versions;       // the same for as long as none of them changes
  bool is_volatile;      // there is a pipe among them, so there is no telling
} MergePlan;

// "-" is standard input. A directory's files come in the order of their names, without hidden ones.
bool merge_plan_add_path(MergePlan *plan, const char *path, Error *error);

// From now on, removing the trace does not harm the merge.
bool merge_plan_add_stored(MergePlan *plan, const Store *store, const Entry *entry,
                           const Trace *trace, Error *error);

// Sets the entry's name, and the path and fingerprint by which the same merge is found again.
void merge_plan_describe(const MergePlan *plan, Entry *entry);

// Makes `conversion->output`, converting up to `jobs` files at once.
bool merge_plan_run(const MergePlan *plan, const Conversion *conversion, size_t jobs, Error *error);

void merge_plan_free(MergePlan *plan);

#endif
