// Decodes a TrackEvent with the state of its sequence, and passes it on to events.h and counters.h.
// A TrackEventReader starts zeroed except for its pointers and those of `args`, and its owner calls
// perfetto_track_events_free.
#ifndef TRACED_FORMATS_PERFETTO_TRACK_EVENT_H
#define TRACED_FORMATS_PERFETTO_TRACK_EVENT_H

#include "formats/perfetto/args.h"
#include "formats/perfetto/counters.h"
#include "formats/perfetto/events.h"

// The extra counters of one type that accompany an event.
typedef struct {
  Buffer tracks;  // DescriptorId; if empty, the sequence's defaults apply
  Buffer values;  // int64_t, or the bits of a double
} ExtraCounters;

typedef struct {
  PerfettoEvents *events;
  PerfettoCounters *counters;
  PerfettoArgs args;
  PerfettoEvent blank;  // stays zeroed

  // The repeated fields of the current event.
  Buffer categories;  // joined by commas
  Buffer flows;       // FlowEvent
  ExtraCounters integers;
  ExtraCounters reals;
} TrackEventReader;

// `time` is the packet's.
void perfetto_read_track_event(TrackEventReader *reader, Sequence *sequence, PerfettoTime time,
                               Text message);

void perfetto_track_events_free(TrackEventReader *reader);

#endif
