// Makes metrics of the sample types of a pprof file. The caller frees the columns.
#ifndef TRACED_FORMATS_PPROF_METRICS_H
#define TRACED_FORMATS_PPROF_METRICS_H

#include "formats/pprof/file.h"

// What becomes of one of each sample's values.
typedef struct {
  MetricId metric;
  int64_t factor;  // into the metric's unit
  MetricId time;   // 0 unless the value also gives `time`
  int64_t time_factor;
} PprofColumn;

// Adds a PprofColumn for each sample type, and chooses the default metric.
bool pprof_read_columns(PprofFile *file, Buffer *columns);

#endif
