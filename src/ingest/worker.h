// The daemon's import threads and their queue. Any thread may submit. The owner calls
// worker_destroy.
#ifndef TRACED_INGEST_WORKER_H
#define TRACED_INGEST_WORKER_H

#include "ingest/plan.h"

typedef struct Worker Worker;

// Borrows the store, and starts with the uploads that an earlier daemon left unimported.
Worker *worker_create(Store *store, bool strict, size_t jobs, Error *error);

// Fills `entry` as import_submit_file does, lists it, and queues it unless it is ready.
// Takes over `fd`.
bool worker_submit_file(Worker *worker, int fd, const char *path, const char *name, Entry *entry,
                        Error *error);

// The same for a merge. Takes over what the plan holds, and leaves it empty.
bool worker_submit_merge(Worker *worker, Plan *plan, const char *name, Entry *entry, Error *error);

// `upload` is a complete file in the store's work directory; on success it has been moved.
bool worker_submit_upload(Worker *worker, const char *upload, const char *name, Entry *entry,
                          Error *error);

// Waits until the worker finishes an import, but for no more than a tenth of a second.
void worker_pause(Worker *worker);

// Cancels the running imports. Uploads stay queued in the store for the next daemon. Accepts NULL.
void worker_destroy(Worker *worker);

#endif
