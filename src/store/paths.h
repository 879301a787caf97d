// The layout of a store's directory. StorePaths owns nothing.
//
//   ballast          reserved disk space; see store_create_reserve
//   catalog.db       see sql/catalog.sql
//   traces/ID.db     a finished trace
//   traces/ID.json   its sidecar, from which the catalog can be rebuilt
//   uploads/ID       an upload as it arrived
//   work/traced-*/   the unfinished files of one process, which holds a lock on the directory
#ifndef TRACED_STORE_PATHS_H
#define TRACED_STORE_PATHS_H

#include "store/catalog/entry.h"

// Recovery removes only work directories with this prefix, in case the store shares its directory
// with other files.
#define WORK_PREFIX "traced-"

typedef struct {
  Path directory;               // absolute, with symbolic links resolved
  Path work;                    // this process's work directory
  struct FileChanges *changes;  // see usage.h
} StorePaths;

// The path of a file or directory at the top of the store, such as "traces".
Path store_path(const StorePaths *paths, const char *part);

Path store_trace_path(const StorePaths *paths, TraceId id);
Path store_sidecar_path(const StorePaths *paths, TraceId id);
Path store_upload_path(const StorePaths *paths, TraceId id);

// A name in the work directory that this process has not used before.
Path store_temporary_path(const StorePaths *paths);

#endif
