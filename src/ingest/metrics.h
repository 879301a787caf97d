// The metrics of a trace being built, and what each stack of each thread is charged in them.
// A zeroed Metrics is empty, and its owner calls metrics_free.
#ifndef TRACED_INGEST_METRICS_H
#define TRACED_INGEST_METRICS_H

#include "base/interner.h"
#include "ingest/records.h"
#include "store/trace_writer.h"

typedef struct {
  Interner names;
  Interner units;
  Buffer unit_ids;     // uint32_t, by metric
  MetricId preferred;  // the default, if the file says which that is
  Interner total_keys;
  Buffer totals;  // by key
  Buffer recent;  // for each metric a Buffer of uint32_t: by stack, the total last charged
} Metrics;

// Finds or adds a metric. A name that is taken by another unit becomes "name/unit". 0 on failure.
MetricId metrics_add(Metrics *metrics, Text name, Text unit, Error *error);

bool metrics_charge(Metrics *metrics, ThreadId thread, StackId stack, MetricId metric, Number value,
                    Error *error);

// Writes the tables metrics and stack_totals.
bool metrics_write(const Metrics *metrics, TraceWriter *writer, Error *error);

void metrics_free(Metrics *metrics);

#endif
