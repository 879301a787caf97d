// Collects the begin and end events of threads and of async operations, and turns them into slices.
// The owner calls boundaries_close even if boundaries_open failed.
#ifndef TRACED_BUILDER_BOUNDARIES_H
#define TRACED_BUILDER_BOUNDARIES_H

#include "builder/flows.h"

typedef struct {
  BuildState *state;
  Flows *flows;
  Sorter *of_threads;
  Sorter *of_operations;
  Sorter *operations;  // the async slices, grouped by operation
  int64_t min_scope;   // of the async events
  int64_t max_scope;
} Boundaries;

bool boundaries_open(Boundaries *boundaries, BuildState *state, Flows *flows, Error *error);

// Returns a boundary for the caller to fill in at once, or NULL on failure.
SliceBoundary *boundaries_add(Boundaries *boundaries, TrackId track, Error *error);

// `track` is 0 unless the file states the operation's track.
bool boundaries_add_async(Boundaries *boundaries, ProcessId process, TrackId track, MatchId id,
                          const SliceBoundary *boundary, Error *error);

// Adds the slices to `slices`, a sorter of SliceRecord. An async operation gets the stated track,
// or one named after its outermost slice. It shares that only with operations that it does not
// overlap.
bool boundaries_make_slices(Boundaries *boundaries, Sorter *slices, Error *error);

void boundaries_close(Boundaries *boundaries);

#endif
