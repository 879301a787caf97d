// Sorts collectives so that those which may be the same one on several ranks lie together.
//
// A series is the collectives of one process group in one run. It is cut into batches that every
// rank can recognise: by PyTorch's sequence number, or else by step, or else not at all. Within a
// batch, the nth of one rank is the nth of the others, provided that their batches agree.
//
// The owner of a zeroed CollectiveOrder calls collective_order_start, reads the sorter, and always
// calls collective_order_free.
#ifndef TRACED_SQL_TORCH_COLLECTIVE_ORDER_H
#define TRACED_SQL_TORCH_COLLECTIVE_ORDER_H

#include "sql/torch/collective_calls.h"

typedef enum {
  MATCHED,
  UNMATCHED_POINT_TO_POINT,
  UNMATCHED_NO_RANK,
  UNMATCHED_ALONE,
  UNMATCHED_REPEATED_RANK,
  UNMATCHED_NO_GROUP,
  UNMATCHED_GROUP_SIZE,
  UNMATCHED_COUNTS,
  UNMATCHED_KINDS,
  UNMATCHED_SIZES,
  UNMATCHED_TIMES,
  UNMATCHED_UNFINISHED,
} UnmatchedReason;

typedef enum { BATCH_BY_SEQUENCE, BATCH_BY_STEP, BATCH_WHOLE } Batching;

typedef struct {
  uint32_t run;
  uint32_t group;  // an id in the groups of `calls`, or 0
  uint32_t is_on_host;
  Batching batching;
  UnmatchedReason unmatched;  // what is known before the ranks are compared
} CollectiveSeries;

// What one rank has in a batch.
typedef struct {
  int64_t count;
  uint64_t kinds;  // a hash
  uint64_t sizes;  // a hash, or 0 if none were recorded
  // Of the first and the last collective that no rank can finish before all have started it.
  Bounds first;
  Bounds last;
} BatchOutline;

typedef struct {
  int64_t id;
  int64_t ts;
  int64_t dur;
  int64_t bytes;  // -1 if unrecorded
  int64_t step;   // -1 for none
  int64_t index;  // in the rank's batch, by time
  uint32_t name;
  bool is_unfinished;
} Collective;

// Values of `batch` and `slot` that come before all others.
#define BATCH_OF_MEMBERS INT64_MIN
enum { SLOT_OF_OUTLINES = -1 };

// A series starts with a record for each of its ranks. Then each batch has the outline of each
// rank, followed by the collectives, where those with the same `slot` belong together.
typedef struct {
  int64_t series;  // an id in the order's `series`
  int64_t batch;
  int64_t slot;
  int64_t source;
  union {
    Bounds recorded_batches;  // in BATCH_OF_MEMBERS: those during which the rank was recording
    BatchOutline outline;
    Collective collective;
  };
} OrderedCollective;

typedef struct {
  CollectiveCalls calls;
  Interner series;  // CollectiveSeries
  Sorter *sorter;   // OrderedCollective
} CollectiveOrder;

// Failures go to the session's error.
bool collective_order_start(CollectiveOrder *order, SqlSession *session);

void collective_order_free(CollectiveOrder *order);

#endif
