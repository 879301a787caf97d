#include "import/claims.h"

#include "base/timed_wait.h"

static const double POLL_SECONDS = 0.1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
static Claim *claims;

static bool try_to_take(Claim *claim) {
  pthread_mutex_lock(&lock);
  const Claim *other = claims;
  while (other && strcmp(other->id.text, claim->id.text) != 0) other = other->next;
  if (other) {
    wait_for_signal(&released, &lock, POLL_SECONDS);
  } else {
    claim->next = claims;
    claims = claim;
  }
  pthread_mutex_unlock(&lock);
  return !other;
}

bool claim_take(Claim *claim, TraceId id, Progress *progress, Error *error) {
  claim->id = id;
  while (!try_to_take(claim)) {
    if (!progress_update(progress, 0, error)) return false;
  }
  return true;
}

void claim_release(Claim *claim) {
  pthread_mutex_lock(&lock);
  Claim **link = &claims;
  while (*link != claim) link = &(*link)->next;
  *link = claim->next;
  pthread_cond_broadcast(&released);
  pthread_mutex_unlock(&lock);
}
