// Paces the answers to wrong tokens. All connections from one address share a schedule, so opening
// more of them brings no more answers. Any thread may use a Throttle. It starts zeroed, and owns
// nothing.
#ifndef TRACED_HTTP_THROTTLE_H
#define TRACED_HTTP_THROTTLE_H

#include <stdatomic.h>

// Addresses are hashed to a few schedules, which also bounds a client that has many addresses.
// Sharing one does no harm, because a right token never waits.
typedef struct {
  _Atomic double next_turns[64];
} Throttle;

// Counts a wrong token, and returns the time at which to answer it. Times are in seconds.
double throttle_take_turn(Throttle *throttle, const char *address, double now);

#endif
