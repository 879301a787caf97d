// A binary heap in a Buffer, which gives the entry with the highest priority first. The owner frees
// the Buffer.
#ifndef TRACED_ANALYSIS_ESTIMATE_PRIORITY_QUEUE_H
#define TRACED_ANALYSIS_ESTIMATE_PRIORITY_QUEUE_H

#include "base/buffer.h"

typedef struct {
  double priority;
  double tie_break;
  uint32_t id;
} QueueEntry;

static inline bool queue_precedes(QueueEntry a, QueueEntry b) {
  if (a.priority != b.priority) return a.priority > b.priority;
  return a.tie_break != b.tie_break ? a.tie_break > b.tie_break : a.id < b.id;
}

static inline bool queue_push(Buffer *queue, QueueEntry entry, Error *error) {
  size_t at = BUFFER_COUNT(QueueEntry, queue);
  if (!BUFFER_PUSH(queue, entry)) return FAIL_MEMORY(error);
  QueueEntry *entries = BUFFER_ITEMS(QueueEntry, queue);
  for (; at && queue_precedes(entry, entries[(at - 1) / 2]); at = (at - 1) / 2) {
    entries[at] = entries[(at - 1) / 2];
  }
  entries[at] = entry;
  return true;
}

// Removes the first entry, and returns its id.
static inline uint32_t queue_pop(Buffer *queue) {
  assert(queue->size);
  QueueEntry *entries = BUFFER_ITEMS(QueueEntry, queue);
  uint32_t id = entries[0].id;
  queue->size -= sizeof *entries;
  size_t count = BUFFER_COUNT(QueueEntry, queue);
  size_t at = 0;
  for (size_t child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count && queue_precedes(entries[child + 1], entries[child])) child++;
    if (!queue_precedes(entries[child], entries[count])) break;
    entries[at] = entries[child];
  }
  entries[at] = entries[count];
  return id;
}

#endif
