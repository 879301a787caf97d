// Bounds how many heavy requests run at once. They take turns in a few slots, pausing while they
// have none. Clients are served in rotation, however many requests each has, and so are the
// requests of one client, except that a new one goes first.
//
// A slot is only lent: a request that stops calling slots_work, because it is waiting for its
// client or for anything else, soon loses it. So no request can keep a slot from the others.
//
// Any thread may use them. The owner calls slots_destroy.
#ifndef TRACED_HTTP_SLOTS_H
#define TRACED_HTTP_SLOTS_H

#include <pthread.h>
#include <stdint.h>

#include "base/error.h"

typedef struct Slots Slots;

// A request's place. Its owner sets `client`, zeroes the rest, and calls slots_leave.
typedef struct Turn {
  uint64_t client;

  bool is_listed;
  bool has_slot;
  bool is_waiting;
  pthread_cond_t given;  // valid while it is listed
  double client_served;  // when its client was last given a slot
  double queued;         // when it began to wait
  double rank;           // orders the requests of a client
  double turn_end;
  double loan_end;
  struct Turn *next;
} Turn;

// A `count` of 0 means no limit.
Slots *slots_create(size_t count, Error *error);

// Call this about ten times a second. Returns true if the request may work. Otherwise it has
// waited for a tenth of a second, and keeps its place in the queue for the next call.
bool slots_work(Slots *slots, Turn *turn);

// Gives up the slot, or the place in the queue, until the next call of slots_work.
void slots_pause(Slots *slots, Turn *turn);

void slots_leave(Slots *slots, Turn *turn);

typedef struct {
  size_t running;
  size_t waiting;
  double waited_seconds;  // in all
} SlotCounts;

SlotCounts slots_counts(Slots *slots);

// Accepts NULL.
void slots_destroy(Slots *slots);

#endif
