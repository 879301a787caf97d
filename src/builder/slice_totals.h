// Adds up the slices of one track at a time by stack, and writes the table slice_totals.
// A zeroed SliceTotals is empty, and its owner calls slice_totals_free.
#ifndef TRACED_BUILDER_SLICE_TOTALS_H
#define TRACED_BUILDER_SLICE_TOTALS_H

#include "builder/build_state.h"

typedef struct {
  Buffer totals;    // the count and duration, by stack
  Buffer children;  // int64_t, by stack: its children's total duration; only used while writing
  Buffer counted;   // the stacks that have a total
} SliceTotals;

bool slice_totals_add(SliceTotals *totals, const BuildState *state, const EventBatch *slices,
                      Error *error);

// Writes the totals added since the last call as those of `track`, and adds to its event count.
bool slice_totals_write(SliceTotals *totals, BuildState *state, TrackId track, Error *error);

void slice_totals_free(SliceTotals *totals);

#endif
