// Gives nested slices their stacks, and writes them with their totals, one track at a time.
// They wait a little first: finding a stack is nearly always a cache miss, which passes meanwhile.
// A SliceQueue starts zeroed but for its first two members, which it borrows. Its owner calls
// slice_queue_free.
#ifndef TRACED_BUILDER_SLICE_QUEUE_H
#define TRACED_BUILDER_SLICE_QUEUE_H

#include "builder/allocations.h"
#include "builder/slice_totals.h"

// A slice whose place is known. Its parent is the last one of the depth above.
typedef struct {
  int64_t ts;
  int64_t dur;
  int64_t offset;  // as in SliceRecord, like `flags`
  uint32_t flags;
  uint32_t depth;  // at most one more than that of the last slice, and 0 for a track's first
  FrameId frame;
  StackId stack;  // 0 unless it is known already
  DetailsId details;
  DetailsId end_details;
} NestedSlice;

// The last slice of one depth.
typedef struct {
  uint32_t path;  // a hash of its frames, which is known before its stack is
  StackId stack;  // of the last that was written
  int64_t id;
} SliceLevel;

typedef struct {
  BuildState *state;
  Allocations *allocations;  // learns the stacks of those that slices carry

  TrackId track;
  int64_t last_id;
  Buffer levels;  // SliceLevel: a zeroed one for what has no parent, and then by depth
  Buffer recent;  // PairSlot, by path: the stack that was last found there
  SliceTotals totals;
  EventBatch waiting;
  struct {
    FrameId frame;
    uint32_t path;
    int64_t allocation;  // the offset of the one that it carries, or -1
  } notes[ROWS_IN_BATCH];
} SliceQueue;

// Ends the current track. 0 is for no further one.
bool slice_queue_turn_to(SliceQueue *queue, TrackId track, Error *error);

// For the inline function.
bool slice_queue_flush(SliceQueue *queue, Error *error);

static inline PairSlot *slice_queue_recent(const SliceQueue *queue, uint32_t path) {
  return BUFFER_ITEMS(PairSlot, &queue->recent) +
         ((uint64_t)path * BUFFER_COUNT(PairSlot, &queue->recent) >> 32);
}

// Returns the slice's id, or 0 on failure.
static inline int64_t slice_queue_add(SliceQueue *queue, NestedSlice slice, Error *error) {
  if (!buffer_zero_extend(&queue->levels, (slice.depth + (size_t)2) * sizeof(SliceLevel))) {
    return FAIL_MEMORY(error);
  }
  SliceLevel *parent = BUFFER_ITEMS(SliceLevel, &queue->levels) + slice.depth;
  uint64_t hash = ((uint64_t)parent->path << 32 | slice.frame) * 0x9E3779B97F4A7C15U;
  uint32_t path = parent[1].path = (uint32_t)(hash >> 32);
  if (!slice.stack) __builtin_prefetch(slice_queue_recent(queue, path));
  int64_t id = parent[1].id = ++queue->last_id;

  EventBatch *batch = &queue->waiting;
  size_t row = batch->count++;
  batch->columns[SLICE_TS][row] = slice.ts;
  batch->columns[SLICE_DUR][row] = slice.dur;
  batch->columns[SLICE_STACK][row] = slice.stack;
  batch->columns[SLICE_UNFINISHED][row] = (slice.flags & IS_UNFINISHED) != 0;
  batch->columns[SLICE_DETAILS][row] = slice.details;
  batch->columns[SLICE_END_DETAILS][row] = slice.end_details;
  batch->columns[SLICE_OUTER_PARENT][row] = parent->id;
  batch->columns[SLICE_DEPTH][row] = slice.depth;
  queue->notes[row].frame = slice.frame;
  queue->notes[row].path = path;
  queue->notes[row].allocation = slice.flags & CARRIES_ALLOCATION ? slice.offset : -1;
  return row + 1 < ROWS_IN_BATCH || slice_queue_flush(queue, error) ? id : 0;
}

void slice_queue_free(SliceQueue *queue);

#endif
