// Attaches stacks to allocations, matches each free with its allocation, and totals both. The owner
// zeroes an Allocations first, and calls allocations_close even if allocations_open failed.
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
  Sorter *by_offset;  // joins allocations with their stacks
  Sorter *by_address;
  Sorter *by_thread;
  MetricId allocated;
  MetricId live;  // 0 unless frees are recorded
  bool has_frees;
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

// Writes the events and their heaps, and charges them to their metrics.
bool allocations_write(Allocations *allocations, Error *error);

void allocations_close(Allocations *allocations);

#endif
