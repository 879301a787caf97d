#include "formats/chrome/zero_times.h"

#include "formats/chrome/kineto.h"

static const int64_t SECOND = 1000000000;

// A trace whose clock starts at 0 has a second event by then.
static const int64_t MAX_FIRST_TS = 60 * 1000000000LL;

bool zero_times_hold(ZeroTimes *times, const Event *event, char phase, int64_t dur, Text json) {
  if (times->is_closed) return false;
  bool is_slice = phase == 'X';
  bool is_launch = (phase == 's' || phase == 'f') && kineto_is_launch_flow(event);
  bool is_work = is_slice && kineto_is_gpu_work(event);
  bool is_call = is_slice && kineto_is_gpu_call(event);
  bool is_on_gpu = is_slice ? is_work || kineto_spans_gpu_work(event) : is_launch && phase == 'f';
  times->has_host_events |= !is_on_gpu;
  if (!is_on_gpu && !is_call && !is_launch) return false;
  if (is_work || is_call) times->longest = max_int64(times->longest, dur);
  spool_put(&times->held, event->offset);
  spool_put_text(&times->held, json);
  return true;
}

SpoolCursor zero_times_close(ZeroTimes *times) {
  times->is_closed = true;
  return spool_read(&times->held, (SpoolPart){.end = spool_position(&times->held)});
}

bool zero_times_are_lost(const ZeroTimes *times, int64_t last_ts) {
  int64_t first_ts = times->first_ts;
  if (first_ts < 0 || first_ts > last_ts) return false;
  int64_t gap = first_ts - times->longest;
  // A host event at 0 suggests that the clock starts there, so only a very long gap outweighs it.
  if (times->has_host_events) return gap > MAX_FIRST_TS && gap > last_ts - first_ts;
  if (first_ts > MAX_FIRST_TS) return true;
  // Work that has a duration may have been timed after all, so it takes a longer gap.
  return gap > last_ts - first_ts && (!times->longest || gap >= SECOND);
}
