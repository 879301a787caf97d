// Reads the slices of one track that a window may show, in time order: as summaries where those are
// fine enough, and else as rows. Another thread decompresses ahead of the caller. The blocks bypass
// the trace's cache, and no memory or thread outlives the call.
#ifndef TRACED_ANALYSIS_TIMELINE_WINDOW_READER_H
#define TRACED_ANALYSIS_TIMELINE_WINDOW_READER_H

#include "analysis/timeline/timeline.h"

// What it takes to draw a block of slices.
typedef struct {
  const BlockInfo *info;
  const int64_t *ts;
  const int64_t *dur;
  const int64_t *stack;
  const int64_t *unfinished;  // may be NULL if none is
} SliceColumns;

// The arrays are valid during the call, and their stacks are loaded. The callbacks return false if
// memory runs out.
typedef struct {
  bool (*rows)(void *context, const SliceColumns *rows);
  bool (*summary)(void *context, const BlockInfo *first, const SliceSummary *parts, size_t count);
  void *context;
} WindowVisitor;

static inline bool may_be_visible(TimeWindow window, const BlockInfo *info) {
  return info->first_key < window.end && info->latest_end >= window.start;
}

bool read_window(Trace *trace, int64_t track, TimeWindow window, WindowVisitor visitor,
                 Error *error);

#endif
