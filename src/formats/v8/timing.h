// Gives the metrics `samples` and `time` to samples that state only when they were taken. They may
// come in any order; each lasts until the next of its series, which is a profile or a thread.
// A V8Timing starts zeroed but for `reading`, and its owner calls v8_timing_free.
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

// V8 takes some samples on another thread, and lists those a few places late. A sample is nearly in
// order if it is no earlier than those that lie this many places or more before it.
enum { V8_MAX_DISPLACEMENT = 64, V8_WINDOW_SIZE = 1024 };

typedef struct {
  const Reading *reading;
  Sorter *sorter;  // of V8Sample; made for the first
  MetricId samples;
  MetricId time;
  V8Sample last;  // in order: it waits for the next to say how long it lasts

  // In place of the sorter.
  bool is_nearly_in_order;
  ThreadId thread;
  size_t count;  // of the last ones, in order
  int64_t times[V8_WINDOW_SIZE + 1];
  StackId stacks[V8_WINDOW_SIZE];
  int64_t end;  // or NO_TIME
} V8Timing;

// Before the first sample: promises that these will be all the builder's samples, and that they are
// of one series, of `thread`, of weight 1, timed, and nearly in order. That spares them their
// sorting.
void v8_timing_expect_order(V8Timing *timing, ThreadId thread);

// For the inline function.
void v8_timing_add_unordered(V8Timing *timing, const V8Sample *sample);
void v8_timing_shift_window(V8Timing *timing);

static inline void v8_timing_add(V8Timing *timing, const V8Sample *sample) {
  if (!timing->is_nearly_in_order) {
    v8_timing_add_unordered(timing, sample);
    return;
  }
  if (timing->count == V8_WINDOW_SIZE) v8_timing_shift_window(timing);
  size_t place = timing->count++;
  for (; place && timing->times[place - 1] > sample->ts; place--) {
    timing->times[place] = timing->times[place - 1];
    timing->stacks[place] = timing->stacks[place - 1];
  }
  timing->times[place] = sample->ts;
  timing->stacks[place] = sample->stack;
}

// Says how long the last sample lasts, which otherwise has no time. `ts` is not before it.
void v8_timing_end_series(V8Timing *timing, int64_t series, int64_t ts);

// Hands the samples to the builder.
bool v8_timing_finish(V8Timing *timing);

void v8_timing_free(V8Timing *timing);

#endif
