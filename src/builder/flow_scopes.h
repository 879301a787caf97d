// Decides which points of one key belong together when flows from several processes are under way
// at once. A point belongs to the flow of its own process, if that starts one. The other points go
// to the flows that have no end yet, in the order of the file. A zeroed FlowScopes is empty, and
// its owner calls flow_scopes_free.
#ifndef TRACED_BUILDER_FLOW_SCOPES_H
#define TRACED_BUILDER_FLOW_SCOPES_H

#include "base/buffer.h"
#include "builder/flow_point.h"

typedef struct {
  Buffer uses;     // by scope: how the current points use it
  Buffer unended;  // ProcessId: the scopes with a start but no end, in file order
  // Whether the last call had to choose among several such scopes, with only the order to go by.
  bool has_guessed;
} FlowScopes;

// `points` are in time order. Sets their scopes, and sorts them by scope and then by time.
bool flow_scopes_resolve(FlowScopes *scopes, BoundPoint *points, size_t count, Error *error);

void flow_scopes_free(FlowScopes *scopes);

#endif
