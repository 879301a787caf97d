// Gives allocations their stacks, traces each free to what it frees, and adds up both.
// The owner zeroes it first, and calls allocations_close, also after allocations_open failed.
#ifndef TRACED_BUILDER_ALLOCATIONS_H
#define TRACED_BUILDER_ALLOCATIONS_H

#include "builder/build_state.h"

typedef struct {
  ThreadId thread;
  int64_t bytes;    // negative for a free
  int64_t address;  // 0 if unrecorded
  Text heap;        // not NO_TEXT
} Allocation;

typedef struct {
  BuildState *state;
  Interner heaps;
  Sorter *by_offset;  // allocations, and the stacks that they happen in
  Sorter *by_address;
  Sorter *by_thread;
  MetricId allocated;
  MetricId live;  // 0 unless frees are recorded
  bool has_frees;
} Allocations;

bool allocations_open(Allocations *allocations, BuildState *state, Error *error);

// Its stack follows through allocations_attach.
bool allocations_add(Allocations *allocations, int64_t offset, int64_t ts,
                     const Allocation *allocation, Error *error);

// Says which stack the allocation at `offset` is charged to.
bool allocations_attach(Allocations *allocations, int64_t offset, StackId stack, Error *error);

// For one whose stack is known. `ts` may be NO_TIME.
bool allocations_add_charged(Allocations *allocations, int64_t ts, StackId stack,
                             const Allocation *allocation, Error *error);

// Writes the events and their heaps, and charges them to their metrics.
bool allocations_write(Allocations *allocations, Error *error);

void allocations_close(Allocations *allocations);

#endif
