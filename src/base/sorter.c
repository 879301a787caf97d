#include "base/sorter.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/background.h"
#include "base/files.h"
#include "base/numbers.h"
#include "base/run_codec.h"
#include "base/run_sort.h"

enum { WRITE_STEP = 256 << 10, MAX_READ_SIZE = 64 << 10 };
enum { BATCH_SIZE = 256 << 10, BATCHES_AHEAD = 2, RING_SIZE = BATCHES_AHEAD + 1 };

// A sorted run, and the part of it that is in memory while merging.
typedef struct {
  const int64_t *head;  // its smallest record, in `group`
  const int64_t *group_end;
  int64_t *group;
  const char *at;  // the loaded groups that are still packed
  const char *loaded_end;
  int64_t offset;  // in the scratch file, of the part that is not loaded yet
  int64_t end;
  char *memory;
} Run;

struct Sorter {
  int64_t added;
  int64_t read;
  size_t requested;  // how many batches were requested from the background thread
  Text unread;       // the rest of the batch being read
  Buffer filling;    // records not yet sorted
  size_t run_size;

  char cache_line_padding[64];  // avoids false sharing between the two threads
  const SortSpace *space;
  RecordShape shape;
  size_t record_size;

  // The background thread owns these while it spills a run.
  Background *background;
  Buffer spilling;
  Buffer workspace;
  Buffer packed;  // records about to be written; while merging, the runs' read buffers
  Buffer runs;    // Run
  int fd;
  int64_t file_size;

  bool merging;
  bool has_spilled;
  size_t read_size;
  Buffer groups;  // the current unpacked group of each run
  Buffer heap;    // Run *: a min-heap, by head, of the runs that have records left

  // The background thread also merges spilled runs, a few batches ahead of the reader.
  Buffer ring[RING_SIZE];
  size_t filled;
};

// Runs start short, so that a small input touches little fresh memory. They grow with the input, so
// that a large one has few runs to merge.
static size_t run_size_after(const SortSpace *space, size_t bytes_added) {
  enum { SHORT_RUN_DIVISOR = 4, SHORT_RUNS = 64 };
  size_t size = space->run_size / SHORT_RUN_DIVISOR;
  while (size && size < space->run_size && bytes_added >= SHORT_RUNS * size) size *= 2;
  return min_size(size, space->run_size);
}

Sorter *sorter_create(const SortSpace *space, size_t record_size, size_t key_words, Error *error) {
  Sorter *sorter = allocate(sizeof *sorter, error);
  if (!sorter) return NULL;
  *sorter = (Sorter){.run_size = run_size_after(space, 0),
                     .space = space,
                     .shape = {record_size / sizeof(int64_t), key_words},
                     .record_size = record_size,
                     .background = background_create(BATCHES_AHEAD, error),
                     .fd = -1};
  if (sorter->background) return sorter;
  free(sorter);
  return NULL;
}

static bool write_packed(Sorter *sorter, Error *error) {
  Text bytes = buffer_text(&sorter->packed);
  sorter->file_size += (int64_t)bytes.size;
  sorter->packed.size = 0;
  return budget_take_disk((int64_t)bytes.size, error) && file_write(sorter->fd, bytes, error);
}

// Sorts and packs `records` into sorter->packed, and flushes that to the scratch file if there is
// one.
static bool pack_sorted(Sorter *sorter, const Buffer *records, Error *error) {
  const uint32_t *order = run_sort(records, sorter->shape, &sorter->workspace);
  if (!order) return FAIL_MEMORY(error);
  size_t words = sorter->shape.words;
  Buffer *packed = &sorter->packed;
  size_t count = records->size / sorter->record_size;
  for (size_t i = 0; i < count; i += RECORDS_IN_GROUP) {
    if (sorter->fd >= 0 && packed->size >= WRITE_STEP && !write_packed(sorter, error)) return false;
    if (!buffer_reserve(packed, packed_group_room(words))) return FAIL_MEMORY(error);
    char *end = pack_group(BUFFER_ITEMS(int64_t, records), words, order + i,
                           min_size(count - i, RECORDS_IN_GROUP), packed->data + packed->size);
    packed->size = (size_t)(end - packed->data);
  }
  return sorter->fd < 0 || write_packed(sorter, error);
}

static bool write_run(void *argument, Error *error) {
  Sorter *sorter = argument;
  if (sorter->fd < 0) sorter->fd = file_create_scratch(sorter->space->directory, error);
  Run run = {.offset = sorter->file_size};
  if (sorter->fd < 0 || !pack_sorted(sorter, &sorter->spilling, error)) return false;
  run.end = sorter->file_size;
  return BUFFER_PUSH(&sorter->runs, run) || FAIL_MEMORY(error);
}

