#include "builder/slice_queue.h"

enum { MIN_CACHE_SLOTS = 1 << 8, MAX_CACHE_SLOTS = 1 << 19, SLOTS_PER_STACK = 2 };

// Entries are not rehashed when the cache grows. That is safe, because each is checked before use.
static bool grow_cache(SliceQueue *queue, Error *error) {
  size_t stacks = min_size(pair_table_count(&queue->state->dictionary.stacks), queue->cache_fills);
  size_t slots = max_size(BUFFER_COUNT(CachedStack, &queue->stack_cache), MIN_CACHE_SLOTS);
  if (slots < MAX_CACHE_SLOTS && slots < stacks * SLOTS_PER_STACK) slots *= 2;
  return buffer_zero_extend(&queue->stack_cache, slots * sizeof(CachedStack)) || FAIL_MEMORY(error);
}

// A stack is cached only when it recurs, so the cache stays small if most stacks occur once.
static inline StackId find_stack(SliceQueue *queue, uint32_t path_hash, Pair pair, Error *error) {
  CachedStack *slot = slice_queue_cache_slot(queue, path_hash);
  if (pair_equal(slot->pair, pair)) return slot->id;
  PairTable *stacks = &queue->state->dictionary.stacks;
  StackId stack = pair_table_find(stacks, pair);
  if (!stack) return pair.second ? pair_table_add_new(stacks, pair, error) : 0;
  *slot = (CachedStack){pair, stack};
  queue->cache_fills++;
  return stack;
}

static bool find_stacks(SliceQueue *queue, Error *error) {
  SliceLevel *levels = BUFFER_ITEMS(SliceLevel, &queue->levels);
  int64_t *stacks = queue->waiting.columns[SLICE_STACK];
  for (size_t row = 0, count = queue->waiting.count; row < count; row++) {
    SliceLevel *parent = levels + queue->waiting.columns[SLICE_DEPTH][row];
    StackId stack = (StackId)stacks[row];
    if (!stack) {
      Pair pair = {parent->stack, queue->lookups[row].frame};
      stack = find_stack(queue, queue->lookups[row].path_hash, pair, error);
    }
    stacks[row] = parent[1].stack = stack;
    int64_t allocation = queue->lookups[row].allocation;
    if (!stack || (allocation >= 0 &&
                   !allocations_attach(queue->allocations, allocation, parent->stack, error))) {
      return false;
    }
  }
  return true;
}

bool slice_queue_flush(SliceQueue *queue, Error *error) {
  BuildState *state = queue->state;
  bool ok =
      find_stacks(queue, error) &&
      slice_totals_add(&queue->totals, state, queue->track, &queue->waiting, error) &&
      trace_writer_add_batch(state->writer, EVENTS_SLICES, queue->track, &queue->waiting, error);
  queue->waiting.count = 0;
  return ok && grow_cache(queue, error);
}

bool slice_queue_switch_track(SliceQueue *queue, TrackId track, Error *error) {
  if (!slice_queue_flush(queue, error) ||
      !slice_totals_write(&queue->totals, queue->state, queue->track, error)) {
    return false;
  }
  if (queue->levels.size) {
    topology_track_at(&queue->state->topology, queue->track)->max_depth =
        (uint32_t)BUFFER_COUNT(SliceLevel, &queue->levels) - 2;
  }
  queue->levels.size = 0;
  queue->track = track;
  return true;
}

void slice_queue_free(SliceQueue *queue) {
  slice_totals_free(&queue->totals);
  BUFFERS_FREE(&queue->levels, &queue->stack_cache);
}
