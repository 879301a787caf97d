// Nests sorted slices into trees, one track at a time, and passes them to the slice queue. A Nester
// borrows the arguments of nester_create, and its owner calls nester_destroy.
#ifndef TRACED_BUILDER_NESTING_H
#define TRACED_BUILDER_NESTING_H

#include "builder/flows.h"
#include "builder/slice_queue.h"

typedef struct Nester Nester;

Nester *nester_create(BuildState *state, Flows *flows, SliceQueue *queue, Error *error);

// Nests all of `slices`, a sorter of SliceRecord, and flushes the queue. Also binds flow points to
// their slices. `corrects_ties` is needed only if there are both begin events and empty slices: see
// builder/ties.h.
bool nester_finish(Nester *nester, Sorter *slices, bool corrects_ties, Error *error);

// Accepts NULL.
void nester_destroy(Nester *nester);

#endif
