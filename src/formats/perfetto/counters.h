// The values of counter tracks. A value needs its track's descriptor to be understood, so it waits
// in a spool if that, or its clock, is not known yet. A PerfettoCounters starts zeroed except for
// its pointers and `held`, and its owner calls perfetto_counters_free.
#ifndef TRACED_FORMATS_PERFETTO_COUNTERS_H
#define TRACED_FORMATS_PERFETTO_COUNTERS_H

#include "formats/perfetto/sequences.h"

typedef struct {
  PerfettoFile *file;
  PerfettoClocks *clocks;
  PerfettoTracks *tracks;
  Interner total_keys;
  Buffer totals;  // of incremental counters, which each sequence adds up on its own
  Spool held;
} PerfettoCounters;

typedef struct {
  DescriptorId descriptor;
  PerfettoTime time;
  Value value;  // as the file has it
  Text name;    // of the event
} CounterValue;

void perfetto_add_counter(PerfettoCounters *counters, const Sequence *sequence,
                          const CounterValue *counter);

// A thread's time accompanies its events, and is kept with those instead of as a counter.
static inline bool perfetto_is_thread_time(const PerfettoCounters *counters, DescriptorId id) {
  const Descriptor *descriptor = perfetto_descriptor_at(counters->tracks, id);
  return descriptor->is_thread_time && !descriptor->holds_raw_values;
}

// Turns a value of such a counter into absolute nanoseconds.
int64_t perfetto_thread_time(PerfettoCounters *counters, const Sequence *sequence, DescriptorId id,
                             int64_t value);

// Adds an absolute value to a track of the trace.
void perfetto_add_track_value(PerfettoCounters *counters, TrackId track, PerfettoTime time,
                              int64_t value);

// Adds the values that wait. Call it after perfetto_clocks_finish.
void perfetto_counters_finish(PerfettoCounters *counters);

void perfetto_counters_free(PerfettoCounters *counters);

#endif
