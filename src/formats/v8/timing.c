#include "formats/v8/timing.h"

static MetricId samples_metric(V8Timing *timing) {
  if (!timing->samples) timing->samples = reading_metric(timing->reading, "samples", "count");
  return timing->samples;
}

static MetricId time_metric(V8Timing *timing) {
  if (!timing->time) timing->time = reading_metric(timing->reading, "time", "ns");
  return timing->time;
}

// Passes the previous sample to the builder, now that `next` gives its duration.
static void add_sorted(V8Timing *timing, const V8Sample *next) {
  const Reading *reading = timing->reading;
  const V8Sample *last = &timing->last;
  if (last->thread) {
    Sample sample = {last->thread, last->ts, .stack = last->stack};
    int64_t dur = next->series == last->series ? saturating_subtract(next->ts, last->ts) : 0;
    SampleValue count = {samples_metric(timing), number_of(simplest_number(last->weight))};
    const SampleValue values[] = {count, {time_metric(timing), {dur, false}}};
    builder_sample_values(reading->builder, &sample, values, COUNT_OF(values), reading->error);
  }
  timing->last = *next;
}

void v8_timing_expect_order(V8Timing *timing, ThreadId thread) {
  timing->is_nearly_in_order = true;
  timing->thread = thread;
  timing->end = NO_TIME;
  builder_expect_sorted_samples(timing->reading->builder);
}

static void flush_window(V8Timing *timing, size_t count) {
  SampleSeries series = {timing->thread, count, timing->times, timing->stacks,
                         .counted = samples_metric(timing)};
  series.timed = time_metric(timing);
  builder_sample_series(timing->reading->builder, &series, timing->reading->error);
}

void v8_timing_shift_window(V8Timing *timing) {
  enum { KEPT = V8_MAX_DISPLACEMENT + 1, FLUSHED = V8_WINDOW_SIZE - KEPT };
  flush_window(timing, FLUSHED);
  memcpy(timing->times, timing->times + FLUSHED, KEPT * sizeof *timing->times);
  memcpy(timing->stacks, timing->stacks + FLUSHED, KEPT * sizeof *timing->stacks);
  timing->count = KEPT;
}

void v8_timing_add_unordered(V8Timing *timing, const V8Sample *sample) {
  const Reading *reading = timing->reading;
  if (sample->ts == NO_TIME) {
    builder_sample(reading->builder, &(Sample){sample->thread, NO_TIME, .stack = sample->stack},
                   samples_metric(timing), simplest_number(sample->weight), reading->error);
    return;
  }
  if (!timing->sorter) {
    timing->sorter =
        sorter_create(builder_space(reading->builder), sizeof *sample, 2, reading->error);
  }
  if (builder_check_cancel(reading->builder, reading->error)) {
    sorter_add(timing->sorter, sample, reading->error);
  }
}

// The sorter represents the end of a series as a sample without a thread.
void v8_timing_end_series(V8Timing *timing, int64_t series, int64_t ts) {
  if (timing->is_nearly_in_order) {
    timing->end = ts;
  } else {
    v8_timing_add_unordered(timing, &(V8Sample){series, .ts = ts});
  }
}

bool v8_timing_finish(V8Timing *timing) {
  Error *error = timing->reading->error;
  if (timing->count) {
    timing->times[timing->count] = max_int64(timing->times[timing->count - 1], timing->end);
    flush_window(timing, timing->count);
  }
  for (const V8Sample *next;
       timing->sorter && !error_occurred(error) && (next = sorter_next(timing->sorter, error));) {
    add_sorted(timing, next);
  }
  add_sorted(timing, &(V8Sample){timing->last.series, .ts = timing->last.ts});
  return !error_occurred(error);
}

void v8_timing_free(V8Timing *timing) { sorter_destroy(timing->sorter); }
