// Finds the wall-clock time at which a trace was recorded, by what its input said about itself. It
// reads only the stored tables, so it also works for backups, shared files and those of earlier
// releases. Nothing here owns memory.
#ifndef TRACED_STORE_TRACEFILE_STATED_TIME_H
#define TRACED_STORE_TRACEFILE_STATED_TIME_H

#include "base/error.h"
#include "base/text.h"

// Sets `ms` to the earliest Unix time that any source of the trace file at `path` states, in
// milliseconds. Leaves it alone if none does.
bool stated_time_read(const char *path, int64_t *ms, Error *error);

#endif
