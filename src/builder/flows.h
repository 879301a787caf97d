// Links flow points into arrows from slice to slice. The owner calls flows_close even if flows_open
// failed.
#ifndef TRACED_BUILDER_FLOWS_H
#define TRACED_BUILDER_FLOWS_H

#include "builder/build_state.h"
#include "builder/flow_hosts.h"

typedef struct {
  BuildState *state;
  Sorter *points;    // by offset, like the next
  Sorter *bindings;  // the slices of the points
  Sorter *by_key;
  Sorter *by_start;  // arrows
  Sorter *by_end;
  FlowHosts hosts;
  FlowHosts implied_hosts;
  bool drops_implied;
} Flows;

bool flows_open(Flows *flows, BuildState *state, Error *error);

bool flows_add(Flows *flows, int64_t offset, int64_t ts, const FlowEvent *event, Error *error);

// Binds the point at `offset` to a slice.
bool flows_attach(Flows *flows, int64_t offset, int64_t slice_id, Error *error);

bool flows_write(Flows *flows, Error *error);

void flows_close(Flows *flows);

#endif
