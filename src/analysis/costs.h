// What each stack of a trace is itself charged in a scope, before any frame is filtered. Without a
// time range this comes from the stored totals, and reads no events.
#ifndef TRACED_ANALYSIS_COSTS_H
#define TRACED_ANALYSIS_COSTS_H

#include "analysis/scope.h"

typedef struct {
  Amount self;
  int64_t count;  // of slices
} Cost;

// Both fill the caller's buffer with a Cost for each stack's id, and for 0. They leave it empty if
// there is nothing to add up.

// Either of the overflow tracks, or of the others.
bool costs_of_slices(const Scope *scope, bool of_overflow, Buffer *costs, Error *error);

// Of samples and allocations. Live bytes are those before `end`, whatever the selection says.
bool costs_of_samples(const Scope *scope, int64_t end, Buffer *costs, Error *error);

// `ts` may be NO_TIME, and `stack` is 0 or in the stack table.
typedef bool (*SampleVisitor)(void *context, int64_t ts, int64_t stack, Amount value, Error *error);

// One thread's samples of a metric within the selected time, in order.
bool visit_samples(const Scope *scope, int64_t thread, int64_t metric, SampleVisitor visit,
                   void *context, Error *error);

// Whether a slice is in the selected time; if so, it is clipped to that.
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
