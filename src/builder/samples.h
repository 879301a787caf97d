// Sorts samples by thread and time, writes them, and adds them to the stack totals. The owner
// zeroes a Samples first, and calls samples_close even if samples_open failed.
#ifndef TRACED_BUILDER_SAMPLES_H
#define TRACED_BUILDER_SAMPLES_H

#include "builder/build_state.h"

// Where and when a sample was taken.
typedef struct {
  ThreadId thread;
  int64_t ts;        // NO_TIME if unrecorded
  StackId stack;     // 0 if it has none
  DetailsId labels;  // or 0
} Sample;

typedef struct {
  MetricId metric;
  Number value;
} SampleValue;

// Consecutive samples of one thread. Each counts as 1, and lasts until the next.
typedef struct {
  ThreadId thread;
  size_t count;          // at least 1
  const int64_t *times;  // count + 1 ascending times; the last is where the last sample ends
  const StackId *stacks;
  MetricId counted;  // gets the 1
  MetricId timed;    // gets the duration
} SampleSeries;

enum { VALUES_IN_RECORD = 3 };

// The metrics of one sample go through the sorter together.
typedef struct {
  int64_t thread;
  int64_t ts;
  StackId stack;
  DetailsId labels;
  uint16_t metrics[VALUES_IN_RECORD];
  uint8_t count;
  uint8_t real_bits;  // for each value, whether it is a double's bits
  int64_t values[VALUES_IN_RECORD];
} SampleRecord;

typedef struct {
  BuildState *state;
  bool are_sorted;  // if so, samples bypass the sorter
  Sorter *sorter;
  SampleRecord pending;
  ThreadId thread;  // of the samples in `sorted`
  EventBatch sorted;
} Samples;

bool samples_open(Samples *samples, BuildState *state, Error *error);

// Only for the inline functions below.
bool samples_flush(Samples *samples, Error *error);
bool samples_add_unsorted(Samples *samples, const Sample *sample, SampleValue value, Error *error);

static inline bool samples_add_sorted(Samples *samples, Sample sample, const SampleValue *values,
                                      size_t count, Error *error) {
  EventBatch *batch = &samples->sorted;
  if (batch->count + count > ROWS_IN_BATCH || sample.thread != samples->thread) {
    if (!samples_flush(samples, error)) return false;
    samples->thread = sample.thread;
  }
  size_t row = batch->count;
  batch->count += count;
  for (size_t i = 0; i < VALUES_IN_RECORD && i < count; i++, row++) {
    batch->columns[SAMPLE_TS][row] = sample.ts;
    batch->columns[SAMPLE_VALUE][row] = values[i].value.bits;
    batch->columns[SAMPLE_IS_REAL][row] = values[i].value.is_real;
    batch->columns[SAMPLE_STACK][row] = sample.stack;
    batch->columns[SAMPLE_METRIC][row] = values[i].metric;
    batch->columns[SAMPLE_LABELS][row] = sample.labels;
  }
  return true;
}

// `count` is at most VALUES_IN_RECORD.
static inline bool samples_add(Samples *samples, const Sample *sample, const SampleValue *values,
                               size_t count, Error *error) {
  if (samples->are_sorted) return samples_add_sorted(samples, *sample, values, count, error);
  for (size_t i = 0; i < count; i++) {
    if (!samples_add_unsorted(samples, sample, values[i], error)) return false;
  }
  return true;
}

// Requires `are_sorted`.
bool samples_add_series(Samples *samples, const SampleSeries *series, Error *error);

bool samples_write(Samples *samples, Error *error);

void samples_close(Samples *samples);

#endif
