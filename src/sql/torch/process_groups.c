#include "sql/torch/process_groups.h"

#include <stdlib.h>

#include "base/run_sort.h"

// Gloo starts this many threads for each group, one right after the other.
enum { GLOO_WORKERS = 2 };

// A thread or stream that carries out collectives.
typedef struct {
  int64_t source;
  int64_t is_on_host;
  int64_t tid;
  int64_t thread;
} Worker;

enum { WORKER_WORDS = sizeof(Worker) / sizeof(int64_t) };

static uint32_t group_id(ProcessGroups *groups, ProcessGroup group, Error *error) {
  return interner_add(&groups->groups, KEY_OF(group), error);
}

static const ListedGroup *listed_group(const JobRanks *job, const JobRank *rank, size_t index) {
  return BUFFER_ITEMS(ListedGroup, &job->groups) + rank->first_group + index;
}

static bool find_recorded(const JobRanks *job, const JobRank *rank, const CollectiveArgs *args,
                          ProcessGroup *group) {
  for (size_t i = 0; args->group_name && i < rank->group_count; i++) {
    *group = listed_group(job, rank, i)->group;
    if (group->name == args->group_name) return true;
  }
  bool has_all = args->group_size == rank->world_size;
  uint32_t members = has_all ? 0 : args->group_ranks ? args->group_ranks : args->group_name;
  *group = (ProcessGroup){args->group_name, members, max_int64(args->group_size, 0)};
  return has_all || members;
}

GroupReference process_groups_add(ProcessGroups *groups, const JobRanks *job,
                                  const TorchTrack *track, const CollectiveArgs *args,
                                  Error *error) {
  JobRank *rank = job_rank_of(job, track->source);
  ProcessGroup group;
  bool is_recorded = find_recorded(job, rank, args, &group);
  bool is_subgroup = is_recorded ? group.members : args->group_size > 0 && rank->world_size;
  rank->has_subgroups |= is_subgroup;
  GroupReference reference = {is_recorded ? group_id(groups, group, error) : 0, 0};
  // On the host, sends and receives run on the caller's thread.
  if (!is_subgroup && !(args->is_on_host && args->is_point_to_point)) {
    Worker worker = {track->source, args->is_on_host, track->tid, track->thread};
    reference.thread = interner_add(&groups->threads, KEY_OF(worker), error);
  }
  return reference;
}

// The workers of one rank, either on the host or on its GPU, and the groups that they may serve.
typedef struct {
  ProcessGroups *groups;
  const Worker *workers;  // ascending by tid
  size_t count;
  Buffer listed;  // ProcessGroup
} Inference;

static void assign(const Inference *inference, size_t first, size_t count, uint32_t group) {
  ProcessGroups *groups = inference->groups;
  for (size_t i = first; i < first + count; i++) {
    uint32_t thread = interner_find(&groups->threads, KEY_OF(inference->workers[i]));
    BUFFER_ITEMS(uint32_t, &groups->thread_groups)[thread] = group;
  }
}

// Thread ids ascend in the order of the groups' creation. So they tell the groups apart if every
// worker was seen, or all but one and the others lie side by side.
static bool assign_gloo_workers(const Inference *inference, Error *error) {
  size_t group_count = BUFFER_COUNT(ProcessGroup, &inference->listed);
  bool has_all = inference->count == GLOO_WORKERS * group_count;
  if (!has_all && inference->count + 1 != GLOO_WORKERS * group_count) return false;
  size_t at = 0;
  for (size_t i = 0; i < group_count && at < inference->count; i++) {
    const Worker *pair = inference->workers + at;
    if (pair->tid <= 0) return false;
    bool is_pair = has_all || (at + 1 < inference->count && pair[1].tid - 1 == pair[0].tid);
    size_t count = is_pair ? GLOO_WORKERS : 1;
    ProcessGroup group = BUFFER_ITEMS(ProcessGroup, &inference->listed)[i];
    assign(inference, at, count, group_id(inference->groups, group, error));
    at += count;
  }
  return at == inference->count;
}

