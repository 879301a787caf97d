// Adds up whole blocks of slices by stack, on several cores. It keeps nothing once it returns.
#ifndef TRACED_ANALYSIS_BLOCK_SUMS_H
#define TRACED_ANALYSIS_BLOCK_SUMS_H

#include "base/progress.h"
#include "store/tracefile/trace.h"

// Integers, since these may be added up over every slice.
typedef struct {
  int64_t dur;
  int64_t count;
} SliceSum;

static inline void slice_sum_add(SliceSum *sum, SliceSum added) {
  *sum = (SliceSum){saturating_add(sum->dur, added.dur), wrapping_add(sum->count, added.count)};
}

// `blocks` holds copies of BlockInfo. `sums` has one for 0 and for each stack of the loaded table,
// and the slices are added to those or, with `subtracts`, taken away.
bool sum_blocks(Trace *trace, const Buffer *blocks, bool subtracts, SliceSum *sums,
                Progress *progress, Error *error);

#endif
