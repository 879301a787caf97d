#include "formats/long_sample.h"

// Keeps the trace in proportion to the file, however long a thread sleeps.
enum { MAX_PIECES = 256 };

// The part of `total` that the first `done` of `pieces` hold.
static int64_t share(int64_t total, int64_t done, int64_t pieces) {
  return total / pieces * done + total % pieces * done / pieces;
}

void long_sample_add(const Reading *reading, const LongSample *whole, int64_t interval) {
  Sample sample = whole->sample;
  int64_t pieces = sample.ts == NO_TIME || interval <= 0 ? 1 : whole->dur / interval;
  pieces = min_int64(max_int64(pieces, 1), MAX_PIECES);
  for (int64_t i = 0; i < pieces; i++) {
    int64_t count = share(whole->count, i + 1, pieces) - share(whole->count, i, pieces);
    int64_t dur = share(whole->dur, i + 1, pieces) - share(whole->dur, i, pieces);
    SampleValue values[] = {{whole->count_metric, number_of(integer_value(count))},
                            {whole->time_metric, number_of(integer_value(dur))}};
    size_t first = count ? 0 : 1;
    builder_sample_values(reading->builder, &sample, values + first, COUNT_OF(values) - first,
                          reading->error);
    sample.ts = saturating_add(sample.ts, dur);
  }
}
