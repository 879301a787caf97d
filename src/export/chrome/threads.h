// The start of a Chrome trace: its metadata, and the names of its processes and threads. Those of
// one source keep their ids. Those of several are numbered anew, so that none collide.
// Slices that overlap may nest once a selection has cut them, and one would then take the other's
// time. So under such a selection each overflow track becomes a thread of its own.
// The owner zeroes it first, and calls chrome_threads_free.
#ifndef TRACED_EXPORT_CHROME_THREADS_H
#define TRACED_EXPORT_CHROME_THREADS_H

#include "analysis/scope.h"
#include "base/json_writer.h"
#include "export/output.h"

typedef struct {
  Interner places;
  Buffer of_threads;  // uint32_t, by id: in `places`
  Buffer of_tracks;
  bool parts_overflow;
} ChromeThreads;

// Leaves the output inside "traceEvents", after an event.
bool chrome_threads_begin(ChromeThreads *tasks, const Scope *scope, Output *output,
                          JsonWriter *json, Error *error);

// The members `,"pid":1,"tid":2` for an event there.
Text chrome_thread_place(const ChromeThreads *tasks, int64_t thread);
Text chrome_track_place(const ChromeThreads *tasks, int64_t track);

// PyTorch's annotations are no `duration` on an overflow track, but would be on a thread of their
// own. There they are written as async events.
bool chrome_slice_is_async(const ChromeThreads *tasks, ScopeEntry track, Text category);

void chrome_threads_free(ChromeThreads *tasks);

#endif
