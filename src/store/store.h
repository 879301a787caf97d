// A store: a directory of finished traces, and the catalog that lists them and the pending imports.
// Any number of threads and processes may share one. The owner calls store_close.
//
//     Store *store = store_open(directory, false, error);
//     Entry entry = {0};
//     Trace *trace = store && catalog_find(store_catalog(store), id, &entry, error)
//                        ? store_open_trace(store, &entry, error) : NULL;
//     ...
//     trace_close(trace);
//     entry_clear(&entry);
//     store_close(store);
//
// A new trace goes through store_submit and then store_publish; import/import.h does both.
#ifndef TRACED_STORE_STORE_H
#define TRACED_STORE_STORE_H

#include "store/catalog/catalog.h"
#include "store/paths.h"
#include "store/tracefile/trace.h"

typedef struct Store Store;

// Creates the store if it is missing, and cleans up after crashed processes. `repair` is passed to
// recovery_open_catalog.
Store *store_open(const char *directory, bool repair, Error *error);

// Reserves a little disk space, if plenty is free. On a full disk store_open releases the reserve,
// since otherwise nobody could even open the store to delete a trace.
void store_create_reserve(const Store *store);

// Cleans up after processes that have crashed since store_open.
bool store_recover(Store *store, Error *error);

Catalog *store_catalog(Store *store);
const StorePaths *store_paths(const Store *store);

// Takes the store's lock, which must be held to change a trace's files together with its catalog
// row. It excludes other threads and processes. Returns -1 on failure. store_unlock accepts that,
// and returns `ok`, so that it can wrap the work done under the lock.
int store_lock(Store *store, Error *error);
bool store_unlock(Store *store, int lock, bool ok);

// The size of the traces and uploads, counting hard-linked files once. The caller does not hold the
// lock.
bool store_measure(Store *store, int64_t *bytes, Error *error);

// This process's directory for temporary files, on the store's disk.
const char *store_work_directory(const Store *store);

// Gives the entry an id, and adds it to the catalog as queued for this process. `upload` is NULL,
// or a file in the work directory, which is synced and moved into the store as the trace's upload.
bool store_submit(Store *store, Entry *entry, const char *upload, Error *error);

// Moves `file` from the work directory into the store as the entry's trace file, and marks the
// entry ready. The entry must have its summary. Fails with ERROR_CANCELLED if it was removed
// meanwhile.
bool store_publish(Store *store, Entry *entry, const char *file, Error *error);

// A name, tags and a time of recording to give a trace. Each may be NULL.
typedef struct {
  const char *name;
  const Tags *tags;
  const int64_t *recorded_ms;
} Naming;

// Makes a ready trace, which may be a cache entry, the latest listed one. The tags are added to
// those that it has. Fails with ERROR_CANCELLED if it has been removed.
bool store_keep(Store *store, Entry *entry, Naming naming, Error *error);

// Replaces what `naming` has, applies `edit` unless it is NULL, and rewrites the sidecar, all under
// the store's lock. Fails with ERROR_NOT_READY unless the entry is ready, and with ERROR_CANCELLED
// if it has been removed.
bool store_rename(Store *store, Entry *entry, Naming naming, const TagEdit *edit, Error *error);

// Reads an entry under the store's lock, so that no change is half done. Fails with ERROR_CANCELLED
// if it has been removed.
bool store_find_settled(Store *store, TraceId id, Entry *entry, Error *error);

// Records why an import failed, unless the entry has been removed. Its upload is kept.
bool store_mark_failed(Store *store, TraceId id, const Error *cause, Error *error);

// Removes a trace. Its import, if one is running, notices and stops. Running queries may finish.
bool store_remove(Store *store, TraceId id, Error *error);

// Finishes this process's removals that failed half way.
bool store_finish_removals(Store *store, Error *error);

// Frees disk space. A cache entry is removed altogether; a listed trace loses only its trace file,
// which can be rebuilt. Fails with ERROR_BUSY if the trace is in use (see trace_hold).
bool store_evict(Store *store, TraceId id, Error *error);

// Whether the entry is ready and was imported by path, but has no trace file now; or is a run that
// has no current merge.
bool store_has_evicted(const Store *store, const Entry *entry);

// Opens the trace and holds it against eviction. The caller calls trace_close. Fails with
// ERROR_NOT_READY unless the entry is ready, and with ERROR_NOT_FOUND if the trace file is missing
// or is an outdated merge.
Trace *store_open_trace(Store *store, const Entry *entry, Error *error);

// Writes the entry as the object that the HTTP API shows.
void store_describe(const Store *store, const Entry *entry, JsonWriter *json);

// Accepts NULL.
void store_close(Store *store);

#endif
