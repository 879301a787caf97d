// Copies one trace into a merge. The owner zeroes a MergeTarget, sets its first three members, and
// frees what it holds.
#ifndef TRACED_MERGE_MERGE_PART_H
#define TRACED_MERGE_MERGE_PART_H

#include "base/progress.h"
#include "builder/dictionary.h"
#include "builder/metrics.h"
#include "store/tracefile/trace.h"

// How many of each the parts so far have had, by which the next part's ids move up.
typedef struct {
  int64_t sources;
  int64_t processes;
  int64_t threads;
  int64_t tracks;
  int64_t slices;
  int64_t flows;
  int64_t details;
} MergeCounts;

typedef struct {
  TraceWriter *writer;
  int64_t clock_base;            // the earliest of all sources, if any has one
  const Interner *unit_clashes;  // the names of metrics that come in several units
  Dictionary dictionary;
  Metrics metrics;
  Interner heaps;
  MergeCounts counts;
  int64_t first_ts;
  int64_t last_ts;
} MergeTarget;

// A metric's name without the `/unit` that an earlier merge gave it.
Text metric_stem(Text name, Text unit);

// `name` is as for merge_add.
bool merge_part(MergeTarget *target, Trace *part, Text name, Progress *progress, Error *error);

#endif
