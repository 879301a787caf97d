// A flow's start, step or end, as readers give it and as the builder links it. Nothing here owns
// memory.
#ifndef TRACED_BUILDER_FLOW_POINT_H
#define TRACED_BUILDER_FLOW_POINT_H

#include "builder/records.h"

typedef enum { FLOW_START = 1, FLOW_END = 2, FLOW_STEP = FLOW_START | FLOW_END } FlowRole;

typedef struct {
  MatchId id;
  FlowRole role;
  // A launch goes from a host process to work on that host or its device. Each host numbers its own
  // launches, and it is normal for a recording to have only one end.
  bool is_launch;
  // The file has no such flow, and the reader infers it. See builder_drop_implied_flows.
  bool is_implied;
  // An end that closes its flow: it links only to an earlier point, and nothing links to that
  // again.
  bool is_terminating;
} FlowEvent;

// Points link only if they have the same key and scope.
typedef struct {
  ProcessId scope;
  uint8_t role;  // FlowRole
  bool is_launch;
  bool is_implied : 1;
  bool is_terminating : 1;
  bool is_scope_final;  // if not, it may still join a flow that another process starts
} FlowTraits;

typedef struct {
  MatchKey key;
  int64_t ts;
  int64_t offset;
  int64_t slice_id;  // 0 if it is bound to no slice
  FlowTraits traits;
} BoundPoint;

#endif