static bool spill(Sorter *sorter, Error *error) {
  if (!background_wait(sorter->background, error)) return false;
  Buffer emptied = sorter->spilling;
  emptied.size = 0;
  sorter->spilling = sorter->filling;
  sorter->filling = emptied;
  sorter->run_size = run_size_after(sorter->space, (size_t)sorter->added * sorter->record_size);
  return background_submit(sorter->background, write_run, sorter, error);
}

// Not inlined, so that the usual path has no registers to save.
__attribute__((noinline)) static bool make_room(Sorter *sorter, Error *error) {
  bool is_full =
      sorter->filling.size && sorter->filling.size + sorter->record_size > sorter->run_size;
  return (!is_full || spill(sorter, error)) &&
         (buffer_reserve(&sorter->filling, sorter->record_size) || FAIL_MEMORY(error));
}

void *sorter_add_blank(Sorter *sorter, Error *error) {
  enum { PREFETCH_DISTANCE = 1024 };
  Buffer *filling = &sorter->filling;
  size_t limit = min_size(filling->capacity, sorter->run_size);
  if (filling->size + sorter->record_size > limit && !make_room(sorter, error)) return NULL;
  // The background thread read this memory last, so it is not in this core's cache.
  __builtin_prefetch(filling->data + min_size(filling->size + PREFETCH_DISTANCE, limit), 1);
  char *record = filling->data + filling->size;
  filling->size += sorter->record_size;
  sorter->added++;
  return record;
}

bool sorter_add(Sorter *sorter, const void *record, Error *error) {
  void *copy = sorter_add_blank(sorter, error);
  return copy && memcpy(copy, record, sorter->record_size);
}

static bool load_more(const Sorter *sorter, Run *run, Error *error) {
  size_t kept = (size_t)(run->loaded_end - run->at);
  size_t size = min_size(sorter->read_size - kept, (size_t)(run->end - run->offset));
  memmove(run->memory, run->at, kept);
  run->at = run->memory;
  run->loaded_end = run->memory + kept + size;
  run->offset += (int64_t)size;
  return file_read_at(sorter->fd, run->memory + kept, size, run->offset - (int64_t)size, error);
}

static inline bool is_exhausted(const Run *run) {
  return run->at == run->loaded_end && run->offset == run->end;
}

static bool unpack_next_group(const Sorter *sorter, Run *run, Error *error) {
  size_t words = sorter->shape.words;
  if ((size_t)(run->loaded_end - run->at) < packed_group_room(words) && run->offset < run->end &&
      !load_more(sorter, run, error)) {
    return false;
  }
  run->head = run->group;
  run->group_end = run->group + words * unpack_group(&run->at, words, run->group);
  return true;
}

// Ties go to the earlier run, which keeps the sort stable.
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

static bool prepare_spilled_runs(Sorter *sorter, Error *error) {
  if (!spill(sorter, error) || !background_wait(sorter->background, error)) return false;
  size_t count = BUFFER_COUNT(Run, &sorter->runs);
  size_t group_room = packed_group_room(sorter->shape.words);
  sorter->read_size =
      max_size(min_size(2 * sorter->space->run_size / count, MAX_READ_SIZE), group_room);
  size_t room = count * sorter->read_size + group_room;
  if (!buffer_reserve(&sorter->packed, room)) return FAIL_MEMORY(error);
  for (size_t i = 0; i < count; i++) {
    Run *run = BUFFER_ITEMS(Run, &sorter->runs) + i;
    run->at = run->loaded_end = run->memory = sorter->packed.data + i * sorter->read_size;
  }
  return true;
}

static bool prepare_only_run(Sorter *sorter, Error *error) {
  if (!pack_sorted(sorter, &sorter->filling, error)) return false;
  Run run = {.at = sorter->packed.data, .loaded_end = sorter->packed.data + sorter->packed.size};
  return BUFFER_PUSH(&sorter->runs, run) || FAIL_MEMORY(error);
}

static void free_unsorted(Sorter *sorter) {
  BUFFERS_FREE(&sorter->filling, &sorter->spilling, &sorter->workspace);
}

static bool start_merging(Sorter *sorter, Error *error) {
  sorter->merging = true;
  sorter->has_spilled = (size_t)sorter->added * sorter->record_size > sorter->filling.size;
  if (!(sorter->has_spilled ? prepare_spilled_runs : prepare_only_run)(sorter, error)) return false;
  free_unsorted(sorter);
  size_t count = BUFFER_COUNT(Run, &sorter->runs);
  size_t group_words = RECORDS_IN_GROUP * sorter->shape.words;
  if (!buffer_zero_extend(&sorter->heap, count * sizeof(Run *)) ||
      !buffer_reserve(&sorter->groups, count * group_words * sizeof(int64_t))) {
    return FAIL_MEMORY(error);
  }
  for (size_t i = 0; i < count; i++) {
    Run *run = BUFFER_ITEMS(Run *, &sorter->heap)[i] = BUFFER_ITEMS(Run, &sorter->runs) + i;
    run->group = BUFFER_ITEMS(int64_t, &sorter->groups) + i * group_words;
    if (!unpack_next_group(sorter, run, error)) return false;
  }
  for (size_t i = count / 2; i-- > 0;) sift_down(sorter, i);
  return true;
}

