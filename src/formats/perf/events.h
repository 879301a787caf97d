// The events of a recording by perf, and the metrics and labels that each gives its samples.
// Zero a PerfEvents and set `reading`, which it borrows. The owner calls perf_events_free.
#ifndef TRACED_FORMATS_PERF_EVENTS_H
#define TRACED_FORMATS_PERF_EVENTS_H

#include "base/id_cache.h"
#include "formats/reader.h"

typedef struct {
  const Reading *reading;
  Interner names;  // an event is an id in here; a record without one has the empty name
  Buffer metrics;  // EventMetrics[2] by event: for records without and with a period
  MetricId samples;
  bool has_time;
  MetricId default_sum;  // the sum over core types that includes the default metric, or 0
  IdCache label_ids;
  Buffer scratch;
} PerfEvents;

// `cpu` may be NULL_VALUE, and `payload` empty. Returns 0 if there are no labels, and on failure.
DetailsId perf_events_labels(PerfEvents *events, uint32_t event, Value cpu, Text payload);

// Adds a record to `samples` and to its event's metrics. `period` may be NULL_VALUE.
void perf_events_add_sample(PerfEvents *events, uint32_t event, const Sample *sample, Value period);

void perf_events_free(PerfEvents *events);

#endif
