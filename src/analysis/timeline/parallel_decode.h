// Decodes many blocks with the help of another thread, which works ahead of the caller. The blocks
// bypass the trace's cache. No memory or thread outlives the call.
#ifndef TRACED_ANALYSIS_TIMELINE_PARALLEL_DECODE_H
#define TRACED_ANALYSIS_TIMELINE_PARALLEL_DECODE_H

#include "store/tracefile/block_reader.h"

// What it takes to draw a block of slices.
typedef struct {
  const BlockInfo *info;
  const int64_t *ts;
  const int64_t *dur;
  const int64_t *stack;
  const int64_t *unfinished;  // may be NULL if none is
} SliceColumns;

// The columns are valid until it returns. The ids of their stacks are neither checked nor loaded.
typedef bool (*SliceColumnsVisitor)(void *context, const SliceColumns *columns, Error *error);

// Calls `visit` on the caller's thread for each of `blocks` (const BlockInfo *), in their order.
bool decode_in_parallel(BlockReader *reader, const Buffer *blocks, SliceColumnsVisitor visit,
                        void *context, Error *error);

#endif
