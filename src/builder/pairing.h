// Pairs begin and end events into slices, for one thread or one async operation at a time. The
// owner sets the members from `emit` through `last_ts`, zeroes the rest, and calls pairing_free.
#ifndef TRACED_BUILDER_PAIRING_H
#define TRACED_BUILDER_PAIRING_H

#include "builder/flows.h"

typedef struct {
  // Called for each slice, in no particular order. The track is not set.
  bool (*emit)(void *context, SliceRecord slice, Error *error);
  void *context;
  Dictionary *dictionary;
  Warnings *warnings;
  Flows *flows;
  int64_t last_ts;  // where unfinished slices end

  Buffer open;     // the begin events that have no end yet, innermost last
  size_t counted;  // how many of `open` are in `uses`, which only unusual end events need
  Buffer uses;     // size_t, by StringId: how often it is a name or category
  Buffer waiting;  // SliceRecord: zero-length pairs that no begin has followed yet
} Pairing;

// Boundaries must be added in time order, and at equal times in file order.
bool pairing_add(Pairing *pairing, const SliceBoundary *boundary, Error *error);

static inline bool pairing_is_idle(const Pairing *pairing) { return !pairing->open.size; }

// Emits all slices that are still open or waiting. The next thread or operation may then begin.
bool pairing_flush(Pairing *pairing, Error *error);

void pairing_free(Pairing *pairing);

#endif
