// A bounded cache from byte strings to ids, such as from an encoded list of frames to its stack id.
// Unlike an Interner it does not grow without limit: when it is full, it evicts everything. A
// zeroed IdCache is empty, and its owner calls id_cache_free.
#ifndef TRACED_BASE_ID_CACHE_H
#define TRACED_BASE_ID_CACHE_H

#include "base/interner.h"

typedef struct {
  Interner keys;
  Buffer ids;  // uint32_t, in the order of `keys`
} IdCache;

// Returns the slot that holds the key's id, or NULL on failure. The slot of a new key holds 0, for
// the caller to fill in. The pointer is valid until the next call.
uint32_t *id_cache_slot(IdCache *cache, Text key, Error *error);

// Leaves the cache empty and usable.
void id_cache_free(IdCache *cache);

#endif
