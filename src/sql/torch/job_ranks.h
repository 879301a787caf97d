// The ranks of a trace: which process groups each is in, and which were recorded together. The
// owner of a zeroed JobRanks calls job_ranks_load, and always job_ranks_free.
#ifndef TRACED_SQL_TORCH_JOB_RANKS_H
#define TRACED_SQL_TORCH_JOB_RANKS_H

#include "sql/torch/torch_slices.h"

// Texts are ids in the `texts` of JobRanks, or 0 if unrecorded.
typedef struct {
  uint32_t name;
  uint32_t members;  // equal for equal sets of ranks, and 0 for all ranks
  int64_t size;      // 0 if unrecorded
} ProcessGroup;

// An entry of a file's `pg_config`, which lists groups in the order of their creation.
typedef struct {
  ProcessGroup group;
  bool runs_on_host;
  bool runs_on_gpu;
} ListedGroup;

// One source.
typedef struct {
  int64_t source;
  uint32_t label;  // 0 if the file states no rank
  uint32_t file;
  int64_t world_size;  // 0 if unrecorded
  size_t first_group;  // in `groups`
  size_t group_count;

  // The owner fills these in before job_ranks_find_runs. They are empty if `low` is above `high`.
  Bounds steps;
  Bounds times;        // of its collectives
  bool has_subgroups;  // some collective is recorded to be in a group of fewer than all ranks

  uint32_t run;  // from 1, and at most the number of ranks; 0 for a rank without collectives
} JobRank;

typedef struct {
  Interner texts;
  Buffer ranks;   // JobRank, ascending by source
  Buffer groups;  // ListedGroup
} JobRanks;

bool job_ranks_load(JobRanks *job, const Trace *trace, Error *error);

// The source must exist.
JobRank *job_rank_of(const JobRanks *job, int64_t source);

// Sets `run`. Ranks of one world size form one run, unless a rank occurs twice. They are then told
// apart by their directories, their steps or their times, as far as that is possible.
bool job_ranks_find_runs(JobRanks *job, Error *error);

void job_ranks_free(JobRanks *job);

#endif
