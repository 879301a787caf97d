// Holds back GPU events at time 0. Kineto writes that time for work that the driver failed to time,
// but a trace's clock may also really start there. Only the rest of the trace tells which it is.
// The owner sets `held` with reading_spool, zeroes the rest, and calls spool_free on `held`.
#ifndef TRACED_FORMATS_CHROME_ZERO_TIMES_H
#define TRACED_FORMATS_CHROME_ZERO_TIMES_H

#include "base/spool.h"
#include "builder/builder.h"

typedef struct {
  Spool held;       // the offset and the JSON of each event
  int64_t longest;  // the longest duration of the work that is held
  bool is_closed;
} ZeroTimes;

// An annotation starts a microsecond or a nanosecond before its first kernel.
static inline bool is_zero_time(int64_t ts) { return ts <= 0 && ts >= -1000; }

// Holds the event if it is GPU work, or the end of its launch, at time 0. `json` is all of it.
bool zero_times_hold(ZeroTimes *times, const Event *event, char phase, int64_t dur, Text json);

// Stops holding events. Returns a cursor over those held, which the caller frees.
SpoolCursor zero_times_close(ZeroTimes *times);

// Whether time 0 means "not recorded", given that the other events span `first_ts` to `last_ts`.
bool zero_times_are_lost(const ZeroTimes *times, int64_t first_ts, int64_t last_ts);

#endif
