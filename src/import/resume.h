// Resumes the imports that a daemon accepted but did not finish: uploads, and entries with a recipe
// (see sql/catalog-2.sql). Nothing here owns memory.
#ifndef TRACED_IMPORT_RESUME_H
#define TRACED_IMPORT_RESUME_H

#include "import/import.h"

// Visits the unfinished entries that no process is importing, newest first. A failed entry is
// included if the machine was at fault, as with a full disk. With `at_start`, so is one that might
// succeed under different settings. An entry whose import keeps bringing the daemon down is marked
// as failed instead, for good.
bool resume_visit_pending(Store *store, bool at_start, EntryVisitor visit, void *context,
                          Error *error);

// Appends the recipe of a plan that has only stored traces. `binaries_name` is the name of the
// upload of a plan that symbolizes, or NULL.
void resume_write_recipe(const MergePlan *plan, const char *binaries_name, Buffer *recipe);

// Like import_run, but finds the input from what the store has recorded.
bool resume_import(Store *store, Entry *entry, ImportOptions options, Error *error);

#endif
