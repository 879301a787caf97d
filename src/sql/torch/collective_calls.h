// Lists each rank's collectives and steps in the order in which its host called them. The owner of
// a zeroed CollectiveCalls calls collective_calls_read, and always collective_calls_free.
#ifndef TRACED_SQL_TORCH_COLLECTIVE_CALLS_H
#define TRACED_SQL_TORCH_COLLECTIVE_CALLS_H

#include "sql/torch/process_groups.h"

typedef struct {
  int64_t source;
  int64_t called_at;  // INT64_MIN if that was before the recording began
  int64_t ts;  // NO_TIME for a step, which so comes before the collectives that start with it
  int64_t id;
  int64_t dur;
  GroupReference group;
  CollectiveArgs args;  // of a step, only `sequence` is set, to its number
} CollectiveCall;

typedef struct {
  JobRanks job;  // its texts include those of the args
  ProcessGroups groups;
  Sorter *sorter;  // CollectiveCall
} CollectiveCalls;

// Failures go to the session's error.
bool collective_calls_read(CollectiveCalls *calls, SqlSession *session);

void collective_calls_free(CollectiveCalls *calls);

#endif
