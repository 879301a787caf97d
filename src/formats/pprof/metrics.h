// Turns the sample types of a pprof file into metrics. The caller owns the buffer of columns.
#ifndef TRACED_FORMATS_PPROF_METRICS_H
#define TRACED_FORMATS_PPROF_METRICS_H

#include "formats/pprof/file.h"

// How to store a sample's value of one sample type.
typedef struct {
  MetricId metric;
  int64_t factor;  // converts the value to the metric's unit
  MetricId time;   // the metric `time` if the value also counts towards it, else 0
  int64_t time_factor;
} PprofColumn;

// Appends a PprofColumn for each sample type, and chooses the default metric.
bool pprof_read_columns(PprofFile *file, Buffer *columns);

#endif
