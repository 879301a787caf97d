// Holds back GPU events at time 0. Kineto writes that time for work that the driver failed to time,
// but a trace's clock may also really start there. Only the rest of the trace tells which it is.
// The owner makes a ZeroTimes with zero_times_open, and calls spool_free on `held`.
#ifndef TRACED_FORMATS_CHROME_ZERO_TIMES_H
#define TRACED_FORMATS_CHROME_ZERO_TIMES_H

#include "formats/reader.h"

typedef struct {
  Spool held;            // the offset and the JSON of each event
  int64_t longest;       // the longest duration of the work and calls that are held
  int64_t first_ts;      // of the events that are not at time 0
  bool has_host_events;  // at time 0
  bool is_closed;
} ZeroTimes;

static inline ZeroTimes zero_times_open(const Reading *reading) {
  return (ZeroTimes){reading_spool(reading), .first_ts = INT64_MAX};
}

// Call with the time of every event. Returns whether it counts as 0: an annotation starts a
// microsecond or a nanosecond before its first kernel.
static inline bool zero_times_note(ZeroTimes *times, int64_t ts) {
  if (ts <= 0 && ts >= -1000) return true;
  times->first_ts = min_int64(times->first_ts, ts);
  return false;
}

// For an event at time 0. Holds it if it is GPU work or part of its launch. `json` is all of it.
bool zero_times_hold(ZeroTimes *times, const Event *event, char phase, int64_t dur, Text json);

// Stops holding events. Returns a cursor over those held, which the caller frees.
SpoolCursor zero_times_close(ZeroTimes *times);

// Whether time 0 means "not recorded", given that the other events end at `last_ts`.
bool zero_times_are_lost(const ZeroTimes *times, int64_t last_ts);

#endif
