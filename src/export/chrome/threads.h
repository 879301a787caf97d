// Writes the start of a Chrome export, which is the file's metadata and the names of its processes
// and threads, and assigns the pid and tid of each thread and track. A trace with one source keeps
// its ids. The processes of a merge are renumbered, so that they cannot collide.
//
// Overlapping slices may nest once a time range or frame filter has cut them, and the inner one
// would then take self time from the outer. Under such a selection, each overflow track therefore
// becomes a separate thread.
//
// The owner zeroes ChromeThreads first, and calls chrome_threads_free.
#ifndef TRACED_EXPORT_CHROME_THREADS_H
#define TRACED_EXPORT_CHROME_THREADS_H

#include "analysis/scope.h"
#include "base/json_writer.h"
#include "export/output.h"

typedef struct {
  Interner pid_tids;     // JSON members, as in `"pid":1,"tid":2`
  Buffer by_thread;      // uint32_t: an id in `pid_tids` for each thread, from thread 1 on
  Buffer by_track;       // likewise for each track
  bool splits_overflow;  // overflow tracks become separate threads
} ChromeThreads;

// `json` must write to `output`. It is left inside the "traceEvents" array.
bool chrome_threads_begin(ChromeThreads *threads, const Scope *scope, Output *output,
                          JsonWriter *json, Error *error);

// Return the "pid" and "tid" of a thread's or track's events, for json_put_members.
Text chrome_thread_pid_tid(const ChromeThreads *threads, int64_t thread);
Text chrome_track_pid_tid(const ChromeThreads *threads, int64_t track);

// Whether to write a slice as async events. The `duration` metric omits PyTorch's annotations on an
// overflow track, but would count them if that track were exported as a thread and imported again.
bool chrome_slice_is_async(const ChromeThreads *threads, ScopeEntry track, Text category);

void chrome_threads_free(ChromeThreads *threads);

#endif