static bool infer_for_rank(Inference *inference, const JobRanks *job, const JobRank *rank,
                           Error *error) {
  bool is_on_host = inference->workers->is_on_host;
  bool has_subgroups = rank->has_subgroups;
  inference->listed.size = 0;
  for (size_t i = 0; i < rank->group_count; i++) {
    const ListedGroup *listed = listed_group(job, rank, i);
    if (!(is_on_host ? listed->runs_on_host : listed->runs_on_gpu)) continue;
    BUFFER_PUSH(&inference->listed, listed->group);
    has_subgroups |= listed->group.members != 0;
  }
  size_t group_count = BUFFER_COUNT(ProcessGroup, &inference->listed);
  // In a file that lists no groups, more workers than one group has are the sign of several.
  has_subgroups |=
      !group_count && rank->world_size != 2 && inference->count > (is_on_host ? GLOO_WORKERS : 1);
  if (group_count != 1 && has_subgroups) return is_on_host && assign_gloo_workers(inference, error);

  // Groups with the same members need not be told apart.
  ProcessGroup group = {.size = rank->world_size};
  if (group_count == 1) group = *BUFFER_ITEMS(ProcessGroup, &inference->listed);
  assign(inference, 0, inference->count, group_id(inference->groups, group, error));
  return true;
}

static int compare_workers(const void *left, const void *right) {
  return compare_records(left, right, WORKER_WORDS);
}

// Where a worker's run has its flag, in an array with one for the host and one for the GPU.
static size_t run_index(const JobRanks *job, const Worker *worker) {
  return 2 * (size_t)job_rank_of(job, worker->source)->run + (size_t)worker->is_on_host;
}

// If one rank's groups stay unknown, the others' are dropped too. Matching them without it would
// blame one of them for its delays.
static void infer_for_all(ProcessGroups *groups, const JobRanks *job, Worker *workers, size_t count,
                          bool *has_failed, Error *error) {
  qsort(workers, count, sizeof *workers, compare_workers);
  Inference inference = {.groups = groups};
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && !compare_records(&workers[end].source, &workers[first].source, 2)) end++;
    inference.workers = workers + first;
    inference.count = end - first;
    if (!infer_for_rank(&inference, job, job_rank_of(job, workers[first].source), error)) {
      has_failed[run_index(job, workers + first)] = true;
    }
  }
  inference.workers = workers;
  for (size_t i = 0; i < count; i++) {
    if (has_failed[run_index(job, workers + i)]) assign(&inference, i, 1, 0);
  }
  buffer_check(&inference.listed, error);
  buffer_free(&inference.listed);
}

bool process_groups_infer(ProcessGroups *groups, const JobRanks *job, Error *error) {
  size_t count = interner_count(&groups->threads);
  Buffer workers = {0};
  Buffer has_failed = {0};
  bool ok = buffer_zero_extend(&groups->thread_groups, (count + 1) * sizeof(uint32_t)) &&
            buffer_zero_extend(&has_failed, 2 * (BUFFER_COUNT(JobRank, &job->ranks) + 1)) &&
            buffer_add(&workers, buffer_text(&groups->threads.keys));
  if (ok) {
    infer_for_all(groups, job, BUFFER_ITEMS(Worker, &workers), count,
                  BUFFER_ITEMS(bool, &has_failed), error);
  }
  BUFFERS_FREE(&workers, &has_failed);
  return ok ? !error_occurred(error) : FAIL_MEMORY(error);
}

uint32_t process_groups_resolve(const ProcessGroups *groups, GroupReference reference) {
  return reference.recorded ? reference.recorded
                            : BUFFER_ITEMS(uint32_t, &groups->thread_groups)[reference.thread];
}

void process_groups_free(ProcessGroups *groups) {
  interner_free(&groups->groups);
  interner_free(&groups->threads);
  buffer_free(&groups->thread_groups);
}
