// Joins neighbouring slices that are each narrower than a pixel into runs, and appends the result
// to the caller's buffer. The owner frees `runs`.
#ifndef TRACED_ANALYSIS_TIMELINE_DOWNSAMPLER_H
#define TRACED_ANALYSIS_TIMELINE_DOWNSAMPLER_H

#include <assert.h>

#include "analysis/timeline/timeline.h"
#include "base/numbers.h"

typedef struct {
  Trace *trace;
  TimeWindow window;
  uint64_t pixel;
  Buffer *out;
  Buffer runs;  // size_t, by depth: 1 + the index in `out` of the run that may still grow, or 0
} Downsampler;

// An instant at the very start of the window is visible.
static inline bool is_visible(TimeWindow window, int64_t ts, int64_t dur) {
  return ts < window.end && (ts >= window.start || saturating_add(ts, dur) > window.start);
}

// Returns false if the slice, or run of slices, cannot join `run`.
static inline bool join_run(VisibleSlice *run, const VisibleSlice *slice, uint64_t pixel) {
  uint64_t offset = (uint64_t)slice->ts - (uint64_t)run->ts;
  if (!joins_run(offset, run->dur, slice->dur, pixel)) return false;
  if ((uint64_t)slice->longest_dur > (uint64_t)run->longest_dur) {
    if ((uint64_t)slice->longest_dur >= pixel) return false;
    run->id = slice->id;
    run->stack = slice->stack;
    run->longest_dur = slice->longest_dur;
  }
  run->dur = (int64_t)(offset + (uint64_t)slice->dur);
  run->count += slice->count;
  run->unfinished = false;
  return true;
}

// The slices of each depth must come in time order. Returns false if memory runs out.
static inline bool add_slice(Downsampler *downsampler, const VisibleSlice *slice) {
  size_t depth = stack_entry(&downsampler->trace->stacks, slice->stack)->depth;
  if (!buffer_zero_extend(&downsampler->runs, (depth + 1) * sizeof(size_t))) return false;
  assert(downsampler->runs.data);
  size_t *open = BUFFER_ITEMS(size_t, &downsampler->runs) + depth;
  VisibleSlice *out = BUFFER_ITEMS(VisibleSlice, downsampler->out);
  if (*open && join_run(out + (*open - 1), slice, downsampler->pixel)) return true;
  bool is_narrow = (uint64_t)slice->longest_dur < downsampler->pixel;
  *open = is_narrow ? BUFFER_COUNT(VisibleSlice, downsampler->out) + 1 : 0;
  return BUFFER_PUSH(downsampler->out, *slice);
}

#endif
