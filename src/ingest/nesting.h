// Nests sorted slices into trees, one track at a time, and writes them with their totals.
// A Nester borrows what it is made with, and its owner calls nester_destroy.
#ifndef TRACED_INGEST_NESTING_H
#define TRACED_INGEST_NESTING_H

#include "ingest/allocations.h"
#include "ingest/flows.h"

typedef struct Nester Nester;

Nester *nester_create(Draft *draft, Flows *flows, Allocations *allocations, Error *error);

// For calls that need no sorting: they come in order, and one track after another.
bool nester_add_call(Nester *nester, const SliceRecord *call, StackId stack, Error *error);

// Reads `slices`, a sorter of SliceRecord, to its end. Tells `flows` and `allocations` which slices
// they lie in.
bool nester_finish(Nester *nester, Sorter *slices, Error *error);

// Accepts NULL.
void nester_destroy(Nester *nester);

#endif
