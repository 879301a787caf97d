// Three passes, each leaving less for the next: group by the first key (the track), undo
// end-time order with a stack, then merge whatever ascending stretches remain.
#include "base/run_sort.h"

#include "base/numbers.h"

typedef struct {
  const int64_t *records;
  RecordShape shape;
  size_t count;
  uint32_t *order;  // the result so far
  uint32_t *spare;  // two more arrays of count + 1
  uint32_t *marks;
} Run;

static inline int64_t first_key(const Run *run, size_t index) {
  return run->records[index * run->shape.words];
}

static inline bool in_order(const Run *run, uint32_t a, uint32_t b) {
  size_t words = run->shape.words;
  return compare_records(run->records + a * words, run->records + b * words,
                         run->shape.key_words) <= 0;
}

static void swap_in_spare(Run *run) {
  uint32_t *result = run->spare;
  run->spare = run->order;
  run->order = result;
}

// A counting sort, where the first keys lie close together.
static void group_by_first_key(Run *run) {
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
  for (size_t i = 0; i < run->count; i++) {
    lowest = min_int64(lowest, first_key(run, i));
    highest = max_int64(highest, first_key(run, i));
  }
  uint64_t spread = (uint64_t)highest - (uint64_t)lowest;
  if (spread == 0 || spread >= run->count) {
    for (size_t i = 0; i < run->count; i++) run->order[i] = (uint32_t)i;
    return;
  }
  uint32_t *starts = run->marks;
  memset(starts, 0, (spread + 2) * sizeof *starts);
  for (size_t i = 0; i < run->count; i++) starts[first_key(run, i) - lowest + 1]++;
  for (size_t key = 1; key <= spread; key++) starts[key] += starts[key - 1];
  for (size_t i = 0; i < run->count; i++) {
    run->order[starts[first_key(run, i) - lowest]++] = (uint32_t)i;
  }
}

static bool is_sorted(const Run *run) {
  for (size_t i = 1; i < run->count; i++) {
    if (!in_order(run, run->order[i - 1], run->order[i])) return false;
  }
  return true;
}

// Tracers that write a call when it returns list children before their parent. Read backwards,
// the parent comes first and waits on the stack until its children have passed.
static void undo_end_order(Run *run) {
  uint32_t *stack = run->marks;
  size_t depth = 0;
  size_t out = run->count;
  for (size_t i = run->count; i-- > 0;) {
    uint32_t index = run->order[i];
    while (depth && in_order(run, index, stack[depth - 1])) run->spare[--out] = stack[--depth];
    stack[depth++] = index;
  }
  while (depth) run->spare[--out] = stack[--depth];
  swap_in_spare(run);
}

static void merge_pair(Run *run, size_t start, size_t middle, size_t end) {
  const uint32_t *from = run->order;
  size_t left = start;
  size_t right = middle;
  for (size_t out = start; out < end; out++) {
    bool take_left = right == end || (left < middle && in_order(run, from[left], from[right]));
    run->spare[out] = from[take_left ? left++ : right++];
  }
}

static void merge_stretches(Run *run) {
  uint32_t *ends = run->marks;
  size_t stretches = 0;
  for (size_t i = 1; i <= run->count; i++) {
    if (i == run->count || !in_order(run, run->order[i - 1], run->order[i])) {
      ends[stretches++] = (uint32_t)i;
    }
  }
  while (stretches > 1) {
    size_t merged = 0;
    for (size_t i = 0, start = 0; i < stretches; i += 2) {
      uint32_t end = ends[min_size(i + 1, stretches - 1)];
      merge_pair(run, start, ends[i], end);
      start = ends[merged++] = end;
    }
    stretches = merged;
    swap_in_spare(run);
  }
}

const uint32_t *run_sort(const Buffer *records, RecordShape shape, Buffer *workspace) {
  size_t count = BUFFER_COUNT(int64_t, records) / shape.words;
  if (!buffer_reserve(workspace, 3 * (count + 1) * sizeof(uint32_t))) return NULL;
  uint32_t *arrays = BUFFER_ITEMS(uint32_t, workspace);
  Run run = {BUFFER_ITEMS(int64_t, records), shape, count, arrays, arrays + count + 1,
             arrays + 2 * (count + 1)};
  group_by_first_key(&run);
  if (is_sorted(&run)) return run.order;
  undo_end_order(&run);
  merge_stretches(&run);
  return run.order;
}
