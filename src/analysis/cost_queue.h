// Collects the costs of stacks, and hands them to a sink in batches. A CostQueue starts zeroed
// except for its first three members, and owns no memory.
#ifndef TRACED_ANALYSIS_COST_QUEUE_H
#define TRACED_ANALYSIS_COST_QUEUE_H

#include "analysis/costs.h"

enum { COST_BATCH_ROWS = 512 };

typedef struct {
  const Scope *scope;
  CostSink sink;
  bool has_counts;

  bool has_reals;  // `reals` is all zeros unless this is set
  size_t count;
  int64_t stacks[COST_BATCH_ROWS];
  int64_t selfs[COST_BATCH_ROWS];
  double reals[COST_BATCH_ROWS];
  int64_t counts[COST_BATCH_ROWS];
} CostQueue;

// Accepts 0, which means no stack.
static inline bool check_stack(const Scope *scope, int64_t stack, Error *error) {
  return (uint64_t)stack <= stack_count(&scope->trace->stacks) ||
         FAIL_DAMAGED(error, "an event names a stack that is missing");
}

// Must be called after the last cost.
bool cost_queue_flush(CostQueue *queue, Error *error);

static inline bool cost_queue_add(CostQueue *queue, int64_t stack, int64_t self, int64_t count,
                                  Error *error) {
  if (!check_stack(queue->scope, stack, error)) return false;
  size_t row = queue->count++;
  queue->stacks[row] = stack;
  queue->selfs[row] = self;
  queue->counts[row] = count;
  return row + 1 < COST_BATCH_ROWS || cost_queue_flush(queue, error);
}

static inline bool cost_queue_add_real(CostQueue *queue, int64_t stack, double self, Error *error) {
  queue->reals[queue->count] = self;
  queue->has_reals = true;
  return cost_queue_add(queue, stack, 0, 0, error);
}

#endif
