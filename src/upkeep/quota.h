// Keeps a store's traces and uploads within a size limit, by evicting traces that can be rebuilt,
// least recently used first. It is thread-safe. The owner calls quota_destroy.
#ifndef TRACED_UPKEEP_QUOTA_H
#define TRACED_UPKEEP_QUOTA_H

#include "store/store.h"

typedef struct Quota Quota;

// Borrows the store. A `limit` of 0 means no limit.
Quota *quota_create(Store *store, int64_t limit, Error *error);

// Fails with ERROR_NO_SPACE if `size` more bytes would not fit even after eviction, and with
// nothing else on its way. It reserves and evicts nothing.
bool quota_check(Quota *quota, int64_t size, Error *error);

// Space for something that is not in the store yet. It starts zeroed, and its owner calls
// quota_release.
typedef struct {
  int64_t bytes;
  bool is_settling;
} Reservation;

// Raises the reservation to `size`. If eviction cannot free enough, evicts nothing and fails with
// ERROR_NO_SPACE. A failure releases the reservation, so that of two uploads that do not fit
// together, one goes on.
bool quota_reserve(Quota *quota, int64_t size, Reservation *reservation, Error *error);

// Call this just before the reserved bytes move into the store, and quota_release right after.
void quota_settle(Quota *quota, Reservation *reservation);

void quota_release(Quota *quota, Reservation *reservation);

// Evicts until the store is within its limit or nothing more can be evicted. The most recently used
// trace is kept, since it would be rebuilt at once.
bool quota_trim(Quota *quota, Error *error);

int64_t quota_limit(const Quota *quota);

// Brings the store's total up to date. Eviction passes over a trace once its original is found to
// be gone; this lets it look again. Failures are ignored.
void quota_review(Quota *quota);

// Accepts NULL.
void quota_destroy(Quota *quota);

#endif
