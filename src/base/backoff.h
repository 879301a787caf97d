// Sets a short cut aside for a while, when it has failed more often than it has worked.
// A zeroed Backoff allows it, and owns nothing.
#ifndef TRACED_BASE_BACKOFF_H
#define TRACED_BASE_BACKOFF_H

#include <stdbool.h>

typedef struct {
  int misses;   // beyond the hits since
  int resting;  // for how many more turns
} Backoff;

// Counts a turn.
static inline bool backoff_allows(Backoff *backoff) {
  if (!backoff->resting) return true;
  backoff->resting--;
  return false;
}

static inline void backoff_hit(Backoff *backoff) { backoff->misses -= backoff->misses > 0; }

static inline void backoff_miss(Backoff *backoff) {
  enum { MAX_MISSES = 64, TURNS_OF_REST = 2048 };
  if (++backoff->misses == MAX_MISSES) *backoff = (Backoff){.resting = TURNS_OF_REST};
}

#endif
