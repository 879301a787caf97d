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
  Sorter *ends;      // the end events that carry points, by the offset of their begin; or NULL
  Sorter *by_key;
  Sorter *by_start;  // arrows
  Sorter *by_end;
  FlowHosts hosts;
  FlowHosts implied_hosts;
  bool drops_implied;
} Flows;

bool flows_open(Flows *flows, BuildState *state, Error *error);

bool flows_add(Flows *flows, int64_t offset, int64_t ts, const FlowEvent *event, Error *error);

// Binds the points at `offset` to a slice.
bool flows_attach(Flows *flows, int64_t offset, int64_t slice_id, Error *error);

// Gives the points of an end event the slice that its begin event's offset is attached to.
bool flows_attach_end(Flows *flows, int64_t begin_offset, int64_t end_offset, Error *error);

bool flows_write(Flows *flows, Error *error);

void flows_close(Flows *flows);

#endif
