#include "http/throttle.h"

#include <math.h>
#include <xxhash.h>

#include "base/text.h"

static const double SECONDS_BETWEEN_ANSWERS = 0.25;
static const double CREDIT_SECONDS = 1;  // so that a few slips are answered at once
static const double MAX_WAIT_SECONDS = 10;

double throttle_take_turn(Throttle *throttle, const char *address, double now) {
  size_t index = XXH3_64bits(address, strlen(address)) % COUNT_OF(throttle->next_turns);
  _Atomic double *next = &throttle->next_turns[index];
  double seen = *next;
  double turn;
  do {
    turn = fmin(fmax(seen, now - CREDIT_SECONDS), now + MAX_WAIT_SECONDS);
  } while (!atomic_compare_exchange_weak(next, &seen, turn + SECONDS_BETWEEN_ANSWERS));
  return turn;
}
