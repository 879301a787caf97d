// Copies one trace into a merge. The owner zeroes a MergeTarget, sets its first three members, and
// frees what it holds.
#ifndef TRACED_MERGE_MERGE_PART_H
#define TRACED_MERGE_MERGE_PART_H

#include "base/progress.h"
#include "builder/dictionary.h"
#include "builder/metrics.h"
#include "store/tracefile/trace.h"

// How many ids the earlier parts have used. The next part's ids are shifted by these.
typedef struct {
  int64_t tables[STORED_TABLE_COUNT];  // only for tables whose rows are appended
  int64_t slices;
  int64_t flows;
} IdOffsets;

typedef struct {
  TraceWriter *writer;
  int64_t clock_base;            // the earliest of all sources, if any has one
  const Interner *unit_clashes;  // the names of metrics that come in several units
  Dictionary dictionary;
  Metrics metrics;
  Interner heaps;
  IdOffsets offsets;
  int64_t first_ts;
  int64_t last_ts;
} MergeTarget;

// A metric's name without the `/unit` that an earlier merge gave it.
Text metric_stem(Text name, Text unit);

// `name` is as for merge_add.
bool merge_part(MergeTarget *target, Trace *part, Text name, Progress *progress, Error *error);

#endif
