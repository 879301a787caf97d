// Imports that a daemon acknowledged and did not finish: uploads, and entries with a recipe.
#ifndef TRACED_IMPORT_RESUME_H
#define TRACED_IMPORT_RESUME_H

#include "import/import.h"

// Visits those that no process is importing, newest first. Of the failed ones, it takes those that
// the machine was at fault for; `at_start`, also those that other settings might let through.
bool resume_visit_pending(Store *store, bool at_start, EntryVisitor visit, void *context,
                          Error *error);

// Like import_run, with nothing but the store to go by.
bool resume_import(Store *store, Entry *entry, ImportOptions options, Error *error);

#endif
