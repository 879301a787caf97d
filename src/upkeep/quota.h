// Keeps a store's traces and uploads within a size limit, by evicting traces that can be rebuilt,
// least recently used first. It is thread-safe. The owner calls quota_destroy.
#ifndef TRACED_UPKEEP_QUOTA_H
#define TRACED_UPKEEP_QUOTA_H

#include "store/store.h"

typedef struct Quota Quota;

// Borrows the store. A `limit` of 0 means no limit.
Quota *quota_create(Store *store, int64_t limit, Error *error);

// Reserves space for something that is not in the store yet, by raising the caller's `*reserved` to
// at least `needed`. If eviction cannot free enough, evicts nothing and fails with ERROR_NO_SPACE.
bool quota_reserve(Quota *quota, int64_t needed, int64_t *reserved, Error *error);

// Releases the caller's reservation, and sets `*reserved` to 0.
void quota_release(Quota *quota, int64_t *reserved);

// Evicts until the store is within its limit or nothing more can be evicted. The most recently used
// trace is kept, since it would be rebuilt at once.
bool quota_trim(Quota *quota, Error *error);

int64_t quota_limit(const Quota *quota);

// Measures the size of the traces and uploads, counting hard-linked files once.
bool quota_measure(const Quota *quota, int64_t *bytes, Error *error);

// Accepts NULL.
void quota_destroy(Quota *quota);

#endif
