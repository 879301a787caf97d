// Remembers the ids that runs of bytes were given, such as the stacks of encoded lists of frames.
// Unlike an Interner it is bounded: once full, it starts afresh.
// A zeroed IdCache is empty, and its owner calls id_cache_free.
#ifndef TRACED_BASE_ID_CACHE_H
#define TRACED_BASE_ID_CACHE_H

#include "base/interner.h"

typedef struct {
  Interner keys;
  Buffer ids;  // uint32_t, by key
} IdCache;

// Where the key's id is kept, until the next call. It is 0 for a new key. NULL on failure.
uint32_t *id_cache_slot(IdCache *cache, Text key, Error *error);

// Leaves the cache empty and usable.
void id_cache_free(IdCache *cache);

#endif
