#include "formats/stackprof/wall_clock.h"

static int64_t next_time(SpoolCursor *times) {
  return spool_has_more(times) ? stackprof_nanoseconds(spool_get(times)) : NO_TIME;
}

WallClock wall_clock_open(const StackprofProfile *profile, int64_t interval) {
  WallClock clock = {spool_read(&profile->spool, profile->timestamps.part),
                     spool_read(&profile->spool, profile->deltas.part), interval,
                     .latest_timestamp = NO_TIME};
  clock.has_timestamps = spool_has_more(&clock.timestamps);
  clock.next_timestamp = next_time(&clock.timestamps);
  return clock;
}

// Reads the next batch, and returns its duration.
static int64_t measure_batch(WallClock *clock) {
  int64_t timestamp = clock->next_timestamp;
  int64_t dur = 0;
  do {
    int64_t delta = next_time(&clock->deltas);
    dur = saturating_add(dur, delta == NO_TIME ? clock->interval : delta);
    clock->left_in_batch++;
    clock->next_timestamp = next_time(&clock->timestamps);
  } while (timestamp != NO_TIME && clock->next_timestamp == timestamp);
  return dur;
}

// A batch ends at its timestamp, but two cases need care:
// - Newer versions stamp a collection when it is first seen. Its batch would reach back over
//   earlier samples, so it starts where they end.
// - A sample that was taken just before a collection can be listed after it. Both then measure
//   from the same earlier sample.
static void start_batch(WallClock *clock) {
  int64_t timestamp = clock->next_timestamp;
  int64_t dur = measure_batch(clock);
  clock->now = timestamp == NO_TIME ? NO_TIME : timestamp - dur;
  clock->is_overlapped = timestamp < clock->latest_timestamp;
  if (clock->is_overlapped) return;
  clock->now = max_int64(clock->now, clock->latest_timestamp);
  clock->latest_timestamp = timestamp;
}

int64_t wall_clock_next(WallClock *clock, int64_t dur) {
  if (clock->has_timestamps) {
    if (!clock->left_in_batch) start_batch(clock);
    clock->left_in_batch--;
  }
  int64_t start = clock->now;
  if (start != NO_TIME) clock->now = saturating_add(start, dur);
  return start;
}

void wall_clock_free(WallClock *clock) {
  spool_cursor_free(&clock->timestamps);
  spool_cursor_free(&clock->deltas);
}
