// Repairs a store after a crash or the loss of its catalog. The caller holds the store's lock.
// Nothing here owns memory.
#ifndef TRACED_STORE_RECOVERY_H
#define TRACED_STORE_RECOVERY_H

#include "store/catalog/catalog.h"
#include "store/paths.h"

// Opens the catalog, and rebuilds it from the files if it is missing. With `repair`, also rebuilds
// a damaged catalog, and adds any traces that the catalog lacks. The caller calls catalog_close.
Catalog *recovery_open_catalog(const StorePaths *paths, bool repair, Error *error);

// Removes the unfinished work of processes that have ended. Failed imports stay, as do imports that
// a daemon will resume.
bool recovery_clear_leftovers(const StorePaths *paths, Catalog *catalog, Error *error);

// Finishes the removals of one work directory, orphans its imports and deletes it. The caller holds
// that directory's lock. After a failure the directory stays, so that the next recovery tries
// again.
bool recovery_clear_work(const StorePaths *paths, Catalog *catalog, const char *work,
                         ProcessEnd end, Error *error);

#endif
