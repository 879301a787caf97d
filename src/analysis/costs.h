// Computes the self cost of each stack within a scope, before any frame filter. Without a time
// range the costs come from the totals stored at import, and no events are read. Nothing here
// needs the stack table to be loaded.
#ifndef TRACED_ANALYSIS_COSTS_H
#define TRACED_ANALYSIS_COSTS_H

#include "analysis/scope.h"

// Costs to add to stacks. A stack may appear any number of times, and a value may be negative.
typedef struct {
  size_t count;           // of rows; never 0
  const int64_t *stacks;  // 0 for no stack; otherwise at most stack_count
  const int64_t *selfs;
  const double *reals;    // to be added to `selfs`; usually NULL
  const int64_t *counts;  // of slices; NULL for samples and allocations
} CostBatch;

static inline Amount cost_self(const CostBatch *batch, size_t row) {
  return batch->reals ? (Amount)batch->selfs[row] + batch->reals[row] : (Amount)batch->selfs[row];
}

// `add` runs on the caller's thread, and may use the trace. The batch is valid during the call.
typedef struct {
  bool (*add)(void *context, const CostBatch *batch, Error *error);
  void *context;
} CostSink;

// If this returns false, costs_of_slices would not call its sink. It reads nothing.
bool may_have_slice_costs(const Scope *scope, bool of_overflow);

// Gives the costs of the slices on overflow tracks if `of_overflow` is set, and otherwise of those
// on threads' main tracks.
bool costs_of_slices(const Scope *scope, bool of_overflow, CostSink sink, Error *error);

// Gives the costs of samples and allocations. `end` replaces the selection's end, so that live
// bytes can be taken at any moment.
bool costs_of_samples(const Scope *scope, int64_t end, CostSink sink, Error *error);

// `ts` may be NO_TIME, and `stack` is 0 or in the stack table.
typedef bool (*SampleVisitor)(void *context, int64_t ts, int64_t stack, Amount value, Error *error);

// Calls `visit` for a thread's samples of one metric in the selected time range, in time order.
bool visit_samples(const Scope *scope, int64_t thread, int64_t metric, SampleVisitor visit,
                   void *context, Error *error);

// Whether costs_of_slices adds up this track.
static inline bool includes_call_stack(const Scope *scope, int64_t track, bool of_overflow) {
  ScopeEntry entry = scope_entry(&scope->tracks, track);
  return entry.is_included && entry.is_call_stack && entry.is_overflow == of_overflow;
}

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
