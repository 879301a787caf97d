// Attaches stacks to allocations, matches each free with its allocation, and totals both. The owner
// zeroes an Allocations first, and calls allocations_close even if allocations_open failed.
#ifndef TRACED_BUILDER_ALLOCATIONS_H
#define TRACED_BUILDER_ALLOCATIONS_H

#include "builder/build_state.h"

// The `bytes` of a free that has only an address. It gets the size of its allocation, and is
// dropped if that was not recorded.
#define FREE_OF_UNKNOWN_SIZE INT64_MIN

typedef struct {
  ThreadId thread;
  int64_t bytes;    // negative for a free
  int64_t address;  // 0 if unrecorded
  Text heap;        // not NO_TEXT
} Allocation;

// Consecutive allocations and frees of one thread and heap, which the reader has matched itself.
typedef struct {
  ThreadId thread;
  Text heap;
  size_t count;                      // at least 1
  int64_t times[ROWS_IN_BATCH];      // ascending
  int64_t bytes[ROWS_IN_BATCH];      // not positive for a free
  StackId stacks[ROWS_IN_BATCH];     // for a free, that of its allocation
  int64_t lifetimes[ROWS_IN_BATCH];  // positive for a free, and 0 for an allocation
} AllocationSeries;

typedef struct {
  BuildState *state;
  Interner heaps;
  Sorter *by_offset;  // joins allocations with their stacks
  Sorter *by_address;
  Sorter *by_thread;
  MetricId allocated;
  MetricId live;  // 0 unless frees are recorded
  bool has_frees;
  ThreadId series_thread;
  Buffer series_sums;  // by stack
} Allocations;

bool allocations_open(Allocations *allocations, BuildState *state, Error *error);

// Adds an allocation whose stack is given later, by allocations_attach with the same `offset`.
bool allocations_add(Allocations *allocations, int64_t offset, int64_t ts,
                     const Allocation *allocation, Error *error);

// Sets the stack of the allocation at `offset`.
bool allocations_attach(Allocations *allocations, int64_t offset, StackId stack, Error *error);

// Adds an allocation whose stack is already known. `ts` may be NO_TIME.
bool allocations_add_with_stack(Allocations *allocations, int64_t ts, StackId stack,
                                const Allocation *allocation, Error *error);

// Writes the events at once, without sorting them.
bool allocations_add_series(Allocations *allocations, const AllocationSeries *series, Error *error);

// Writes the events and their heaps, and charges them to their metrics.
bool allocations_write(Allocations *allocations, Error *error);

void allocations_close(Allocations *allocations);

#endif
