// A time range selects the rows of `samples` that start in it. A sample that lasts many sampling
// intervals is therefore stored in pieces, so that a range inside it gets its share. This module
// owns nothing.
#ifndef TRACED_FORMATS_LONG_SAMPLE_H
#define TRACED_FORMATS_LONG_SAMPLE_H

#include "formats/reader.h"

typedef struct {
  Sample sample;  // its `ts` is where it starts
  MetricId count_metric;
  int64_t count;
  MetricId time_metric;
  int64_t dur;
} LongSample;

// Adds the sample in pieces that are no shorter than `interval`, and that add up to it exactly. It
// stays whole if it has no time, or if `interval` is not positive.
void long_sample_add(const Reading *reading, const LongSample *whole, int64_t interval);

#endif
