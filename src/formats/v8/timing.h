// Computes the metrics `samples` and `time` for samples that have a timestamp but no duration.
// Samples may be added in any order. Each lasts until the next one of its series, which is a
// profile or a thread.
// Zero a V8Timing and set `reading`, which it borrows. The owner calls v8_timing_free.
#ifndef TRACED_FORMATS_V8_TIMING_H
#define TRACED_FORMATS_V8_TIMING_H

#include "formats/reader.h"

typedef struct {
  int64_t series;
  int64_t ts;  // with NO_TIME, the sample is only counted
  double weight;
  ThreadId thread;
  StackId stack;
} V8Sample;

// V8 takes some samples on another thread, and lists those slightly late. Samples are "nearly in
// order" if none is earlier than a sample listed V8_MAX_DISPLACEMENT or more positions before it.
enum { V8_MAX_DISPLACEMENT = 64, V8_WINDOW_SIZE = 1024 };

typedef struct {
  const Reading *reading;
  Sorter *sorter;  // of V8Sample; created on first use
  MetricId samples;
  MetricId time;
  V8Sample last;  // the last sorted sample, held until the next one gives its duration

  // Samples that are nearly in order skip the sorter, and are insertion-sorted in this window.
  bool is_nearly_in_order;
  ThreadId thread;
  size_t count;  // samples in the window
  int64_t times[V8_WINDOW_SIZE + 1];
  StackId stacks[V8_WINDOW_SIZE];
  int64_t end;  // or NO_TIME
} V8Timing;

// Turns on the fast path, which skips the external sort. Call it before the first sample. The
// caller promises that the builder gets no other samples, and that these are all of one series, on
// `thread`, of weight 1, timed, and nearly in order.
void v8_timing_expect_order(V8Timing *timing, ThreadId thread);

// Only for use by v8_timing_add.
void v8_timing_add_unordered(V8Timing *timing, const V8Sample *sample);
void v8_timing_shift_window(V8Timing *timing);

static inline void v8_timing_add(V8Timing *timing, const V8Sample *sample) {
  if (!timing->is_nearly_in_order) {
    v8_timing_add_unordered(timing, sample);
    return;
  }
  if (timing->count == V8_WINDOW_SIZE) v8_timing_shift_window(timing);
  size_t slot = timing->count++;
  for (; slot && timing->times[slot - 1] > sample->ts; slot--) {
    timing->times[slot] = timing->times[slot - 1];
    timing->stacks[slot] = timing->stacks[slot - 1];
  }
  timing->times[slot] = sample->ts;
  timing->stacks[slot] = sample->stack;
}

// Sets the time at which a series ends. Without this, its last sample has no duration. `ts` must
// not be earlier than that sample.
void v8_timing_end_series(V8Timing *timing, int64_t series, int64_t ts);

// Passes the remaining samples to the builder.
bool v8_timing_finish(V8Timing *timing);

void v8_timing_free(V8Timing *timing);

#endif
