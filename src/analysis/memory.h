// Computes allocated and live bytes over time, for the threads and heaps of a scope. By default
// only allocations from the selection's start on are counted, and frees of earlier ones are
// ignored. The caller owns the results.
#ifndef TRACED_ANALYSIS_MEMORY_H
#define TRACED_ANALYSIS_MEMORY_H

#include "analysis/scope.h"

// A summary of the allocations and frees within about one pixel.
typedef struct {
  int64_t ts;      // of the first event
  int64_t lowest;  // the range of live bytes
  int64_t highest;
  int64_t live;       // after the last event
  int64_t allocated;  // cumulative
} MemoryPoint;

typedef struct {
  int64_t ts;  // the first moment with the most live bytes, or NO_TIME if there is none
  int64_t live;
} MemoryPeak;

// Appends a MemoryPoint for each pixel with events to `curve`, which may be NULL. The selection's
// `width` is the number of pixels. With `since_start`, the curve and the peak also count
// allocations from before the selection's start.
bool memory_over_time(const Scope *scope, bool since_start, Buffer *curve, MemoryPeak *peak,
                      Error *error);

#endif
