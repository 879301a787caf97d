#include "builder/slice_queue.h"

enum { MIN_RECENT = 1 << 8, MAX_RECENT = 1 << 19, PLACES_FOR_A_STACK = 2 };

// What is there already stays harmless when the places change, since it is checked before use.
static bool grow_recent(SliceQueue *queue, Error *error) {
  size_t stacks = pair_table_count(&queue->state->dictionary.stacks);
  size_t places = max_size(BUFFER_COUNT(PairSlot, &queue->recent), MIN_RECENT);
  if (places < MAX_RECENT && places < stacks * PLACES_FOR_A_STACK) places *= 2;
  return buffer_zero_extend(&queue->recent, places * sizeof(PairSlot)) || FAIL_MEMORY(error);
}

static inline StackId find_stack(SliceQueue *queue, uint32_t path, StackId parent, FrameId frame,
                                 Error *error) {
  PairSlot *recent = slice_queue_recent(queue, path);
  if (recent->pair.first != parent || recent->pair.second != frame) {
    StackId stack = dictionary_stack(&queue->state->dictionary, parent, frame, error);
    *recent = (PairSlot){{parent, frame}, stack};
  }
  return recent->id;
}

static bool find_stacks(SliceQueue *queue, Error *error) {
  SliceLevel *levels = BUFFER_ITEMS(SliceLevel, &queue->levels);
  int64_t *stacks = queue->waiting.columns[SLICE_STACK];
  for (size_t row = 0, count = queue->waiting.count; row < count; row++) {
    SliceLevel *parent = levels + queue->waiting.columns[SLICE_DEPTH][row];
    StackId stack = (StackId)stacks[row];
    if (!stack) {
      stack =
          find_stack(queue, queue->notes[row].path, parent->stack, queue->notes[row].frame, error);
    }
    stacks[row] = parent[1].stack = stack;
    int64_t allocation = queue->notes[row].allocation;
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
      slice_totals_add(&queue->totals, state, &queue->waiting, error) &&
      trace_writer_add_batch(state->writer, EVENTS_SLICES, queue->track, &queue->waiting, error);
  queue->waiting.count = 0;
  return ok && grow_recent(queue, error);
}

bool slice_queue_turn_to(SliceQueue *queue, TrackId track, Error *error) {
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
  BUFFERS_FREE(&queue->levels, &queue->recent);
}
