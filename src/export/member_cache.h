// A small direct-mapped cache of JSON members. Most events of an export start with the same members
// as an earlier one, such as a name, and copying those is much faster than writing them again:
//
//     Buffer *members = member_cache_get(&cache, key);
//     if (!members->size) {
//       JsonWriter fresh = json_writer(members);
//       json_put_text(&fresh, "name", name);
//     }
//     json_put_members(json, cached_members(members, json));
//
// A zeroed MemberCache is empty. It owns the buffers, and its owner calls member_cache_free.
#ifndef TRACED_EXPORT_MEMBER_CACHE_H
#define TRACED_EXPORT_MEMBER_CACHE_H

#include "base/json_writer.h"

enum { MEMBER_CACHE_BITS = 9 };

typedef struct {
  uint64_t key;
  Buffer members;
} MemberCacheSlot;

typedef struct {
  MemberCacheSlot slots[1 << MEMBER_CACHE_BITS];
} MemberCache;

// Returns the members cached for `key`. On a miss the buffer is empty, and the caller fills it.
static inline Buffer *member_cache_get(MemberCache *cache, uint64_t key) {
  uint64_t hash = key * 0x9E3779B97F4A7C15;  // Fibonacci hashing
  MemberCacheSlot *slot = &cache->slots[hash >> (64 - MEMBER_CACHE_BITS)];
  if (slot->key != key) slot->members.size = 0;
  slot->key = key;
  return &slot->members;
}

// Returns the text of `members`. If an allocation failed in it, the output of `json` fails too.
static inline Text cached_members(const Buffer *members, JsonWriter *json) {
  if (members->failed) json->out->failed = true;
  return buffer_text(members);
}

static inline void member_cache_free(MemberCache *cache) {
  for (size_t i = 0; i < COUNT_OF(cache->slots); i++) buffer_free(&cache->slots[i].members);
}

#endif
