// Turns samples into stacks. Zero a Stacks and set `chains.machine`, which it borrows. The owner
// calls stacks_free.
#ifndef TRACED_FORMATS_PERF_DATA_STACKS_H
#define TRACED_FORMATS_PERF_DATA_STACKS_H

#include "base/id_cache.h"
#include "formats/perf_data/chain.h"

typedef struct {
  Chains chains;
  IdCache callers;  // from a chain without its leaf, and the mappings of the moment, to a stack
  Buffer key;
  Buffer frames;  // FrameId, leaf first
} Stacks;

// Returns 0 if the sample has no address, and on failure. `offset` is for warnings.
StackId stacks_find(Stacks *stacks, const PerfSample *sample, int64_t offset);

void stacks_free(Stacks *stacks);

#endif
