// Chooses the metrics to export, adds them up, and writes them as sample types. Metrics that came
// from pprof files get back their names, units and order. The owner zeroes a ValueColumns, and
// calls columns_free even if columns_build failed.
#ifndef TRACED_EXPORT_PPROF_COLUMNS_H
#define TRACED_EXPORT_PPROF_COLUMNS_H

#include "export/export.h"
#include "export/pprof/encoder.h"
#include "export/pprof/originals.h"

// One of the values of each sample.
typedef struct {
  Metric metric;
  Profile profile;
  Buffer type;  // the names in the export
  Buffer unit;
  int64_t factor;  // how many of the metric's units make one `unit`
} ValueColumn;

typedef struct {
  Buffer list;  // ValueColumn
  size_t default_index;
} ValueColumns;

// Builds each column's profile on `tree`, and sets the export's note to the default's summary.
bool columns_build(ValueColumns *columns, const Export *export, const Originals *originals,
                   CallTree *tree);

static inline size_t columns_count(const ValueColumns *columns) {
  return BUFFER_COUNT(ValueColumn, &columns->list);
}

static inline ValueColumn *columns_at(const ValueColumns *columns, size_t index) {
  return BUFFER_ITEMS(ValueColumn, &columns->list) + index;
}

bool columns_write(const ValueColumns *columns, const Originals *originals, Encoder *encoder);

void columns_free(ValueColumns *columns);

#endif
