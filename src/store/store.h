// A store: a directory of finished traces, and the catalog that lists them and those on their way.
// Any number of threads and processes may share one. The owner calls store_close.
#ifndef TRACED_STORE_STORE_H
#define TRACED_STORE_STORE_H

#include "store/catalog/catalog.h"
#include "store/paths.h"
#include "store/tracefile/trace.h"

typedef struct Store Store;

// Creates the store if need be, and clears away what crashed processes left. `repair` is as for
// recovery_open_catalog.
Store *store_open(const char *directory, bool repair, Error *error);

// Sets a little room aside, if there is plenty. On a full disk store_open takes it, or else nobody
// could even delete a trace.
void store_create_reserve(const Store *store);

// Clears away what has been left since store_open.
bool store_recover(Store *store, Error *error);

Catalog *store_catalog(Store *store);
const StorePaths *store_paths(const Store *store);

// This process's own place for temporary files, on the store's disk.
const char *store_work_directory(const Store *store);

// Gives the entry an id and queues it for this process. With `upload`, a file in the work
// directory, that is first made durable as the trace's upload.
bool store_submit(Store *store, Entry *entry, const char *upload, Error *error);

// Makes `file`, in the work directory, the finished trace of the entry, which has its summary.
// Fails with ERROR_CANCELLED if the entry was removed meanwhile, as do the next two.
bool store_publish(Store *store, Entry *entry, const char *file, Error *error);

// Each member may be NULL.
typedef struct {
  const char *name;
  const Tags *tags;
} Naming;

// Lists a ready trace, which may have been cache, as the one submitted last. Tags are added.
bool store_keep(Store *store, Entry *entry, Naming naming, Error *error);

// Tags are replaced. Fails with ERROR_NOT_READY unless the entry is ready.
bool store_rename(Store *store, Entry *entry, Naming naming, Error *error);

// Reads an entry once no change to the store is half done. Fails with ERROR_CANCELLED if it is
// gone.
bool store_find_settled(Store *store, TraceId id, Entry *entry, Error *error);

// Records why an import failed, unless it has been removed. An upload is kept.
bool store_mark_failed(Store *store, TraceId id, const Error *cause, Error *error);

// An import in progress notices and stops. Queries in progress may finish.
bool store_remove(Store *store, TraceId id, Error *error);

// Finishes this process's removals that failed half way.
bool store_finish_removals(Store *store, Error *error);

// Removes cache whole, and of a listed trace only its file. Fails with ERROR_BUSY if that is held.
bool store_evict(Store *store, TraceId id, Error *error);

// Whether a trace that was imported by path lacks its file.
bool store_has_evicted(const Store *store, const Entry *entry);

// Fails with ERROR_NOT_READY unless the entry is ready, and with ERROR_NOT_FOUND if it has no file.
// The trace is held, and the caller calls trace_close.
Trace *store_open_trace(Store *store, const Entry *entry, Error *error);

// Writes the entry as the object that the HTTP API shows.
void store_describe(const Store *store, const Entry *entry, JsonWriter *json);

// Accepts NULL.
void store_close(Store *store);

#endif
