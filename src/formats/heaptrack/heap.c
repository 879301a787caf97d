#include "formats/heaptrack/heap.h"

// With more live blocks than this, those of one kind and clock reading share an entry and its time.
// That only blurs which of them a time range holds if it starts among them.
enum { MAX_SEPARATE_BLOCKS = 1 << 20 };

typedef struct {
  int64_t size;
  StackId stack;
  uint32_t newest_block;  // counting from 1, or 0 if none is live
} Kind;

typedef struct {
  int64_t ts;
  uint32_t count;
  uint32_t next;  // the next older one
} LiveBlock;

typedef struct {
  int64_t allocations;
  int64_t temporaries;
} Counts;

void heaptrack_heap_open(HeaptrackHeap *heap, const Reading *reading, ThreadId thread) {
  *heap = (HeaptrackHeap){reading, .series = {thread, .heap = TEXT("malloc")}};
  builder_expect_sorted_samples(reading->builder);
  builder_metrics(reading->builder)->preferred = reading_metric(reading, "alloc_bytes", "bytes");
  reading_metric(reading, "live_bytes", "bytes");
  heap->allocations = reading_metric(reading, "alloc_objects", "count");
  heap->temporaries = reading_metric(reading, "temporary_objects", "count");
}

void heaptrack_add_kind(HeaptrackHeap *heap, int64_t size, StackId stack) {
  Kind kind = {size, .stack = stack};
  if (!buffer_zero_extend(&heap->counts, (stack + (size_t)1) * sizeof(Counts)) ||
      !BUFFER_PUSH(&heap->kinds, kind)) {
    (void)FAIL_MEMORY(heap->reading->error);
  }
}

static Kind *find_kind(const HeaptrackHeap *heap, uint64_t number) {
  return number < BUFFER_COUNT(Kind, &heap->kinds) ? BUFFER_ITEMS(Kind, &heap->kinds) + number
                                                   : NULL;
}

static LiveBlock *block_at(const HeaptrackHeap *heap, uint32_t number) {
  return BUFFER_ITEMS(LiveBlock, &heap->blocks) + (number - 1);
}

static void flush_events(HeaptrackHeap *heap) {
  if (heap->series.count)
    builder_allocation_series(heap->reading->builder, &heap->series, heap->reading->error);
  heap->series.count = 0;
}

static inline void add_event(HeaptrackHeap *heap, int64_t bytes, StackId stack, int64_t lifetime) {
  AllocationSeries *series = &heap->series;
  size_t at = series->count++;
  series->times[at] = heap->now++;
  series->bytes[at] = bytes;
  series->stacks[at] = stack;
  series->lifetimes[at] = lifetime;
  if (series->count == ROWS_IN_BATCH) flush_events(heap);
}

static inline Counts *counts_of(HeaptrackHeap *heap, StackId stack) {
  Counts *counts = BUFFER_ITEMS(Counts, &heap->counts) + stack;
  if (!counts->allocations && !counts->temporaries) BUFFER_PUSH(&heap->counted_stacks, stack);
  return counts;
}

static bool add_block(HeaptrackHeap *heap, Kind *kind) {
  size_t count = BUFFER_COUNT(LiveBlock, &heap->blocks);
  if (count >= MAX_SEPARATE_BLOCKS && kind->newest_block) {
    LiveBlock *newest = block_at(heap, kind->newest_block);
    if (newest->ts >= heap->tick_start && newest->count < UINT32_MAX) {
      newest->count++;
      return true;
    }
  }
  LiveBlock block = {heap->now, 1, kind->newest_block};
  const uint32_t *unused = BUFFER_LAST(uint32_t, &heap->unused_blocks);
  uint32_t number = unused ? *unused : (uint32_t)count + 1;
  if (unused) {
    heap->unused_blocks.size -= sizeof *unused;
    *block_at(heap, number) = block;
  } else if (count == UINT32_MAX || !BUFFER_PUSH(&heap->blocks, block)) {
    return FAIL_MEMORY(heap->reading->error);
  }
  kind->newest_block = number;
  return true;
}

bool heaptrack_allocate(HeaptrackHeap *heap, uint64_t kind) {
  Kind *found = find_kind(heap, kind);
  if (!found || found->size < 0 || !add_block(heap, found)) return false;
  counts_of(heap, found->stack)->allocations++;
  heap->last_kind = kind + 1;
  add_event(heap, found->size, found->stack, 0);
  return true;
}

bool heaptrack_free(HeaptrackHeap *heap, uint64_t kind) {
  Kind *found = find_kind(heap, kind);
  if (!found || !found->newest_block) return false;
  uint32_t number = found->newest_block;
  LiveBlock *block = block_at(heap, number);
  if (!--block->count) {
    found->newest_block = block->next;
    BUFFER_PUSH(&heap->unused_blocks, number);
  }
  if (heap->last_kind == kind + 1) counts_of(heap, found->stack)->temporaries++;
  heap->last_kind = 0;
  add_event(heap, -found->size, found->stack, heap->now - block->ts);
  return true;
}

// The counts become one sample for each stack and clock reading.
static void flush_counts(HeaptrackHeap *heap) {
  const Reading *reading = heap->reading;
  for (size_t i = 0; i < BUFFER_COUNT(StackId, &heap->counted_stacks); i++) {
    Sample sample = {heap->series.thread, heap->tick_start,
                     .stack = BUFFER_ITEMS(StackId, &heap->counted_stacks)[i]};
    Counts *counts = BUFFER_ITEMS(Counts, &heap->counts) + sample.stack;
    SampleValue values[2];
    size_t count = 0;
    if (counts->allocations)
      values[count++] = (SampleValue){heap->allocations, {.bits = counts->allocations}};
    if (counts->temporaries)
      values[count++] = (SampleValue){heap->temporaries, {.bits = counts->temporaries}};
    builder_sample_values(reading->builder, &sample, values, count, reading->error);
    *counts = (Counts){0};
  }
  heap->counted_stacks.size = 0;
  buffer_check(&heap->counted_stacks, reading->error);
}

void heaptrack_set_clock(HeaptrackHeap *heap, int64_t ts) {
  flush_counts(heap);
  heap->tick_start = heap->now = max_int64(heap->now, ts);
}

void heaptrack_heap_close(HeaptrackHeap *heap) {
  flush_events(heap);
  flush_counts(heap);
  buffer_check(&heap->unused_blocks, heap->reading->error);
  BUFFERS_FREE(&heap->kinds, &heap->blocks, &heap->unused_blocks, &heap->counts,
               &heap->counted_stacks);
}
