// Waits on a condition for a limited time.
#ifndef TRACED_BASE_TIMED_WAIT_H
#define TRACED_BASE_TIMED_WAIT_H

#include <pthread.h>
#include <time.h>

#include "base/progress.h"

static inline void wait_for_signal(pthread_cond_t *condition, pthread_mutex_t *lock,
                                   double seconds) {
  double end = monotonic_seconds() + seconds;
  struct timespec until = {.tv_sec = (time_t)end};
  until.tv_nsec = (long)((end - (double)until.tv_sec) * 1e9);
  pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}

#endif