// Whether the whole current group of the top run precedes the heads of all other runs. It usually
// does, since runs seldom overlap much.
static inline bool group_goes_first(const Sorter *sorter) {
  Run *const *heap = BUFFER_ITEMS(Run *, &sorter->heap);
  const int64_t *last = heap[0]->group_end - sorter->shape.words;
  for (size_t child = 1; child <= 2 && child < BUFFER_COUNT(Run *, &sorter->heap); child++) {
    int order = compare_records(last, heap[child]->head, sorter->shape.key_words);
    if (order ? order > 0 : heap[0] > heap[child]) return false;
  }
  return true;
}

// Moves at least one record to `batch`, which has room for a group.
static inline bool take_smallest(Sorter *sorter, Buffer *batch, Error *error) {
  Run **heap = BUFFER_ITEMS(Run *, &sorter->heap);
  Run *run = heap[0];
  bool takes_group = run->head == run->group && group_goes_first(sorter);
  size_t words = takes_group ? (size_t)(run->group_end - run->head) : sorter->shape.words;
  memcpy(batch->data + batch->size, run->head, words * sizeof(int64_t));
  batch->size += words * sizeof(int64_t);
  run->head += words;
  if (run->head == run->group_end) {
    if (is_exhausted(run)) {
      sorter->heap.size -= sizeof(Run *);
      heap[0] = heap[BUFFER_COUNT(Run *, &sorter->heap)];
    } else if (!unpack_next_group(sorter, run, error)) {
      return false;
    }
  }
  sift_down(sorter, 0);
  return true;
}

static void free_sorted(Sorter *sorter) {
  BUFFERS_FREE(&sorter->packed, &sorter->runs, &sorter->groups, &sorter->heap);
  for (size_t i = 0; i < RING_SIZE; i++) buffer_free(&sorter->ring[i]);
  if (sorter->fd >= 0) budget_return_disk(sorter->file_size);
  if (sorter->fd >= 0) close(sorter->fd);
  sorter->fd = -1;
}

static bool fill_batch(void *argument, Error *error) {
  Sorter *sorter = argument;
  Buffer *batch = &sorter->ring[sorter->filled++ % RING_SIZE];
  size_t wanted = min_size(BATCH_SIZE, sorter->space->run_size);
  size_t room = wanted + RECORDS_IN_GROUP * sorter->record_size;
  batch->size = 0;
  if (sorter->heap.size && !buffer_reserve(batch, room)) return FAIL_MEMORY(error);
  while (batch->size < wanted && sorter->heap.size) {
    if (!take_smallest(sorter, batch, error)) {
      sorter->heap.size = batch->size = 0;
      return false;
    }
  }
  return true;
}

// The queue holds BATCHES_AHEAD tasks, so once it accepts one more, the oldest batch is complete.
static bool take_batch(Sorter *sorter, Error *error) {
  if (!sorter->has_spilled) {
    bool ok = fill_batch(sorter, error);
    sorter->unread = buffer_text(&sorter->ring[(sorter->filled - 1) % RING_SIZE]);
    return ok;
  }
  do {
    if (!background_submit(sorter->background, fill_batch, sorter, error)) return false;
  } while (++sorter->requested < RING_SIZE);
  sorter->unread = buffer_text(&sorter->ring[sorter->requested % RING_SIZE]);
  return true;
}

// Returns false on failure, and at the end.
__attribute__((noinline)) static bool refill(Sorter *sorter, Error *error) {
  if (sorter->read == sorter->added) {
    if (background_wait(sorter->background, error)) free_sorted(sorter);
    return false;
  }
  return (sorter->merging || start_merging(sorter, error)) && take_batch(sorter, error);
}

const void *sorter_next(Sorter *sorter, Error *error) {
  if (!sorter->unread.size && !refill(sorter, error)) return NULL;
  const void *record = sorter->unread.data;
  sorter->unread = text_after(sorter->unread, sorter->record_size);
  sorter->read++;
  return record;
}

double sorter_fraction_read(const Sorter *sorter) {
  return sorter->added ? (double)sorter->read / (double)sorter->added : 1;
}

void sorter_destroy(Sorter *sorter) {
  if (!sorter) return;
  background_destroy(sorter->background);
  free_unsorted(sorter);
  free_sorted(sorter);
  free(sorter);
}
