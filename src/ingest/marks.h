// Collects begin and end marks, of threads and of async operations, and turns them into slices.
// The owner calls marks_close, also after marks_open failed.
#ifndef TRACED_INGEST_MARKS_H
#define TRACED_INGEST_MARKS_H

#include "ingest/draft.h"

typedef struct {
  Draft *draft;
  Sorter *of_threads;
  Sorter *of_operations;
  Sorter *operations;  // the async slices, an operation at a time
} Marks;

bool marks_open(Marks *marks, Draft *draft, Error *error);

bool marks_add(Marks *marks, TrackId track, const Mark *mark, Error *error);
bool marks_add_async(Marks *marks, ProcessId process, MatchKey key, const Mark *mark, Error *error);

// Adds the slices to `slices`, a sorter of SliceRecord. An async operation gets a track named after
// its outermost slice, which it shares only with operations that it does not overlap.
bool marks_make_slices(Marks *marks, Sorter *slices, Error *error);

void marks_close(Marks *marks);

#endif
