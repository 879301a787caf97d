// Keeps the total size of traces/ and uploads/ in the catalog, so that nobody has to list them.
//
// Files and catalog cannot change in one step. So the total is stored with a stamp of the two
// directories, and is trusted only while they match it. After a crash, a failed write or a change
// by another program they do not, and the files are counted again.
//
// Except for usage_read, the caller holds the store's lock.
#ifndef TRACED_STORE_USAGE_H
#define TRACED_STORE_USAGE_H

#include <sys/stat.h>

#include "store/catalog/stored_files.h"
#include "store/paths.h"

// What has changed since the lock was taken. The Store owns it, and frees `ids`.
typedef struct FileChanges {
  Buffer ids;  // TraceId
  DirectoryStamp before;
} FileChanges;

// Call this before any file of that trace is added, replaced or removed.
void usage_will_change(const StorePaths *paths, TraceId id);

// Call this before the lock is released.
void usage_record_changes(const StorePaths *paths, Catalog *catalog);

// Sets `*bytes` to -1 if the total is not known.
bool usage_read(const StorePaths *paths, Catalog *catalog, int64_t *bytes, Error *error);

// Gives the right total even if it cannot be recorded, as on a full disk.
bool usage_recount(const StorePaths *paths, Catalog *catalog, int64_t *bytes, Error *error);

// When a trace's file was last used; see trace_hold.
int64_t usage_last_use_ns(const struct stat *status);

#endif
