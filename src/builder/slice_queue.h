// Finds the stacks of nested slices, and writes the slices and their totals, one track at a time.
// Slices are batched so that their stack lookups, which nearly always miss the CPU cache, can be
// prefetched. A SliceQueue starts zeroed except for `state` and `allocations`, which it borrows.
// Its owner calls slice_queue_free.
#ifndef TRACED_BUILDER_SLICE_QUEUE_H
#define TRACED_BUILDER_SLICE_QUEUE_H

#include "builder/allocations.h"
#include "builder/slice_totals.h"

// A slice whose depth is known. Its parent is the latest slice with a depth one lower.
typedef struct {
  int64_t ts;
  int64_t dur;
  int64_t offset;  // `offset` and `flags` are as in SliceRecord
  uint32_t flags;
  uint32_t depth;  // at most 1 more than the previous slice's; 0 for a track's first
  FrameId frame;
  StackId stack;  // 0 unless it is known already
  DetailsId details;
  DetailsId end_details;
} NestedSlice;

// The latest slice at one depth.
typedef struct {
  uint32_t path_hash;  // hash of its frames from the root, known before its stack id is
  StackId stack;       // of the latest slice that has been flushed
  int64_t id;
} SliceLevel;

typedef struct {
  Pair pair;  // parent and frame
  StackId id;
} CachedStack;

typedef struct {
  BuildState *state;
  Allocations *allocations;  // is told the stacks of the allocations that slices carry

  TrackId track;
  int64_t last_id;
  Buffer levels;       // SliceLevel, by depth + 1; the first is zeroed, as the roots' parent
  Buffer stack_cache;  // CachedStack: a direct-mapped cache of recurring stacks, by path hash
  size_t cache_fills;
  SliceTotals totals;
  EventBatch waiting;
  struct {
    FrameId frame;
    uint32_t path_hash;
    int64_t allocation;  // the offset of the allocation that the slice carries, or -1
  } lookups[ROWS_IN_BATCH];
} SliceQueue;

// Finishes the current track and starts `track`, which is 0 after the last.
bool slice_queue_switch_track(SliceQueue *queue, TrackId track, Error *error);

// Only for slice_queue_add.
bool slice_queue_flush(SliceQueue *queue, Error *error);

static inline CachedStack *slice_queue_cache_slot(const SliceQueue *queue, uint32_t path_hash) {
  return BUFFER_ITEMS(CachedStack, &queue->stack_cache) +
         ((uint64_t)path_hash * BUFFER_COUNT(CachedStack, &queue->stack_cache) >> 32);
}

// Returns the slice's id, or 0 on failure.
static inline int64_t slice_queue_add(SliceQueue *queue, NestedSlice slice, Error *error) {
  if (!buffer_zero_extend(&queue->levels, (slice.depth + (size_t)2) * sizeof(SliceLevel))) {
    return FAIL_MEMORY(error);
  }
  SliceLevel *parent = BUFFER_ITEMS(SliceLevel, &queue->levels) + slice.depth;
  uint64_t hash = ((uint64_t)parent->path_hash << 32 | slice.frame) * 0x9E3779B97F4A7C15U;
  uint32_t path_hash = parent[1].path_hash = (uint32_t)(hash >> 32);
  if (!slice.stack) __builtin_prefetch(slice_queue_cache_slot(queue, path_hash));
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
  queue->lookups[row].frame = slice.frame;
  queue->lookups[row].path_hash = path_hash;
  queue->lookups[row].allocation = slice.flags & CARRIES_ALLOCATION ? slice.offset : -1;
  return row + 1 < ROWS_IN_BATCH || slice_queue_flush(queue, error) ? id : 0;
}

void slice_queue_free(SliceQueue *queue);

#endif
