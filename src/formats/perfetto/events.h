// Puts decoded events on their tracks. An event whose track or clock is not known yet waits in a
// spool. The owner calls perfetto_events_open, does not move the struct afterwards, and calls
// perfetto_events_free.
#ifndef TRACED_FORMATS_PERFETTO_EVENTS_H
#define TRACED_FORMATS_PERFETTO_EVENTS_H

#include "formats/chrome/samples.h"
#include "formats/perfetto/clocks.h"
#include "formats/perfetto/tracks.h"

typedef enum {
  PHASE_BEGIN,
  PHASE_END,
  PHASE_INSTANT,
  PHASE_STATE,  // ends the track's last state and, if it has a name, begins another

  // The others are those of legacy events.
  PHASE_COMPLETE,
  PHASE_PROCESS_INSTANT,
  PHASE_GLOBAL_INSTANT,
  PHASE_ASYNC_BEGIN,
  PHASE_ASYNC_END,
  PHASE_ASYNC_INSTANT,
  PHASE_FLOW_START,
  PHASE_FLOW_STEP,
  PHASE_FLOW_END,
  PHASE_FLOW_END_AT_NEXT,
  PHASE_COUNTERS,
  PHASE_V8_PROFILE,
  PHASE_METADATA,
} EventPhase;

typedef enum { ID_UNSCOPED, ID_LOCAL, ID_GLOBAL } IdScope;

// An event that no longer depends on its sequence. It borrows its texts and flows.
typedef struct {
  EventPhase phase;
  DescriptorId descriptor;
  PerfettoTime time;
  Event event;  // its `ts` and `flow` are filled in here
  const FlowEvent *flows;
  size_t flow_count;

  int64_t dur;  // of PHASE_COMPLETE
  MatchKey id;  // of an async operation, flow or profile
  IdScope id_scope;
} PerfettoEvent;

typedef struct {
  PerfettoFile *file;
  PerfettoClocks *clocks;
  PerfettoTracks *tracks;
  ChromeSamples profiles;
  Spool held;
  Buffer name;  // these three are of the held event that is being added
  Buffer category;
  Buffer flows;
  Buffer text;
  Buffer series;
  Buffer valid_name;
  Buffer valid_category;
} PerfettoEvents;

void perfetto_events_open(PerfettoEvents *events, PerfettoClocks *clocks, PerfettoTracks *tracks);

// The event's args must be padded as for input/json/scan.h.
void perfetto_add_event(PerfettoEvents *events, PerfettoEvent *event);

// Adds the events that wait, and V8's samples. Call it after perfetto_clocks_finish.
void perfetto_events_finish(PerfettoEvents *events);

void perfetto_events_free(PerfettoEvents *events);

#endif
