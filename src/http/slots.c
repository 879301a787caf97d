#include "http/slots.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/timed_wait.h"

static const double TURN_SECONDS = 0.25;
static const double LOAN_SECONDS = 0.35;
static const double POLL_SECONDS = 0.1;
// A new request goes before those of its client that have waited less than this.
static const double HEAD_START_SECONDS = 30;

struct Slots {
  pthread_mutex_t lock;
  size_t count;
  Turn *turns;
  SlotCounts counts;
};

Slots *slots_create(size_t count, Error *error) {
  Slots *slots = allocate(sizeof *slots, error);
  if (slots) *slots = (Slots){PTHREAD_MUTEX_INITIALIZER, .count = count ? count : SIZE_MAX};
  return slots;
}

static void take_back(Slots *slots, Turn *turn) {
  slots->counts.running -= turn->has_slot;
  turn->has_slot = false;
}

static void leave_queue(Slots *slots, Turn *turn, double now) {
  if (!turn->is_waiting) return;
  turn->is_waiting = false;
  slots->counts.waiting--;
  slots->counts.waited_seconds += now - turn->queued;
}

static bool goes_before(const Turn *a, const Turn *b) {
  return a->client_served != b->client_served ? a->client_served < b->client_served
                                              : a->rank < b->rank;
}

static void give_next(Slots *slots, double now) {
  Turn *chosen = NULL;
  for (Turn *turn = slots->turns; turn; turn = turn->next) {
    if (turn->is_waiting && (!chosen || goes_before(turn, chosen))) chosen = turn;
  }
  assert(chosen);
  for (Turn *turn = slots->turns; turn; turn = turn->next) {
    if (turn->client == chosen->client) turn->client_served = now;
  }
  leave_queue(slots, chosen, now);
  slots->counts.running++;
  chosen->has_slot = true;
  chosen->turn_end = now + TURN_SECONDS;
  chosen->loan_end = now + LOAN_SECONDS;
  pthread_cond_broadcast(&chosen->given);
}

static void share_out(Slots *slots, double now) {
  for (Turn *turn = slots->turns; turn; turn = turn->next) {
    if (now > turn->loan_end) take_back(slots, turn);
  }
  while (slots->counts.waiting && slots->counts.running < slots->count) give_next(slots, now);
}

static void add_to_list(Slots *slots, Turn *turn) {
  for (const Turn *other = slots->turns; other; other = other->next) {
    if (other->client == turn->client) turn->client_served = other->client_served;
  }
  pthread_cond_init(&turn->given, NULL);
  turn->is_listed = true;
  turn->next = slots->turns;
  slots->turns = turn;
}

bool slots_work(Slots *slots, Turn *turn) {
  pthread_mutex_lock(&slots->lock);
  double now = monotonic_seconds();
  if (now > turn->turn_end && slots->counts.waiting) take_back(slots, turn);
  if (turn->has_slot) {
    turn->loan_end = now + LOAN_SECONDS;
  } else if (!turn->is_waiting) {
    turn->rank = turn->is_listed ? now : now - HEAD_START_SECONDS;
    if (!turn->is_listed) add_to_list(slots, turn);
    turn->queued = now;
    turn->is_waiting = true;
    slots->counts.waiting++;
  }
  share_out(slots, now);
  if (!turn->has_slot) wait_for_signal(&turn->given, &slots->lock, POLL_SECONDS);
  bool has_slot = turn->has_slot;
  pthread_mutex_unlock(&slots->lock);
  return has_slot;
}

void slots_pause(Slots *slots, Turn *turn) {
  pthread_mutex_lock(&slots->lock);
  double now = monotonic_seconds();
  take_back(slots, turn);
  leave_queue(slots, turn, now);
  share_out(slots, now);
  pthread_mutex_unlock(&slots->lock);
}

void slots_leave(Slots *slots, Turn *turn) {
  if (!turn->is_listed) return;
  slots_pause(slots, turn);
  pthread_mutex_lock(&slots->lock);
  Turn **link = &slots->turns;
  while (*link != turn) link = &(*link)->next;
  *link = turn->next;
  pthread_mutex_unlock(&slots->lock);
  pthread_cond_destroy(&turn->given);
  *turn = (Turn){.client = turn->client};
}

SlotCounts slots_counts(Slots *slots) {
  pthread_mutex_lock(&slots->lock);
  share_out(slots, monotonic_seconds());
  SlotCounts counts = slots->counts;
  pthread_mutex_unlock(&slots->lock);
  return counts;
}

void slots_destroy(Slots *slots) { free(slots); }
