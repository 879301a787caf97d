#include "ingest/samples.h"

bool samples_open(Samples *samples, Draft *draft, Error *error) {
  samples->draft = draft;
  samples->sorter = sorter_create(&draft->space, sizeof(SampleRecord), 2, error);
  return samples->sorter != NULL;
}

static bool sort_pending(Samples *samples, Error *error) {
  return !samples->pending.count || sorter_add(samples->sorter, &samples->pending, error);
}

bool samples_add(Samples *samples, const Sample *sample, MetricId metric, Number value,
                 Error *error) {
  SampleRecord *record = &samples->pending;
  if (record->count == VALUES_IN_RECORD || record->ts != sample->ts ||
      record->stack != sample->stack || record->thread != sample->thread ||
      record->labels != sample->labels) {
    if (!sort_pending(samples, error)) return false;
    *record = (SampleRecord){sample->thread, sample->ts, sample->stack, .labels = sample->labels};
  }
  record->values[record->count] = value.bits;
  record->real_bits |= (uint8_t)(value.is_real << record->count);
  record->metrics[record->count++] = (uint16_t)metric;
  return true;
}

static bool write_record(Draft *draft, const SampleRecord *record, Error *error) {
  ThreadId thread = (ThreadId)record->thread;
  for (int i = 0; i < record->count; i++) {
    const int64_t row[SAMPLE_COLUMNS] = {[SAMPLE_TS] = record->ts,
                                         [SAMPLE_VALUE] = record->values[i],
                                         [SAMPLE_IS_REAL] = record->real_bits >> i & 1,
                                         [SAMPLE_STACK] = record->stack,
                                         [SAMPLE_METRIC] = record->metrics[i],
                                         [SAMPLE_LABELS] = record->labels};
    if (!trace_writer_add(draft->writer, EVENTS_SAMPLES, thread, row, error) ||
        !metrics_charge(&draft->metrics, thread, record->stack, record->metrics[i],
                        (Number){row[SAMPLE_VALUE], row[SAMPLE_IS_REAL]}, error)) {
      return false;
    }
  }
  return true;
}

bool samples_write(Samples *samples, Error *error) {
  if (!sort_pending(samples, error)) return false;
  for (const SampleRecord *record; (record = draft_next(samples->draft, samples->sorter, error));) {
    if (!write_record(samples->draft, record, error)) return false;
  }
  return !error_occurred(error);
}

void samples_close(Samples *samples) { sorter_destroy(samples->sorter); }
