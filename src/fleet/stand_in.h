// A trace in a scratch file that stands in for published traces. It has their frames, stacks and
// totals, but no events, so the analyses that need none run on it unchanged. That is why they give
// the same figures as the embedded store.
//
// The owner calls stand_in_begin, stand_in_add for each run of parts, stand_in_finish, and always
// stand_in_free.
#ifndef TRACED_FLEET_STAND_IN_H
#define TRACED_FLEET_STAND_IN_H

#include "builder/metrics.h"
#include "fleet/batch.h"
#include "merge/source_names.h"
#include "store/store.h"

typedef struct {
  const BatchPlan *plan;
  Path path;
  TraceWriter *writer;
  Dictionary dictionary;
  Metrics metrics;
  SourceNames source_names;
  int64_t row_counts[STORED_TABLE_COUNT];  // of the copied tables, so far
  int64_t peak_ts;                         // NO_TIME unless it has the bytes live at a peak
} StandIn;

// It takes its metrics from `record`; for a sum, only that of the plan.
bool stand_in_begin(StandIn *stand_in, const BatchPlan *plan, const Record *record,
                    const Store *store, Error *error);

// Takes the rows of the parts from `first` up to `end`. They must be the next ones, and for a sum
// all that the batch has.
bool stand_in_add(StandIn *stand_in, Batch *batch, size_t first, size_t end, Error *error);

// The caller closes the trace, and removes its file.
Trace *stand_in_finish(StandIn *stand_in, Error *error);

void stand_in_free(StandIn *stand_in);

#endif
