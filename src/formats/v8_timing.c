#include "formats/v8_timing.h"

static void count(V8Timing *timing, const Sample *sample, double weight) {
  const Reading *reading = timing->reading;
  if (!timing->samples) timing->samples = reading_metric(reading, "samples", "count");
  builder_sample(reading->builder, sample, timing->samples, simplest_number(weight),
                 reading->error);
}

void v8_timing_add(V8Timing *timing, const V8Sample *sample) {
  const Reading *reading = timing->reading;
  if (sample->ts == NO_TIME) {
    count(timing, &(Sample){sample->thread, NO_TIME, .stack = sample->stack}, sample->weight);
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

static void add_lasting(V8Timing *timing, const V8Sample *timed, int64_t end) {
  const Reading *reading = timing->reading;
  Sample sample = {timed->thread, timed->ts, .stack = timed->stack};
  count(timing, &sample, timed->weight);
  if (!timing->time) timing->time = reading_metric(reading, "time", "ns");
  builder_sample(reading->builder, &sample, timing->time,
                 integer_value(saturating_subtract(end, timed->ts)), reading->error);
}

bool v8_timing_finish(V8Timing *timing) {
  Error *error = timing->reading->error;
  V8Sample last = {0};
  while (timing->sorter && !error_occurred(error)) {
    const V8Sample *next = sorter_next(timing->sorter, error);
    bool goes_on = next && next->series == last.series;
    if (last.thread) add_lasting(timing, &last, goes_on ? next->ts : last.ts);
    if (!next) break;
    last = *next;
  }
  return !error_occurred(error);
}

void v8_timing_free(V8Timing *timing) { sorter_destroy(timing->sorter); }
