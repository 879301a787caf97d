// Adds up the slices of one track at a time by stack, and writes the table slice_totals and the
// checkpoints. A zeroed SliceTotals is empty, and its owner calls slice_totals_free.
#ifndef TRACED_BUILDER_SLICE_TOTALS_H
#define TRACED_BUILDER_SLICE_TOTALS_H

#include "builder/build_state.h"

// The stacks that the current track uses are kept as a bitmap with a list of its nonzero words, so
// that a short track costs little however many stacks the trace has.
typedef struct {
  Buffer totals;      // the count and duration, by stack
  Buffer used_bits;   // uint64_t
  Buffer used_words;  // uint32_t: indexes into `used_bits`
  Buffer children;    // int64_t: the total duration of some stacks' children; zeros between tracks
  int64_t used_stacks;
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
