// Computes the self cost of each stack within a scope, before any frame filter. Without a time
// range the costs come from the totals stored at import, and no events are read. The caller owns
// the buffers.
#ifndef TRACED_ANALYSIS_COSTS_H
#define TRACED_ANALYSIS_COSTS_H

#include "analysis/scope.h"

typedef struct {
  Amount self;
  int64_t count;  // of slices
} Cost;

// The costs_of functions fill `costs` with a Cost for each stack id, where id 0 means no stack.
// They leave it empty if there is nothing to add up.

// Adds up the slices on overflow tracks if `of_overflow` is set, and otherwise those on threads'
// main tracks.
bool costs_of_slices(const Scope *scope, bool of_overflow, Buffer *costs, Error *error);

// Adds up samples and allocations. `end` replaces the selection's end, so that live bytes can be
// taken at any moment.
bool costs_of_samples(const Scope *scope, int64_t end, Buffer *costs, Error *error);

// `ts` may be NO_TIME, and `stack` is 0 or in the stack table.
typedef bool (*SampleVisitor)(void *context, int64_t ts, int64_t stack, Amount value, Error *error);

// Calls `visit` for a thread's samples of one metric in the selected time range, in time order.
bool visit_samples(const Scope *scope, int64_t thread, int64_t metric, SampleVisitor visit,
                   void *context, Error *error);

// Clips a slice to the selected time range. Returns false if it lies outside.
static inline bool clip_slice(const Selection *selection, int64_t *ts, int64_t *end) {
  if (max_int64(*ts, selection->start) >= selection->end ||
      (*ts < selection->start && *end <= selection->start)) {
    return false;
  }
  *ts = max_int64(*ts, selection->start);
  *end = min_int64(*end, selection->end);
  return true;
}

static inline bool block_may_be_selected(const Selection *selection, const BlockInfo *info) {
  return info->first_key < selection->end && info->latest_end >= selection->start;
}

#endif
