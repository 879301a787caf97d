// A store: a directory of finished traces, and the catalog that lists them and those on their way.
// Any number of threads and processes may share one. The owner calls store_close.
//
//   catalog.db       see sql/catalog.sql
//   traces/ID.db     a finished trace
//   traces/ID.json   its name and origin, from which the catalog can be rebuilt
//   uploads/ID       an upload as it arrived
//   work/traced-*/     the unfinished files of one process, which holds a lock on the directory
#ifndef TRACED_STORE_STORE_H
#define TRACED_STORE_STORE_H

#include "store/catalog.h"
#include "store/trace.h"

typedef struct Store Store;

// Creates the store if need be, and clears away what crashed processes left.
Store *store_open(const char *directory, Error *error);

Catalog *store_catalog(Store *store);

// This process's own place for temporary files, on the store's disk.
const char *store_work_directory(const Store *store);

Path store_upload_path(const Store *store, TraceId id);

// Gives the entry an id and queues it for this process. With `upload`, a file in the work
// directory, that is first made durable as the trace's upload.
bool store_submit(Store *store, Entry *entry, const char *upload, Error *error);

// Takes over the uploads that other processes left unimported, and hands each to `adopt`.
bool store_adopt_uploads(Store *store, EntryVisitor adopt, void *context, Error *error);

// Makes `file`, in the work directory, the finished trace of the entry, which has its summary.
// Fails with ERROR_CANCELLED if the entry was removed meanwhile.
bool store_publish(Store *store, Entry *entry, const char *file, Error *error);

// Records why an import failed. Unless the input itself was at fault, an upload is kept for the
// next daemon to try again.
void store_mark_failed(Store *store, TraceId id, const Error *cause);

// Lists a trace, which may have been cache, as the one submitted last. `name` may be NULL.
bool store_keep(Store *store, Entry *entry, const char *name, Error *error);

// Fails with ERROR_NOT_READY unless the entry is ready.
bool store_rename(Store *store, Entry *entry, Text name, Error *error);

// An import in progress notices and stops. Queries in progress may finish.
bool store_remove(Store *store, TraceId id, Error *error);

// Fails with ERROR_NOT_READY unless the entry is ready. The caller calls trace_close.
Trace *store_open_trace(Store *store, const Entry *entry, Error *error);

// Accepts NULL.
void store_close(Store *store);

#endif
