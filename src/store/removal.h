// Removes a trace's files and its catalog row together, even across a crash: a marker file in the
// work directory tells recovery to finish the job. The caller holds the store's lock. Nothing here
// owns memory.
#ifndef TRACED_STORE_REMOVAL_H
#define TRACED_STORE_REMOVAL_H

#include "store/catalog/catalog.h"
#include "store/paths.h"

// A run is removed with its files, and when its last file is.
bool removal_run(const StorePaths *paths, Catalog *catalog, TraceId id, Error *error);

// Removes the trace's files, and leaves the catalog to the caller.
bool removal_remove_files(const StorePaths *paths, TraceId id, Error *error);

// Finishes the removals whose markers are in the work directory `work`.
bool removal_resume(const StorePaths *paths, Catalog *catalog, const char *work, Error *error);

#endif
