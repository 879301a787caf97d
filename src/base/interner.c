#include "base/interner.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

typedef struct {
  uint32_t hash;
  uint32_t id;  // 0 in a free slot
} Slot;

enum { FIRST_SLOT_COUNT = 64, MIN_UNCACHED_SLOTS = 1 << 16, MAX_KEYS = 1 << 30 };

bool interner_reserve(Interner *interner, size_t key_count, Error *error) {
  size_t old_count = BUFFER_COUNT(Slot, &interner->slots);
  if (!table_is_full(key_count, old_count)) return true;
  size_t count = FIRST_SLOT_COUNT;
  while (key_count < MAX_KEYS && table_is_full(key_count, count)) count *= 2;
  Buffer grown = {0};
  if (key_count >= MAX_KEYS || !buffer_zero_extend(&grown, count * sizeof(Slot))) {
    return FAIL_MEMORY(error);
  }
  Slot *slots = BUFFER_ITEMS(Slot, &grown);
  for (size_t i = 0; i < old_count; i++) {
    Slot slot = BUFFER_ITEMS(Slot, &interner->slots)[i];
    if (!slot.id) continue;
    size_t at = slot.hash & (count - 1);
    while (slots[at].id) at = (at + 1) & (count - 1);
    slots[at] = slot;
  }
  buffer_free(&interner->slots);
  interner->slots = grown;
  return true;
}

// Returns the key's slot, or the free slot where it would be inserted.
static inline Slot *find_slot(const Interner *interner, Text key, uint32_t hash) {
  Slot *slots = BUFFER_ITEMS(Slot, &interner->slots);
  size_t mask = BUFFER_COUNT(Slot, &interner->slots) - 1;
  size_t at = hash & mask;
  while (slots[at].id &&
         (slots[at].hash != hash || !text_equal(interner_key(interner, slots[at].id), key))) {
    at = (at + 1) & mask;
  }
  return slots + at;
}

uint32_t interner_add(Interner *interner, Text key, Error *error) {
  bool is_full = table_is_full(interner_count(interner), BUFFER_COUNT(Slot, &interner->slots));
  if (is_full && !interner_reserve(interner, interner_count(interner), error)) return 0;
  uint32_t hash = (uint32_t)XXH3_64bits(key.data, key.size);
  Slot *slot = find_slot(interner, key, hash);
  if (slot->id) return slot->id;
  if (!buffer_reserve(&interner->ends, sizeof(size_t)) || !buffer_add(&interner->keys, key)) {
    return FAIL_MEMORY(error);
  }
  BUFFER_PUSH(&interner->ends, interner->keys.size);
  *slot = (Slot){hash, interner_count(interner)};
  return slot->id;
}

uint32_t interner_find(const Interner *interner, Text key) {
  if (!interner->slots.size) return 0;
  return find_slot(interner, key, (uint32_t)XXH3_64bits(key.data, key.size))->id;
}

void interner_prefetch(const Interner *interner, Text key) {
  size_t count = BUFFER_COUNT(Slot, &interner->slots);
  if (count < MIN_UNCACHED_SLOTS) return;
  __builtin_prefetch(BUFFER_ITEMS(Slot, &interner->slots) +
                     ((uint32_t)XXH3_64bits(key.data, key.size) & (count - 1)));
}

void interner_seal(Interner *interner) { buffer_free(&interner->slots); }

void interner_free(Interner *interner) {
  BUFFERS_FREE(&interner->keys, &interner->ends, &interner->slots);
}
