// Decides which process group a collective is in. Recent versions of PyTorch record that for NCCL.
// Otherwise it may follow from the groups that the file lists, and from the thread or stream.
//
// The owner of a zeroed ProcessGroups adds every collective, finds the runs, calls
// process_groups_infer, and always process_groups_free.
#ifndef TRACED_SQL_TORCH_PROCESS_GROUPS_H
#define TRACED_SQL_TORCH_PROCESS_GROUPS_H

#include "sql/torch/collective_args.h"
#include "sql/torch/job_ranks.h"

typedef struct {
  Interner groups;  // ProcessGroup
  Interner threads;
  Buffer thread_groups;  // uint32_t: an id in `groups` or 0, by id in `threads`
} ProcessGroups;

// Stands for a collective's group until process_groups_infer has been called.
typedef struct {
  uint32_t recorded;  // an id in `groups`, or 0
  uint32_t thread;    // an id in `threads`, or 0 if the group cannot be inferred
} GroupReference;

// The caller checks `error`.
GroupReference process_groups_add(ProcessGroups *groups, const JobRanks *job,
                                  const TorchTrack *track, const CollectiveArgs *args,
                                  Error *error);

bool process_groups_infer(ProcessGroups *groups, const JobRanks *job, Error *error);

// An id in `groups`, or 0 if the group is unknown.
uint32_t process_groups_resolve(const ProcessGroups *groups, GroupReference reference);

void process_groups_free(ProcessGroups *groups);

#endif
