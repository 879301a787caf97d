#include "builder/samples.h"

#include "base/numbers.h"

bool samples_open(Samples *samples, BuildState *state, Error *error) {
  samples->state = state;
  samples->sorter = sorter_create(&state->space, sizeof(SampleRecord), 2, error);
  return samples->sorter != NULL;
}

bool samples_flush(Samples *samples, Error *error) {
  BuildState *state = samples->state;
  EventBatch *batch = &samples->sorted;
  bool ok = trace_writer_add_batch(state->writer, EVENTS_SAMPLES, samples->thread, batch, error) &&
            stack_totals_charge_samples(&state->totals, samples->thread, batch, error);
  batch->count = 0;
  return ok;
}

bool samples_add_series(Samples *samples, const SampleSeries *series, Error *error) {
  enum { AT_ONCE = ROWS_IN_BATCH / 2 };
  if (!samples_flush(samples, error)) return false;
  samples->thread = series->thread;
  EventBatch *batch = &samples->sorted;
  for (size_t row = 0; row < ROWS_IN_BATCH; row++) {
    batch->columns[SAMPLE_VALUE][row] = 1;
    batch->columns[SAMPLE_METRIC][row] = row % 2 ? series->timed : series->counted;
    batch->columns[SAMPLE_IS_REAL][row] = batch->columns[SAMPLE_LABELS][row] = 0;
  }
  for (size_t done = 0; done < series->count; done += AT_ONCE) {
    const int64_t *times = series->times + done;
    const StackId *stacks = series->stacks + done;
    size_t count = min_size(series->count - done, AT_ONCE);
    for (size_t i = 0; i < count; i++) {
      batch->columns[SAMPLE_TS][2 * i] = batch->columns[SAMPLE_TS][2 * i + 1] = times[i];
      batch->columns[SAMPLE_STACK][2 * i] = batch->columns[SAMPLE_STACK][2 * i + 1] = stacks[i];
      batch->columns[SAMPLE_VALUE][2 * i + 1] = saturating_subtract(times[i + 1], times[i]);
    }
    batch->count = 2 * count;
    if (!samples_flush(samples, error)) return false;
  }
  return true;
}

static bool sort_pending(Samples *samples, Error *error) {
  return !samples->pending.count || sorter_add(samples->sorter, &samples->pending, error);
}

bool samples_add_unsorted(Samples *samples, const Sample *sample, SampleValue value, Error *error) {
  SampleRecord *record = &samples->pending;
  if (record->count == VALUES_IN_RECORD || record->ts != sample->ts ||
      record->stack != sample->stack || record->thread != sample->thread ||
      record->labels != sample->labels) {
    if (!sort_pending(samples, error)) return false;
    *record = (SampleRecord){sample->thread, sample->ts, sample->stack, .labels = sample->labels};
  }
  record->values[record->count] = value.value.bits;
  record->real_bits |= (uint8_t)(value.value.is_real << record->count);
  record->metrics[record->count++] = (uint16_t)value.metric;
  return true;
}

static bool write_record(Samples *samples, const SampleRecord *record, Error *error) {
  Sample sample = {(ThreadId)record->thread, record->ts, record->stack, record->labels};
  SampleValue values[VALUES_IN_RECORD];
  for (int i = 0; i < VALUES_IN_RECORD; i++) {
    values[i] = (SampleValue){record->metrics[i], {record->values[i], record->real_bits >> i & 1}};
  }
  return samples_add_sorted(samples, sample, values, record->count, error);
}

bool samples_write(Samples *samples, Error *error) {
  if (!sort_pending(samples, error)) return false;
  for (const SampleRecord *record;
       (record = build_next_record(samples->state, samples->sorter, error));) {
    if (!write_record(samples, record, error)) return false;
  }
  return !error_occurred(error) && samples_flush(samples, error);
}

void samples_close(Samples *samples) { sorter_destroy(samples->sorter); }
