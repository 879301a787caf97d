// Adds up the slices of one track at a time by stack, and writes the table slice_totals and the
// checkpoints. A zeroed SliceTotals is empty, and its owner calls slice_totals_free.
#ifndef TRACED_BUILDER_SLICE_TOTALS_H
#define TRACED_BUILDER_SLICE_TOTALS_H

#include "builder/build_state.h"

// The stacks of a track in the order of their first use. Its totals are written in this order, so
// that a query that is answered from them meets its groups in the same order as a scan.
typedef struct {
  StackId first;
  size_t consecutive;  // how many ids from `first` on start the list; all, if the stacks are new
  Buffer others;       // StackId
} UsedStacks;

typedef struct {
  Buffer totals;  // the count and duration, by stack
  UsedStacks used;
  Buffer pending;  // the rows being written
  int64_t slice_count;
  int64_t last_checkpoint;  // the value of `slice_count` then
} SliceTotals;

// Every batch of a track but its last must be full.
bool slice_totals_add(SliceTotals *totals, const BuildState *state, TrackId track,
                      const EventBatch *slices, Error *error);

// Writes the totals added since the last call as those of `track`, and adds to its event count.
bool slice_totals_write(SliceTotals *totals, BuildState *state, TrackId track, Error *error);

void slice_totals_free(SliceTotals *totals);

#endif
