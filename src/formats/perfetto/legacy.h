// Reads a LegacyEvent: the part of a track event that carries what Chrome's JSON format has, such
// as a phase letter and an id. Nothing here owns memory.
#ifndef TRACED_FORMATS_PERFETTO_LEGACY_H
#define TRACED_FORMATS_PERFETTO_LEGACY_H

#include "formats/perfetto/events.h"
#include "formats/perfetto/sequences.h"

// Amends `event`, whose `descriptor` is 0 if the track event names no track, and adds any flow to
// `flows`. `has_type` says whether the event has a phase already. False, with a warning, if the
// event has to be dropped.
bool perfetto_read_legacy(PerfettoTracks *tracks, const Sequence *sequence, Text message,
                          bool has_type, PerfettoEvent *event, Buffer *flows);

// The point of a flow whose id is the same in all processes.
static inline FlowEvent perfetto_flow(uint64_t id, FlowRole role) {
  return (FlowEvent){{{{0, (int64_t)id}}, GLOBAL_SCOPE}, .role = role};
}

static inline int64_t nanoseconds_of_us(int64_t us) {
  int64_t ns;
  return __builtin_mul_overflow(us, 1000, &ns) ? NO_TIME : ns;
}

#endif
