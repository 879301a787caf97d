#include "base/sorter.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/background.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/run_sort.h"

enum { WRITE_STEP = 256 << 10, LARGEST_READ = 128 << 10, FEWEST_RECORDS_READ = 32 };

// A sorted run, and the part of it that is in memory while merging.
typedef struct {
  int64_t offset;  // of the unread rest, in the scratch file
  int64_t end;
  const int64_t *head;
  const int64_t *loaded_end;
  char *memory;
} Run;

struct Sorter {
  const SortSpace *space;
  RecordShape shape;
  size_t record_size;
  int64_t added;
  int64_t read;
  Buffer filling;  // records not yet sorted

  // The background thread has these while it spills a run.
  Background *background;
  Buffer spilling;
  Buffer workspace;
  Buffer sorted;  // records on their way to the file; later, the runs' memory
  Buffer runs;    // Run
  int fd;

  bool merging;
  size_t read_size;
  Buffer heap;  // Run *: those with records left, the smallest head first
};

Sorter *sorter_create(const SortSpace *space, size_t record_size, size_t key_words, Error *error) {
  Sorter *sorter = allocate(sizeof *sorter, error);
  if (!sorter) return NULL;
  *sorter = (Sorter){.space = space,
                     .shape = {record_size / sizeof(int64_t), key_words},
                     .record_size = record_size,
                     .background = background_create(1, error),
                     .fd = -1};
  if (sorter->background) return sorter;
  free(sorter);
  return NULL;
}

static inline void append_record(const Sorter *sorter, Buffer *to, const void *record) {
  // Word by word: records are too small to pay for a call to memcpy.
  char *end = to->data + to->size;
  for (size_t at = 0; at < sorter->record_size; at += sizeof(int64_t)) {
    memcpy(end + at, (const char *)record + at, sizeof(int64_t));
  }
  to->size += sorter->record_size;
}

// Sorts `records` into sorter->sorted, and on into the scratch file if there is one.
static bool sort_records(Sorter *sorter, const Buffer *records, Error *error) {
  const uint32_t *order = run_sort(records, sorter->shape, &sorter->workspace);
  size_t step = sorter->fd < 0 ? records->size : WRITE_STEP;
  if (!order || !buffer_reserve(&sorter->sorted, step + sorter->record_size)) {
    return FAIL_MEMORY(error);
  }
  size_t count = records->size / sorter->record_size;
  for (size_t i = 0; i < count; i++) {
    append_record(sorter, &sorter->sorted, records->data + order[i] * sorter->record_size);
    if (sorter->fd >= 0 && (sorter->sorted.size >= step || i + 1 == count)) {
      if (!file_write(sorter->fd, buffer_text(&sorter->sorted), error)) return false;
      sorter->sorted.size = 0;
    }
  }
  return true;
}

static bool write_run(void *argument, Error *error) {
  Sorter *sorter = argument;
  if (sorter->fd < 0) sorter->fd = file_create_scratch(sorter->space->directory, error);
  if (sorter->fd < 0 || !sort_records(sorter, &sorter->spilling, error)) return false;
  int64_t start = sorter->runs.size ? BUFFER_LAST(Run, &sorter->runs)->end : 0;
  Run run = {.offset = start, .end = start + (int64_t)sorter->spilling.size};
  return BUFFER_PUSH(&sorter->runs, run) || FAIL_MEMORY(error);
}

static bool spill(Sorter *sorter, Error *error) {
  if (!background_wait(sorter->background, error)) return false;
  Buffer emptied = sorter->spilling;
  emptied.size = 0;
  sorter->spilling = sorter->filling;
  sorter->filling = emptied;
  return background_submit(sorter->background, write_run, sorter, error);
}

bool sorter_add(Sorter *sorter, const void *record, Error *error) {
  if (sorter->filling.size >= sorter->space->run_size && !spill(sorter, error)) return false;
  if (!buffer_reserve(&sorter->filling, sorter->record_size)) return FAIL_MEMORY(error);
  append_record(sorter, &sorter->filling, record);
  sorter->added++;
  return true;
}

static bool load_more(const Sorter *sorter, Run *run, Error *error) {
  size_t size = min_size(sorter->read_size, (size_t)(run->end - run->offset));
  if (!file_read_at(sorter->fd, run->memory, size, run->offset, error)) return false;
  run->offset += (int64_t)size;
  run->head = (const void *)run->memory;
  run->loaded_end = (const void *)(run->memory + size);
  return true;
}

