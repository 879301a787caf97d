// Turns samples into stacks. A thread's sample usually shares its outer frames with the one before,
// so only the rest is looked up. Zero a Stacks and set `chains.machine`, which it borrows. The
// owner calls stacks_free.
#ifndef TRACED_FORMATS_PERF_DATA_STACKS_H
#define TRACED_FORMATS_PERF_DATA_STACKS_H

#include "formats/perf_data/chain.h"

enum { RECENT_STACK_COUNT = 64 };

typedef struct {
  uint64_t user_version;  // of the address spaces in which it was looked up
  uint64_t kernel_version;
  Buffer links;  // Link, from the root down
} RecentStack;

typedef struct {
  Chains chains;
  RecentStack recent[RECENT_STACK_COUNT];  // by tid, modulo their count
  Buffer chain;                            // uint64_t
  Buffer links;                            // Link, from the leaf up
} Stacks;

// Returns 0 if the sample has no address, and on failure. `offset` is for warnings.
StackId stacks_find(Stacks *stacks, const PerfSample *sample, int64_t offset);

void stacks_free(Stacks *stacks);

#endif
