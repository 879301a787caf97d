// Chooses the metrics to export, adds them up, and writes them as sample types. Metrics that came
// from pprof files get back their names, units and order. The owner zeroes a Columns, and calls
// columns_free even if columns_build failed.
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
} Column;

typedef struct {
  Buffer list;  // Column
  size_t default_index;
} Columns;

// Builds each column's profile on `tree`, and sets the export's note to the default's summary.
bool columns_build(Columns *columns, const Export *export, const Originals *originals,
                   CallTree *tree);

static inline size_t columns_count(const Columns *columns) {
  return BUFFER_COUNT(Column, &columns->list);
}

static inline Column *columns_at(const Columns *columns, size_t index) {
  return BUFFER_ITEMS(Column, &columns->list) + index;
}

bool columns_write(const Columns *columns, const Originals *originals, Encoder *encoder);

void columns_free(Columns *columns);

#endif
