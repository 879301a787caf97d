// Sums the durations in whole blocks of slices by stack, on several cores. It keeps nothing once it
// returns.
#ifndef TRACED_ANALYSIS_BLOCK_SUMS_H
#define TRACED_ANALYSIS_BLOCK_SUMS_H

#include "base/progress.h"
#include "store/tracefile/trace.h"

// Uses integers instead of Amount for speed, since every slice of a trace may be added.
typedef struct {
  int64_t dur;
  int64_t count;
} SliceSum;

static inline void slice_sum_add(SliceSum *sum, SliceSum added) {
  *sum = (SliceSum){saturating_add(sum->dur, added.dur), wrapping_add(sum->count, added.count)};
}

static inline SliceSum slice_sum_negated(SliceSum sum) {
  return (SliceSum){wrapping_subtract(0, sum.dur), wrapping_subtract(0, sum.count)};
}

// Adds the slices of `blocks`, a buffer of BlockInfo, to `sums`, or subtracts them if `subtracts`
// is set. `sums` is indexed by stack id, from 0 to the trace's last.
bool sum_blocks(Trace *trace, const Buffer *blocks, bool subtracts, SliceSum *sums,
                Progress *progress, Error *error);

#endif
