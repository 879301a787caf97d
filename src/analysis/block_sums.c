// Only the calling thread may use the trace. It reads the compressed columns, and worker threads
// decompress and sum them.
#include "analysis/block_sums.h"

#include <stdlib.h>

#include "base/parallel_jobs.h"

enum { BLOCKS_PER_JOB = 64, PREFETCH_ROWS = 32 };

// Each worker but the first has its own array of sums, which only pays off if it gets many more
// slices than there are stacks.
enum { MIN_SLICES_PER_STACK = 8 };

typedef struct {
  // The current job.
  const BlockInfo *blocks;
  size_t count;
  Buffer packed_stacks[BLOCKS_PER_JOB];
  Buffer packed_durs[BLOCKS_PER_JOB];

  size_t last_stack;
  bool subtracts;
  Codec codec;
  Buffer stacks;
  Buffer durs;
  SliceSum *sums;  // by stack: the caller's, or `own_sums`
  Buffer own_sums;
  Error error;
} Worker;

typedef struct {
  Trace *trace;
  const Buffer *blocks;
  Progress *progress;
  Error *error;
  Worker *workers;  // used round-robin
  size_t worker_count;
  size_t jobs_begun;
} SumContext;

static bool begin_job(void *context, void *job) {
  SumContext *state = context;
  Error *error = state->error;
  size_t first = state->jobs_begun * BLOCKS_PER_JOB;
  size_t total = BUFFER_COUNT(BlockInfo, state->blocks);
  if (first >= total || error_occurred(error)) return false;
  Worker *worker = *(Worker **)job = &state->workers[state->jobs_begun++ % state->worker_count];
  worker->blocks = BUFFER_ITEMS(BlockInfo, state->blocks) + first;
  worker->count = min_size(total - first, BLOCKS_PER_JOB);
  BlockReader *reader = state->trace->blocks;
  for (size_t i = 0; i < worker->count; i++) {
    const BlockInfo *info = &worker->blocks[i];
    if (!block_read_packed(reader, info, SLICE_STACK, &worker->packed_stacks[i], error) ||
        !block_read_packed(reader, info, SLICE_DUR, &worker->packed_durs[i], error)) {
      return false;
    }
  }
  return progress_update(state->progress, 0, error);
}

static bool sum_block(Worker *worker, size_t index, Error *error) {
  const BlockInfo *info = &worker->blocks[index];
  size_t last_stack = worker->last_stack;
  if (!worker->sums) {
    if (!buffer_zero_extend(&worker->own_sums, (last_stack + 1) * sizeof(SliceSum)))
      return FAIL_MEMORY(error);
    worker->sums = BUFFER_ITEMS(SliceSum, &worker->own_sums);
  }
  if (!block_unpack(&worker->codec, info, buffer_text(&worker->packed_stacks[index]),
                    &worker->stacks, error) ||
      !block_unpack(&worker->codec, info, buffer_text(&worker->packed_durs[index]), &worker->durs,
                    error)) {
    return false;
  }
  const int64_t *stacks = BUFFER_ITEMS(int64_t, &worker->stacks);
  const int64_t *durs = BUFFER_ITEMS(int64_t, &worker->durs);
  SliceSum *sums = worker->sums;
  bool subtracts = worker->subtracts;
  for (size_t row = 0, count = info->count; row < count; row++) {
    if ((uint64_t)stacks[row] - 1 >= last_stack) {
      return FAIL_DAMAGED(error, "a slice names a stack that is missing");
    }
    // Waiting for the sums to be fetched is most of the work.
    uint64_t ahead = (uint64_t)stacks[min_size(row + PREFETCH_ROWS, count - 1)];
    __builtin_prefetch(sums + min_size(ahead, last_stack));
    SliceSum slice = {durs[row], 1};
    slice_sum_add(&sums[stacks[row]], subtracts ? slice_sum_negated(slice) : slice);
  }
  return true;
}

static void do_job(void *job) {
  Worker *worker = *(Worker **)job;
  for (size_t i = 0; i < worker->count && sum_block(worker, i, &worker->error); i++) continue;
}

static void end_job(void *context, void *job) {
  const Error *failure = &(*(Worker **)job)->error;
  if (error_occurred(failure)) (void)FAIL_WITH(((SumContext *)context)->error, failure);
}

static void merge_and_free_worker(Worker *worker, SliceSum *sums) {
  for (size_t id = 0; id < BUFFER_COUNT(SliceSum, &worker->own_sums); id++) {
    slice_sum_add(&sums[id], worker->sums[id]);
  }
  for (size_t i = 0; i < BLOCKS_PER_JOB; i++) {
    BUFFERS_FREE(&worker->packed_stacks[i], &worker->packed_durs[i]);
  }
  BUFFERS_FREE(&worker->stacks, &worker->durs, &worker->own_sums);
  codec_free(&worker->codec);
}

bool sum_blocks(Trace *trace, const Buffer *blocks, bool subtracts, SliceSum *sums,
                Progress *progress, Error *error) {
  size_t max_slices = BUFFER_COUNT(BlockInfo, blocks) * BLOCK_ROWS;
  size_t useful_workers = 1 + max_slices / MIN_SLICES_PER_STACK / (stack_count(&trace->stacks) + 1);
  // One worker more than the default, because jobs end in order and a finished one may have to
  // wait.
  size_t count = min_size(default_job_count() + 1, useful_workers);
  SumContext state = {trace,
                      blocks,
                      progress,
                      error,
                      allocate(count * sizeof(Worker), error),
                      .worker_count = count};
  if (!state.workers) return false;
  for (size_t i = 0; i < count; i++) {
    state.workers[i].last_stack = stack_count(&trace->stacks);
    state.workers[i].subtracts = subtracts;
  }
  state.workers[0].sums = sums;
  run_parallel_jobs(&(ParallelJobs){sizeof(Worker *), begin_job, do_job, end_job, &state}, count,
                    error);
  for (size_t i = 0; i < count; i++) merge_and_free_worker(&state.workers[i], sums);
  free(state.workers);
  return !error_occurred(error);
}
