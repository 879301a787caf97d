// Puts a store in order after a crash, or the loss of its catalog. The caller holds
// store_paths_lock.
#ifndef TRACED_STORE_RECOVERY_H
#define TRACED_STORE_RECOVERY_H

#include "store/catalog/catalog.h"
#include "store/paths.h"

// Opens the catalog, and rebuilds it if it is missing. With `repair`, also if it is damaged, and
// traces that it lacks are added. The caller calls catalog_close.
Catalog *recovery_open_catalog(const StorePaths *paths, bool repair, Error *error);

// Clears away what ended processes left unfinished, except what waits for a daemon.
bool recovery_clear_leftovers(const StorePaths *paths, Catalog *catalog, Error *error);

// The same for one work directory, whose lock the caller holds. After a failure it stays, as the
// sign for the next recovery.
bool recovery_clear_work(const StorePaths *paths, Catalog *catalog, const char *work, Error *error);

#endif
