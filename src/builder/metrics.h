// The metrics of a trace being built.
// A zeroed Metrics is empty, and its owner calls metrics_free.
#ifndef TRACED_BUILDER_METRICS_H
#define TRACED_BUILDER_METRICS_H

#include "base/interner.h"
#include "builder/records.h"
#include "store/tracefile/trace_writer.h"

typedef struct {
  Interner names;
  Interner units;
  Buffer unit_ids;     // uint32_t, by metric
  MetricId preferred;  // the default metric if the input names one, else 0
} Metrics;

// Finds or adds a metric. If the name is in use with another unit, it becomes "name/unit". Returns
// 0 on failure.
MetricId metrics_add(Metrics *metrics, Text name, Text unit, Error *error);

// Writes the table metrics.
bool metrics_write(const Metrics *metrics, TraceWriter *writer, Error *error);

void metrics_free(Metrics *metrics);

#endif
