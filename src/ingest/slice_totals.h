// Adds up the slices of one track at a time by stack, and writes the table slice_totals.
// A zeroed SliceTotals is empty, and its owner calls slice_totals_free.
#ifndef TRACED_INGEST_SLICE_TOTALS_H
#define TRACED_INGEST_SLICE_TOTALS_H

#include "ingest/draft.h"

enum { SLICES_IN_BATCH = 512 };

typedef struct {
  Buffer totals;    // by stack
  Buffer children;  // int64_t, by stack: how long its children last, while a track is written
  Buffer counted;   // StackId: those that have a total

  // Nearly every total is a cache miss. In a loop of their own, the misses overlap.
  size_t waiting;
  StackId stacks[SLICES_IN_BATCH];
  int64_t durs[SLICES_IN_BATCH];
} SliceTotals;

bool slice_totals_flush(SliceTotals *totals, Error *error);

static inline bool slice_totals_add(SliceTotals *totals, StackId stack, int64_t dur, Error *error) {
  totals->stacks[totals->waiting] = stack;
  totals->durs[totals->waiting++] = dur;
  return totals->waiting < SLICES_IN_BATCH || slice_totals_flush(totals, error);
}

// Writes all that was added since the last call, and counts it as the track's events.
bool slice_totals_write(SliceTotals *totals, Draft *draft, TrackId track, Error *error);

void slice_totals_free(SliceTotals *totals);

#endif
