// Joins begin and end marks into slices, for one thread or one async operation at a time.
// The owner fills in the first five members, zeroes the rest, and calls pairing_free.
#ifndef TRACED_BUILDER_PAIRING_H
#define TRACED_BUILDER_PAIRING_H

#include "base/warnings.h"
#include "builder/dictionary.h"

typedef struct {
  // Gets each slice, in no particular order and without its track.
  bool (*emit)(void *context, SliceRecord slice, Error *error);
  void *context;
  Dictionary *dictionary;
  Warnings *warnings;
  int64_t last_ts;  // where unfinished slices end

  Buffer open;     // the begins without an end so far, innermost last
  Buffer uses;     // size_t, by StringId: how often those have it as their name or category
  Buffer waiting;  // SliceRecord: zero-length pairs that no begin has followed yet
} Pairing;

// Boundaries come in time order, and at equal times in file order.
bool pairing_add(Pairing *pairing, const SliceBoundary *boundary, Error *error);

static inline bool pairing_is_idle(const Pairing *pairing) { return !pairing->open.size; }

// Emits all that is still open or waiting. The next thread or operation may then begin.
bool pairing_flush(Pairing *pairing, Error *error);

void pairing_free(Pairing *pairing);

#endif
