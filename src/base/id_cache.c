#include "base/id_cache.h"

enum { MAX_KEYS = 1 << 18, MAX_BYTES = 24 << 20 };

uint32_t *id_cache_slot(IdCache *cache, Text key, Error *error) {
  if (interner_count(&cache->keys) >= MAX_KEYS || cache->keys.keys.size >= MAX_BYTES) {
    id_cache_free(cache);
  }
  uint32_t number = interner_add(&cache->keys, key, error);
  buffer_zero_extend(&cache->ids, number * sizeof(uint32_t));
  return number && buffer_check(&cache->ids, error)
             ? BUFFER_ITEMS(uint32_t, &cache->ids) + (number - 1)
             : NULL;
}

void id_cache_free(IdCache *cache) {
  interner_free(&cache->keys);
  buffer_free(&cache->ids);
}
