// The state that the builder's stages share. The builder owns all of it, except for `warnings` and
// `progress`, which it borrows.
#ifndef TRACED_BUILDER_BUILD_STATE_H
#define TRACED_BUILDER_BUILD_STATE_H

#include "base/progress.h"
#include "base/sorter.h"
#include "base/warnings.h"
#include "builder/metrics.h"
#include "builder/stack_totals.h"
#include "builder/topology.h"

typedef struct {
  Dictionary dictionary;
  Topology topology;
  Metrics metrics;
  StackTotals totals;
  TraceWriter *writer;
  Warnings *warnings;
  Progress *progress;
  SortSpace space;
  int64_t first_ts;  // of any event
  int64_t last_ts;
  uint32_t records_read;
} BuildState;

static inline bool build_should_report(BuildState *state) {
  enum { RECORDS_BETWEEN_REPORTS = 1 << 14 };
  return ++state->records_read % RECORDS_BETWEEN_REPORTS == 0;
}

// Like sorter_next, but reports progress periodically, so that every long loop can be cancelled.
static inline const void *build_next_record(BuildState *state, Sorter *sorter, Error *error) {
  if (build_should_report(state) &&
      !progress_update(state->progress, sorter_fraction_read(sorter), error)) {
    return NULL;
  }
  return sorter_next(sorter, error);
}

#endif
