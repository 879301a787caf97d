#include "formats/v8_timing.h"

static inline SampleValue count_of(V8Timing *timing, double weight) {
  if (!timing->samples) timing->samples = reading_metric(timing->reading, "samples", "count");
  return (SampleValue){timing->samples,
                       weight == 1 ? (Number){1, false} : number_of(simplest_number(weight))};
}

// Hands on the sample before `next`.
static inline void take_in_order(V8Timing *timing, const V8Sample *next) {
  const Reading *reading = timing->reading;
  const V8Sample *last = &timing->last;
  if (last->thread) {
    Sample sample = {last->thread, last->ts, .stack = last->stack};
    int64_t dur = next->series == last->series ? saturating_subtract(next->ts, last->ts) : 0;
    SampleValue count = count_of(timing, last->weight);
    if (!timing->time) timing->time = reading_metric(reading, "time", "ns");
    const SampleValue values[] = {count, {timing->time, {dur, false}}};
    builder_sample_values(reading->builder, &sample, values, COUNT_OF(values), reading->error);
  }
  timing->last = *next;
}

void v8_timing_expect_order(V8Timing *timing) {
  timing->is_nearly_in_order = true;
  builder_expect_sorted_samples(timing->reading->builder);
}

static V8Sample *in_window(V8Timing *timing, size_t place) {
  return &timing->window[place % V8_LATEST_PLACES];
}

static size_t window_start(const V8Timing *timing) {
  return timing->added - min_size(timing->added, V8_LATEST_PLACES);
}

static void insert_into_window(V8Timing *timing, const V8Sample *sample) {
  size_t place = timing->added++;
  if (place >= V8_LATEST_PLACES) take_in_order(timing, in_window(timing, place));
  for (; place > window_start(timing) && in_window(timing, place - 1)->ts > sample->ts; place--) {
    *in_window(timing, place) = *in_window(timing, place - 1);
  }
  *in_window(timing, place) = *sample;
}

void v8_timing_add(V8Timing *timing, const V8Sample *sample) {
  const Reading *reading = timing->reading;
  if (sample->ts == NO_TIME) {
    SampleValue count = count_of(timing, sample->weight);
    builder_sample_values(reading->builder,
                          &(Sample){sample->thread, NO_TIME, .stack = sample->stack}, &count, 1,
                          reading->error);
    return;
  }
  if (timing->is_nearly_in_order) {
    insert_into_window(timing, sample);
    return;
  }
  if (!timing->sorter) {
    timing->sorter =
        sorter_create(builder_space(reading->builder), sizeof *sample, 2, reading->error);
  }
  if (builder_carry_on(reading->builder, reading->error)) {
    sorter_add(timing->sorter, sample, reading->error);
  }
}

// The end is a sample without a thread.
void v8_timing_end_series(V8Timing *timing, int64_t series, int64_t ts) {
  v8_timing_add(timing, &(V8Sample){series, .ts = ts});
}

bool v8_timing_finish(V8Timing *timing) {
  Error *error = timing->reading->error;
  for (size_t place = window_start(timing); place < timing->added; place++) {
    take_in_order(timing, in_window(timing, place));
  }
  for (const V8Sample *next;
       timing->sorter && !error_occurred(error) && (next = sorter_next(timing->sorter, error));) {
    take_in_order(timing, next);
  }
  take_in_order(timing, &(V8Sample){timing->last.series, .ts = timing->last.ts});
  return !error_occurred(error);
}

void v8_timing_free(V8Timing *timing) { sorter_destroy(timing->sorter); }
