// Copies one trace into a merge, treating each table as store/tracefile/schema.h describes. The
// owner zeroes a MergeTarget, sets `writer`, `clock_base`, `unit_clashes`, `omitted_events`,
// `symbols` and the time bounds, and afterwards frees its members.
#ifndef TRACED_MERGE_MERGE_PART_H
#define TRACED_MERGE_MERGE_PART_H

#include "base/progress.h"
#include "builder/dictionary.h"
#include "builder/metrics.h"
#include "merge/source_names.h"
#include "store/tracefile/trace.h"
#include "symbols/symbols.h"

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
  unsigned omitted_events;       // as in Merge
  Symbols *symbols;              // likewise
  Dictionary dictionary;
  Metrics metrics;
  Interner heaps;
  SourceNames source_names;
  IdOffsets offsets;
  int64_t first_ts;
  int64_t last_ts;
} MergeTarget;

// Returns a metric's name without the `/unit` suffix that an earlier merge may have added.
Text metric_base_name(Text name, Text unit);

// `name` is as for merge_add.
bool merge_part(MergeTarget *target, Trace *part, Text name, Progress *progress, Error *error);

#endif
