// Nests sorted slices into trees, one track at a time, and passes them to the queue.
// A Nester borrows what it is made with, and its owner calls nester_destroy.
#ifndef TRACED_BUILDER_NESTING_H
#define TRACED_BUILDER_NESTING_H

#include "builder/flows.h"
#include "builder/slice_queue.h"

typedef struct Nester Nester;

Nester *nester_create(BuildState *state, Flows *flows, SliceQueue *queue, Error *error);

// Reads `slices`, a sorter of SliceRecord, to its end, and leaves the queue empty. Tells `flows`
// which slices they lie in.
bool nester_finish(Nester *nester, Sorter *slices, Error *error);

// Accepts NULL.
void nester_destroy(Nester *nester);

#endif
