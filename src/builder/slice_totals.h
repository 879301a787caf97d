// Adds up the slices of one track at a time by stack, and writes the table slice_totals.
// A zeroed SliceTotals is empty, and its owner calls slice_totals_free.
#ifndef TRACED_BUILDER_SLICE_TOTALS_H
#define TRACED_BUILDER_SLICE_TOTALS_H

#include "builder/build_state.h"

typedef struct {
  Buffer totals;    // by stack
  Buffer children;  // int64_t, by stack: how long its children last, while a track is written
  Buffer counted;   // StackId: those that have a total
} SliceTotals;

bool slice_totals_add(SliceTotals *totals, const BuildState *state, const EventBatch *slices,
                      Error *error);

// Writes all that was added since the last call, and counts it as the track's events.
bool slice_totals_write(SliceTotals *totals, BuildState *state, TrackId track, Error *error);

void slice_totals_free(SliceTotals *totals);

#endif
