// Adds up GPU work by its frame.
#include "sql/torch/torch_slices.h"
#include "sql/torch/torch_tables.h"

typedef struct {
  unsigned roles;
  int64_t count;
  int64_t dur;
  int64_t min_dur;
  int64_t max_dur;
  int64_t longest_id;  // the lowest, if several are longest
} KernelSum;

typedef struct {
  Buffer sums;  // KernelSum, by frame
  uint32_t next_frame;
} KernelSums;

static bool add_kernel(void *sums, const TorchSlice *slice, Error *error) {
  const EventScan *event = &slice->event;
  size_t frame = stack_entry(&event->trace->stacks, slice->stack)->frame;
  if (!buffer_zero_extend(sums, (frame + 1) * sizeof(KernelSum))) return FAIL_MEMORY(error);
  KernelSum *sum = BUFFER_ITEMS(KernelSum, (Buffer *)sums) + frame;
  int64_t dur = event_column(event, SLICE_DUR, error);
  int64_t id = event_id(event);
  if (!sum->count) *sum = (KernelSum){slice->roles, 0, 0, dur, dur, id};
  if (dur > sum->max_dur || (dur == sum->max_dur && id < sum->longest_id)) {
    sum->max_dur = dur;
    sum->longest_id = id;
  }
  sum->min_dur = min_int64(sum->min_dur, dur);
  sum->count++;
  return add_to_sum(&sum->dur, dur, error);
}

static bool start_sums(void *state, SqlSession *session) {
  SourceScan scan = {.session = session};
  while (source_scan_next(&scan))
    source_scan_visit(&scan, ROLE_WORK, add_kernel, &((KernelSums *)state)->sums);
  source_scan_free(&scan);
  return !error_occurred(&session->error);
}

static bool next_sum(void *state, SqlSession *session, Value *row) {
  KernelSums *sums = state;
  while (sums->next_frame < BUFFER_COUNT(KernelSum, &sums->sums)) {
    uint32_t frame = sums->next_frame++;
    const KernelSum *sum = BUFFER_ITEMS(KernelSum, &sums->sums) + frame;
    if (!sum->count) continue;
    row[0] = text_value(frame_name(&session->trace->stacks, frame));
    row[1] = string_value(sum->roles & ROLE_COMPUTE         ? "compute"
                          : sum->roles & ROLE_COMMUNICATION ? "communication"
                                                            : "memory");
    row[2] = integer_value(sum->count);
    row[3] = integer_value(sum->dur);
    row[4] = integer_value(sum->min_dur);
    row[5] = integer_value(sum->max_dur);
    row[6] = integer_value(sum->longest_id);
    return true;
  }
  return false;
}

static void clear_sums(void *state) { buffer_free(&((KernelSums *)state)->sums); }

const TorchTable TORCH_KERNEL_SUMS = {
    "_torch_kernel_sums",
    "CREATE TABLE x (name TEXT, kind TEXT, count INTEGER, dur INTEGER, min_dur INTEGER,"
    " max_dur INTEGER, longest_id INTEGER)",
    sizeof(KernelSums),
    start_sums,
    next_sum,
    clear_sums};
