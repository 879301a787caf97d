// Replays heaptrack's allocations and frees. Those name only a kind, which is a size and a stack,
// and have no time of their own. So a free takes the newest live block of its kind, and events
// follow the last clock reading a nanosecond apart, which keeps their order and so the peak.
//
// The owner opens a HeaptrackHeap with heaptrack_heap_open, which borrows `reading`, and calls
// heaptrack_heap_close, which also passes the last events to the builder.
#ifndef TRACED_FORMATS_HEAPTRACK_HEAP_H
#define TRACED_FORMATS_HEAPTRACK_HEAP_H

#include "formats/reader.h"

typedef struct {
  const Reading *reading;
  int64_t now;         // the time of the next event
  int64_t tick_start;  // the time of the first event since the last clock reading
  Buffer kinds;
  Buffer blocks;  // the live ones, in a linked list for each kind
  Buffer
      unused_blocks;   // uint32_t: places in `blocks`, from 1; a list through them would be slower
  uint64_t last_kind;  // 1 + the kind of the last event if that was an allocation, else 0
  Buffer counts;       // by stack: its allocations since the last clock reading
  Buffer counted_stacks;  // StackId: those that have any
  MetricId allocations;
  MetricId temporaries;
  AllocationSeries series;
} HeaptrackHeap;

void heaptrack_heap_open(HeaptrackHeap *heap, const Reading *reading, ThreadId thread);

// Kinds are numbered by position, from 0. A negative size makes one unusable.
void heaptrack_add_kind(HeaptrackHeap *heap, int64_t size, StackId stack);

// These two return false if the kind is unknown or unusable, or has no live block to free.
bool heaptrack_allocate(HeaptrackHeap *heap, uint64_t kind);
bool heaptrack_free(HeaptrackHeap *heap, uint64_t kind);

void heaptrack_set_clock(HeaptrackHeap *heap, int64_t ts);

void heaptrack_heap_close(HeaptrackHeap *heap);

#endif
