// Allocated and live bytes over time, for the threads and heaps of a scope. Live bytes count what
// was allocated from the selection's start on; a free of anything earlier is left out.
#ifndef TRACED_ANALYSIS_MEMORY_H
#define TRACED_ANALYSIS_MEMORY_H

#include "analysis/scope.h"

// The moments with allocations within about one pixel.
typedef struct {
  int64_t ts;  // of the first
  int64_t lowest;
  int64_t highest;
  int64_t live;       // after the last
  int64_t allocated;  // so far
} MemoryPoint;

typedef struct {
  int64_t ts;  // the first moment with the most live bytes, or NO_TIME if there is none
  int64_t live;
} MemoryPeak;

// Appends at most the selection's `width` of MemoryPoint to `curve`, which may be NULL. With
// `since_start`, the curve and the peak also count what was allocated before the selection's start.
bool memory_over_time(const Scope *scope, bool since_start, Buffer *curve, MemoryPeak *peak,
                      Error *error);

#endif
