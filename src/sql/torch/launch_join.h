// Pairs GPU work with its launch: the first call in the same source with the same correlation id.
// Flows are not used, since not every trace has them. Both sides are sorted by that id and merged.
//
// The owner of a zeroed LaunchJoin starts it, adds work and launches, reads the pairs, and always
// calls launch_join_free. Failures go to the session's error.
#ifndef TRACED_SQL_TORCH_LAUNCH_JOIN_H
#define TRACED_SQL_TORCH_LAUNCH_JOIN_H

#include "sql/torch/torch_slices.h"

// Two of these are equal if SQL finds the ids equal.
typedef struct {
  int64_t type;  // a ValueType
  int64_t bits;  // an integer, a double's bits, or the id of a text
} Correlation;

typedef struct {
  Correlation correlation;
  int64_t id;
  int64_t stack;
  int64_t ts;
  int64_t dur;
} CorrelatedSlice;

typedef struct {
  CorrelatedSlice slice;
  int64_t extra;  // the caller's own
} GpuWork;

typedef struct {
  SourceScan *scan;
  ArgsKey key;
  Buffer args;
  Buffer unescaped;
  Interner texts;  // the correlation ids that are not numbers
  Buffer wanted;   // a bit for each hash of a correlation, set if some work has it
  Sorter *launches;
  Sorter *work;
  const CorrelatedSlice *launch;  // the first that does not come before the latest work, or NULL
  size_t pairs_read;
} LaunchJoin;

// Starts, or starts again, on the scan's current source.
bool launch_join_start(LaunchJoin *join, SourceScan *scan);

// Adds all work and all launches, in one pass.
bool launch_join_add_all(LaunchJoin *join);

// For a small part of the work, add each piece, and then the launches once. Most of those that
// launch other work are then never sorted.
bool launch_join_add_work(LaunchJoin *join, const EventScan *work, int64_t extra);
bool launch_join_add_launches(LaunchJoin *join);

// Gives the work by correlation id. Returns NULL at the end, before the start, and on failure.
// `*launch` is NULL if the work has none. Both are valid until the next call.
const GpuWork *launch_join_next(LaunchJoin *join, const CorrelatedSlice **launch);

void launch_join_free(LaunchJoin *join);

#endif
