// Suspends a fast path for a while when it misses more often than it hits. A zeroed Backoff allows
// the fast path, and owns nothing.
#ifndef TRACED_BASE_BACKOFF_H
#define TRACED_BASE_BACKOFF_H

#include <stdbool.h>

typedef struct {
  int net_misses;  // each hit cancels one miss
  int skips_left;  // how many more calls of backoff_allows return false
} Backoff;

// Whether to try the fast path this time. While it is suspended, each call counts down.
static inline bool backoff_allows(Backoff *backoff) {
  if (!backoff->skips_left) return true;
  backoff->skips_left--;
  return false;
}

static inline void backoff_hit(Backoff *backoff) { backoff->net_misses -= backoff->net_misses > 0; }

static inline void backoff_miss(Backoff *backoff) {
  enum { MAX_MISSES = 64, CALLS_TO_SKIP = 2048 };
  if (++backoff->net_misses == MAX_MISSES) *backoff = (Backoff){.skips_left = CALLS_TO_SKIP};
}

#endif
