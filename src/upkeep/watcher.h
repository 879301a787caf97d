// Imports the files that appear under a directory, once their writers have finished. It polls,
// because inotify misses what other machines write to a shared disk. It is used by one thread. The
// owner calls watcher_destroy.
#ifndef TRACED_UPKEEP_WATCHER_H
#define TRACED_UPKEEP_WATCHER_H

#include "import/worker.h"

typedef struct Watcher Watcher;

// Borrows the store and the worker. A file is imported once it has been unchanged for
// `quiet_seconds`. The process must ignore SIGIO: the watcher briefly takes a lease on each file,
// and a writer that opens the file just then raises that signal.
Watcher *watcher_create(const char *directory, double quiet_seconds, Store *store, Worker *worker,
                        Error *error);

// Checks every file once. A problem with a file is logged once, and not again until the file
// changes. Returns the seconds that it spent on submitting new files.
double watcher_scan(Watcher *watcher);

// Accepts NULL.
void watcher_destroy(Watcher *watcher);

#endif
