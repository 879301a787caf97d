// Kineto gives a call to the GPU's runtime, and the work that the call launches, the same arg
// `correlation`. This turns those args into implied flows, for files that have no flow events to
// their GPU work. A zeroed Correlations is empty, and its owner calls correlations_free.
#ifndef TRACED_FORMATS_CHROME_CORRELATIONS_H
#define TRACED_FORMATS_CHROME_CORRELATIONS_H

#include "builder/builder.h"

typedef struct {
  Buffer tracks;     // uint8_t by TrackId: what has been seen there
  bool are_dropped;  // the file has flows of its own to GPU work
} Correlations;

// FLOW_START for a call, FLOW_END for GPU work, and otherwise 0.
FlowRole correlation_role(const Event *event);

// Makes a slice with such a role the point of an implied flow, unless it has no correlation id.
bool correlations_add(Correlations *correlations, Builder *builder, TrackId track, FlowRole role,
                      Event *event, Error *error);

// Call this for each flow that the file itself ends on a track.
bool correlations_note_flow(Correlations *correlations, Builder *builder, TrackId track,
                            Error *error);

void correlations_free(Correlations *correlations);

#endif
