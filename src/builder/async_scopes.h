// Decides which async events of one key belong together. Ids often repeat in several processes, so
// an end event pairs within its own process. Only if nothing is open there does it close what
// another process leaves open. Nothing here keeps memory.
#ifndef TRACED_BUILDER_ASYNC_SCOPES_H
#define TRACED_BUILDER_ASYNC_SCOPES_H

#include "builder/build_state.h"

// Events pair only if they have the same key and scope.
typedef struct {
  MatchKey key;
  int64_t scope;  // a ProcessId, or GLOBAL_SCOPE
  SliceBoundary boundary;
  ProcessId process;
  ProcessId id_scope;  // the scope that it was added with
  TrackId track;       // if the file states it, else 0
} AsyncBoundary;

// Returns a sorter of AsyncBoundary, by key, scope, time and offset.
Sorter *async_sorter_create(BuildState *state, Error *error);

// Moves all events from one such sorter to another, and changes the scope of those that belong to
// another process's operation.
bool async_scopes_resolve(BuildState *state, Sorter *from, Sorter *to, Error *error);

#endif
