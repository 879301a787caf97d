// Passes the tables of one thread of a Firefox profile to the builder. These functions are in
// samples.c, calls.c and markers.c. They borrow everything, and report failures in the Reading's
// Error.
#ifndef TRACED_FORMATS_FIREFOX_EVENTS_H
#define TRACED_FORMATS_FIREFOX_EVENTS_H

#include "formats/firefox/stacks.h"

// A thread, and what is needed from the rest of the file to interpret it.
typedef struct {
  const Reading *reading;
  const FirefoxProfile *profile;
  const FirefoxStacks *stacks;
  const FirefoxThread *thread;
  ThreadId id;
  int64_t shift;  // converts times from its process's clock to the file's
  Text js_heap;
  Text native_heap;
} FirefoxContext;

// A cursor over a table's times, whether they are absolute or deltas. The owner frees `cells`.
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

// Returns NO_TIME if the row has no time.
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

// Returns `end - start`, clamped to the range of a slice's duration.
static inline int64_t firefox_duration(int64_t start, int64_t end) {
  return max_int64(saturating_subtract(end, start), 0);
}

// Warns if the columns differ in length. The time and weight columns may be missing entirely.
void firefox_check_lengths(const FirefoxContext *context, const FirefoxSamples *table);

// Whether the samples are in ascending order of time.
bool firefox_samples_are_sorted(const FirefoxSamples *samples, int64_t shift);

// Whether any marker has a stack that caused it. Such stacks become additional samples.
bool firefox_markers_have_causes(const FirefoxMarkers *markers);

void firefox_add_samples(const FirefoxContext *context);

// Replaces firefox_add_samples for FunctionTrace, whose samples are calls.
void firefox_add_calls(const FirefoxContext *context);

void firefox_add_allocations(const FirefoxContext *context);

// Returns the thread that made an allocation. A `tid` of NULL_VALUE means the context's thread.
ThreadId firefox_allocating_thread(const FirefoxContext *context, Value tid);

// Gives the markers consecutive values of Event.offset, starting at `first_offset`. Returns the
// next unused one.
int64_t firefox_add_markers(const FirefoxContext *context, int64_t first_offset);

#endif
