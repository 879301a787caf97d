// Where a store keeps what. StorePaths owns nothing.
//
//   ballast          see store_create_reserve
//   catalog.db       see sql/catalog.sql
//   traces/ID.db     a finished trace
//   traces/ID.json   its label, from which the catalog can be rebuilt
//   uploads/ID       an upload as it arrived
//   work/traced-*/   the unfinished files of one process, which holds a lock on the directory
#ifndef TRACED_STORE_PATHS_H
#define TRACED_STORE_PATHS_H

#include "store/catalog/entry.h"

// Recovery removes only directories named so, even if the store shares its place with other files.
#define WORK_PREFIX "traced-"

typedef struct {
  Path directory;  // absolute, without links
  Path work;       // this process's own
} StorePaths;

// Such as "traces".
Path store_path(const StorePaths *paths, const char *part);

Path store_trace_path(const StorePaths *paths, TraceId id);
Path store_sidecar_path(const StorePaths *paths, TraceId id);
Path store_upload_path(const StorePaths *paths, TraceId id);

// A name in the work directory that this process has not used before.
Path store_temporary_path(const StorePaths *paths);

// Whoever changes a trace's files together with its row holds this lock, which keeps out other
// threads and processes until the descriptor is closed. -1 on failure.
int store_paths_lock(const StorePaths *paths, Error *error);

#endif
