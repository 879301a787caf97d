#include "formats/chrome/zero_times.h"

#include "formats/chrome/kineto.h"

static const int64_t SECOND = 1000000000;

// A trace whose clock starts at 0 has a second event by then.
static const int64_t MAX_FIRST_TS = 60 * 1000000000LL;

bool zero_times_hold(ZeroTimes *times, const Event *event, char phase, int64_t dur, Text json) {
  if (times->is_closed || !is_zero_time(event->ts)) return false;
  if (phase == 'X' && kineto_is_gpu_work(event)) {
    times->longest = max_int64(times->longest, dur);
  } else if (phase == 'X' ? !kineto_spans_gpu_work(event)
                          : phase != 'f' || !kineto_is_launch_flow(event)) {
    return false;
  }
  spool_put(&times->held, event->offset);
  spool_put_text(&times->held, json);
  return true;
}

SpoolCursor zero_times_close(ZeroTimes *times) {
  times->is_closed = true;
  return spool_read(&times->held, (SpoolPart){.end = spool_position(&times->held)});
}

bool zero_times_are_lost(const ZeroTimes *times, int64_t first_ts, int64_t last_ts) {
  if (first_ts <= 0 || first_ts > last_ts) return false;
  if (first_ts > MAX_FIRST_TS) return true;
  // Work that has a duration may have been timed after all, so it takes a longer gap.
  int64_t gap = first_ts - times->longest;
  return gap > last_ts - first_ts && (!times->longest || gap >= SECOND);
}
