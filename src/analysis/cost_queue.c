#include "analysis/cost_queue.h"

bool cost_queue_flush(CostQueue *queue, Error *error) {
  if (!queue->count) return true;
  CostBatch batch = {queue->count, queue->stacks, queue->selfs,
                     queue->has_reals ? queue->reals : NULL,
                     queue->has_counts ? queue->counts : NULL};
  bool ok = queue->sink.add(queue->sink.context, &batch, error);
  if (queue->has_reals) memset(queue->reals, 0, sizeof queue->reals);
  queue->has_reals = false;
  queue->count = 0;
  return ok;
}
