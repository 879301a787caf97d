// Nests sorted slices into trees, one track at a time, and writes them with their totals.
// It keeps nothing once it returns.
#ifndef TRACED_INGEST_NESTING_H
#define TRACED_INGEST_NESTING_H

#include "ingest/allocations.h"
#include "ingest/flows.h"

// Reads `slices`, a sorter of SliceRecord, to its end. Tells `flows` and `allocations` which slices
// they lie in.
bool nest_slices(Draft *draft, Sorter *slices, Flows *flows, Allocations *allocations,
                 Error *error);

#endif
