// The layouts of tracepoints, which perf copies from tracefs into the recording's "tracing data". A
// zeroed Tracepoints is empty, and its owner calls tracepoints_free.
#ifndef TRACED_FORMATS_PERF_DATA_TRACEPOINTS_H
#define TRACED_FORMATS_PERF_DATA_TRACEPOINTS_H

#include "base/interner.h"

typedef struct {
  Interner ids;   // int64_t: the `config` of the tracepoint's event
  Buffer ends;    // uint32_t, by id in `ids`: where its fields end, and those of the next start
  Buffer fields;  // TracepointField
  Interner names;
} Tracepoints;

// Keeps the layouts that come before any damage.
bool tracepoints_read(Tracepoints *tracepoints, Text tracing_data, Error *error);

// Appends the fields in a sample's raw data, as in "prev_comm=cc1 prev_pid=812". Appends nothing if
// the tracepoint is unknown.
void tracepoints_format(const Tracepoints *tracepoints, uint64_t config, Text raw, Buffer *out);

void tracepoints_free(Tracepoints *tracepoints);

#endif
