// Reads the output of Rprof, R's sampling profiler: a header line for each run, then one stack per
// line. It covers memory, GC and line profiling, and runs that were appended to one file.
//
// The format is defined by the code that writes it: src/main/eval.c in R's source.
//
// rprof.c handles headers, times and memory figures. stacks.c, which is shared with Rprofmem, reads
// the lines and parses their stacks. rprof_read frees all that it allocates.
#ifndef TRACED_FORMATS_R_RPROF_H
#define TRACED_FORMATS_R_RPROF_H

#include "formats/reader.h"

bool rprof_recognise(const Head *head);
bool rprof_read(const Reading *reading);

#endif
