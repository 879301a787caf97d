// Turns each kind of table of one thread of a Firefox profile into events. All is borrowed, and
// failures go to the reading's Error.
#ifndef TRACED_FORMATS_FIREFOX_EVENTS_H
#define TRACED_FORMATS_FIREFOX_EVENTS_H

#include "formats/firefox/stacks.h"

// A thread, with what the rest of the file says about it.
typedef struct {
  const Reading *reading;
  const FirefoxProfile *profile;
  const FirefoxStacks *stacks;
  const FirefoxThread *thread;
  ThreadId id;
  int64_t shift;  // from its process's clock to the file's
  Text js_heap;
  Text native_heap;
} FirefoxContext;

// Reads either form of a table's times. The owner frees `cells`.
typedef struct {
  ColumnCursor cells;
  bool are_deltas;
  int64_t origin;  // what the next cell is added to
} FirefoxTimes;

static inline FirefoxTimes firefox_times(const FirefoxSamples *samples, int64_t shift) {
  bool are_deltas = !samples->time.count;
  return (FirefoxTimes){column_read(are_deltas ? &samples->time_deltas : &samples->time),
                        are_deltas, shift};
}

// NO_TIME if the row has none.
static inline int64_t firefox_next_time(FirefoxTimes *times) {
  int64_t time = cell_time(column_next(&times->cells));
  if (time == NO_TIME) return NO_TIME;
  time = saturating_add(times->origin, time);
  if (times->are_deltas) times->origin = time;
  return time;
}

static inline void firefox_warn(const FirefoxContext *context, WarningKind kind) {
  warnings_add(context->reading->warnings, kind, context->thread->offset);
}

// The length from `start` to `end`, cut to what a slice can have.
static inline int64_t firefox_duration(int64_t start, int64_t end) {
  return max_int64(saturating_subtract(end, start), 0);
}

// Whether a thread's samples ascend by time, and whether its markers bring further ones.
bool firefox_samples_are_sorted(const FirefoxSamples *samples, int64_t shift);
bool firefox_markers_have_causes(const FirefoxMarkers *markers);

void firefox_add_samples(const FirefoxContext *context);

// In place of that, for FunctionTrace.
void firefox_add_calls(const FirefoxContext *context);

void firefox_add_allocations(const FirefoxContext *context);

// `tid` is that of the thread that allocated, or NULL_VALUE for this one.
ThreadId firefox_allocating_thread(const FirefoxContext *context, Value tid);

// Returns an Event.offset after all that it has used, and uses none before `first_offset`.
int64_t firefox_add_markers(const FirefoxContext *context, int64_t first_offset);

#endif
