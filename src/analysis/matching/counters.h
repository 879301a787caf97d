// Finds the numbers in names that differ between runs: those that count steps, identify a process,
// or were made up by a compiler or runtime.
#ifndef TRACED_ANALYSIS_MATCHING_COUNTERS_H
#define TRACED_ANALYSIS_MATCHING_COUNTERS_H

#include "base/buffer.h"

// Replaces the contents of `out` with the name, with "*" for each counter: "ProfilerStep#*".
// Returns whether it has any. The caller checks the buffer.
bool mask_counters(Text name, Buffer *out);

#endif
