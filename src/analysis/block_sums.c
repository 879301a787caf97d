// Only the caller's thread may use the trace, so it reads the blobs, and the workers unpack them.
#include "analysis/block_sums.h"

#include <stdlib.h>

#include "base/parallel_jobs.h"

enum { BLOCKS_IN_JOB = 64 };

// Each has sums of its own, so it has to get many more slices than there are stacks.
enum { SLICES_FOR_A_STACK = 8 };

typedef struct {
  // The current job.
  const BlockInfo *blocks;
  size_t count;
  Buffer packed_stacks[BLOCKS_IN_JOB];
  Buffer packed_durs[BLOCKS_IN_JOB];

  const StackTable *table;
  Codec codec;
  Buffer stacks;
  Buffer durs;
  Buffer sums;  // SliceSum, by stack
  Error error;
} Worker;

typedef struct {
  Trace *trace;
  const Buffer *blocks;
  Progress *progress;
  Error *error;
  Worker *workers;  // they take turns
  size_t worker_count;
  size_t jobs_begun;
} Summing;

static bool begin_job(void *context, void *job) {
  Summing *summing = context;
  Error *error = summing->error;
  size_t first = summing->jobs_begun * BLOCKS_IN_JOB;
  size_t total = BUFFER_COUNT(BlockInfo, summing->blocks);
  if (first >= total || error_occurred(error)) return false;
  Worker *worker = *(Worker **)job =
      &summing->workers[summing->jobs_begun++ % summing->worker_count];
  worker->table = &summing->trace->stacks;
  worker->blocks = BUFFER_ITEMS(BlockInfo, summing->blocks) + first;
  worker->count = min_size(total - first, BLOCKS_IN_JOB);
  BlockReader *reader = summing->trace->blocks;
  for (size_t i = 0; i < worker->count; i++) {
    const BlockInfo *info = &worker->blocks[i];
    if (!block_read_packed(reader, info, SLICE_STACK, &worker->packed_stacks[i], error) ||
        !block_read_packed(reader, info, SLICE_DUR, &worker->packed_durs[i], error)) {
      return false;
    }
  }
  return progress_update(summing->progress, 0, error);
}

static bool sum_block(Worker *worker, size_t index, Error *error) {
  const BlockInfo *info = &worker->blocks[index];
  size_t known = stack_count(worker->table);
  if (!buffer_zero_extend(&worker->sums, (known + 1) * sizeof(SliceSum))) return FAIL_MEMORY(error);
  if (!block_unpack(&worker->codec, info, buffer_text(&worker->packed_stacks[index]),
                    &worker->stacks, error) ||
      !block_unpack(&worker->codec, info, buffer_text(&worker->packed_durs[index]), &worker->durs,
                    error)) {
    return false;
  }
  const int64_t *stacks = BUFFER_ITEMS(int64_t, &worker->stacks);
  const int64_t *durs = BUFFER_ITEMS(int64_t, &worker->durs);
  SliceSum *sums = BUFFER_ITEMS(SliceSum, &worker->sums);
  for (size_t row = 0, count = info->count; row < count; row++) {
    if ((uint64_t)stacks[row] - 1 >= known) {
      return FAIL_DAMAGED(error, "a slice names a stack that is missing");
    }
    slice_sum_add(&sums[stacks[row]], (SliceSum){durs[row], 1});
  }
  return true;
}

static void do_job(void *job) {
  Worker *worker = *(Worker **)job;
  for (size_t i = 0; i < worker->count && sum_block(worker, i, &worker->error); i++) continue;
}

static void end_job(void *context, void *job) {
  const Error *failure = &(*(Worker **)job)->error;
  if (error_occurred(failure)) (void)FAIL_WITH(((Summing *)context)->error, failure);
}

static void retire(Worker *worker, bool subtracts, SliceSum *sums) {
  for (size_t id = 0; id < BUFFER_COUNT(SliceSum, &worker->sums); id++) {
    SliceSum sum = BUFFER_ITEMS(SliceSum, &worker->sums)[id];
    slice_sum_add(&sums[id],
                  subtracts ? (SliceSum){wrapping_subtract(0, sum.dur), -sum.count} : sum);
  }
  for (size_t i = 0; i < BLOCKS_IN_JOB; i++) {
    BUFFERS_FREE(&worker->packed_stacks[i], &worker->packed_durs[i]);
  }
  BUFFERS_FREE(&worker->stacks, &worker->durs, &worker->sums);
  codec_free(&worker->codec);
}

bool sum_blocks(Trace *trace, const Buffer *blocks, bool subtracts, SliceSum *sums,
                Progress *progress, Error *error) {
  size_t most_slices = BUFFER_COUNT(BlockInfo, blocks) * BLOCK_ROWS;
  size_t worthwhile = 1 + most_slices / SLICES_FOR_A_STACK / (stack_count(&trace->stacks) + 1);
  // One more than are sure of a core, since jobs end in order.
  size_t count = min_size(default_job_count() + 1, worthwhile);
  Summing summing = {trace,
                     blocks,
                     progress,
                     error,
                     allocate(count * sizeof(Worker), error),
                     .worker_count = count};
  if (!summing.workers) return false;
  run_parallel_jobs(&(ParallelJobs){sizeof(Worker *), begin_job, do_job, end_job, &summing}, count,
                    error);
  for (size_t i = 0; i < count; i++) retire(&summing.workers[i], subtracts, sums);
  free(summing.workers);
  return !error_occurred(error);
}
