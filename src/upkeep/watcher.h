// Imports the files that appear under a directory, once their writers have finished. It looks
// rather than listens, since inotify misses what other machines write to a shared disk.
// One thread uses it. The owner calls watcher_destroy.
#ifndef TRACED_UPKEEP_WATCHER_H
#define TRACED_UPKEEP_WATCHER_H

#include "import/worker.h"

typedef struct Watcher Watcher;

// Borrows the store and the worker. A file must stay as it is for `quiet_seconds`.
// The process must ignore SIGIO, which a writer's return can raise.
Watcher *watcher_create(const char *directory, double quiet_seconds, Store *store, Worker *worker,
                        Error *error);

// Looks at every file once. What goes wrong is logged, but not again until it changes.
void watcher_scan(Watcher *watcher);

// Accepts NULL.
void watcher_destroy(Watcher *watcher);

#endif