// Of equal records, the one from the earlier run was added first.
static inline bool goes_before(const Sorter *sorter, const Run *a, const Run *b) {
  int order = compare_records(a->head, b->head, sorter->shape.key_words);
  return order ? order < 0 : a < b;
}

static inline void sift_down(Sorter *sorter, size_t at) {
  Run **heap = BUFFER_ITEMS(Run *, &sorter->heap);
  size_t count = BUFFER_COUNT(Run *, &sorter->heap);
  Run *run = heap[at];
  for (size_t child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count && goes_before(sorter, heap[child + 1], heap[child])) child++;
    if (goes_before(sorter, run, heap[child])) break;
    heap[at] = heap[child];
  }
  heap[at] = run;
}

static bool load_spilled_runs(Sorter *sorter, Error *error) {
  if (!spill(sorter, error) || !background_wait(sorter->background, error)) return false;
  size_t count = BUFFER_COUNT(Run, &sorter->runs);
  size_t share = min_size(2 * sorter->space->run_size / count, LARGEST_READ);
  sorter->read_size =
      max_size(share / sorter->record_size, FEWEST_RECORDS_READ) * sorter->record_size;
  if (!buffer_reserve(&sorter->sorted, count * sorter->read_size)) return FAIL_MEMORY(error);
  for (size_t i = 0; i < count; i++) {
    Run *run = BUFFER_ITEMS(Run, &sorter->runs) + i;
    run->memory = sorter->sorted.data + i * sorter->read_size;
    if (!load_more(sorter, run, error)) return false;
  }
  return true;
}

static bool load_only_run(Sorter *sorter, Error *error) {
  if (!sort_records(sorter, &sorter->filling, error)) return false;
  Run run = {.head = (const void *)sorter->sorted.data,
             .loaded_end = (const void *)(sorter->sorted.data + sorter->sorted.size)};
  return BUFFER_PUSH(&sorter->runs, run) || FAIL_MEMORY(error);
}

static void free_unsorted(Sorter *sorter) {
  buffer_free(&sorter->filling);
  buffer_free(&sorter->spilling);
  buffer_free(&sorter->workspace);
}

static bool start_merging(Sorter *sorter, Error *error) {
  sorter->merging = true;
  if (!sorter->added) return true;
  bool spilled = (size_t)sorter->added * sorter->record_size > sorter->filling.size;
  if (!(spilled ? load_spilled_runs(sorter, error) : load_only_run(sorter, error))) return false;
  free_unsorted(sorter);
  size_t count = BUFFER_COUNT(Run, &sorter->runs);
  if (!buffer_zero_extend(&sorter->heap, count * sizeof(Run *))) return FAIL_MEMORY(error);
  for (size_t i = 0; i < count; i++) {
    BUFFER_ITEMS(Run *, &sorter->heap)[i] = BUFFER_ITEMS(Run, &sorter->runs) + i;
  }
  for (size_t i = count / 2; i-- > 0;) sift_down(sorter, i);
  return true;
}

static bool drop_smallest(Sorter *sorter, Error *error) {
  if (!sorter->heap.size) return true;
  Run **heap = BUFFER_ITEMS(Run *, &sorter->heap);
  Run *run = heap[0];
  run->head += sorter->shape.words;
  if (run->head == run->loaded_end) {
    if (run->offset == run->end) {
      sorter->heap.size -= sizeof(Run *);
      heap[0] = heap[BUFFER_COUNT(Run *, &sorter->heap)];
    } else if (!load_more(sorter, run, error)) {
      return false;
    }
  }
  sift_down(sorter, 0);
  return true;
}

static void free_sorted(Sorter *sorter) {
  buffer_free(&sorter->sorted);
  buffer_free(&sorter->runs);
  buffer_free(&sorter->heap);
  if (sorter->fd >= 0) close(sorter->fd);
  sorter->fd = -1;
}

const void *sorter_next(Sorter *sorter, Error *error) {
  if (!(sorter->merging ? drop_smallest(sorter, error) : start_merging(sorter, error))) return NULL;
  if (!sorter->heap.size) {
    free_sorted(sorter);
    return NULL;
  }
  sorter->read++;
  return BUFFER_ITEMS(Run *, &sorter->heap)[0]->head;
}

double sorter_share_read(const Sorter *sorter) {
  return sorter->added ? (double)sorter->read / (double)sorter->added : 1;
}

void sorter_destroy(Sorter *sorter) {
  if (!sorter) return;
  background_destroy(sorter->background);
  free_unsorted(sorter);
  free_sorted(sorter);
  free(sorter);
}
