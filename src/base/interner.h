// Gives each distinct run of bytes a small id: 1, 2, 3 and so on. It owns a copy of every key.
// A zeroed Interner is empty, and its owner calls interner_free.
#ifndef TRACED_BASE_INTERNER_H
#define TRACED_BASE_INTERNER_H

#include <assert.h>

#include "base/buffer.h"

typedef struct {
  Buffer keys;   // every key, back to back
  Buffer ends;   // size_t: where each key ends
  Buffer slots;  // the hash table, its size a power of two
} Interner;

// For any hash table: small ones stay mostly empty for speed, and large ones fill up for memory.
static inline bool table_is_full(size_t keys, size_t slots) {
  enum { SMALL = 1 << 14, LARGE = 1 << 20 };
  return keys >= slots / 4 * (slots < SMALL ? 1 : slots < LARGE ? 2 : 3);
}

// The key's id, or 0 on failure. A new key gets interner_count() + 1.
uint32_t interner_add(Interner *interner, Text key, Error *error);

// The key's id, or 0 if it has none.
uint32_t interner_find(const Interner *interner, Text key);

// NO_TEXT for id 0. Valid until the next interner_add.
static inline Text interner_key(const Interner *interner, uint32_t id) {
  if (!id) return NO_TEXT;
  const size_t *ends = BUFFER_ITEMS(size_t, &interner->ends);
  size_t start = id > 1 ? ends[id - 2] : 0;
  return (Text){interner->keys.data + start, ends[id - 1] - start};
}

static inline uint32_t interner_count(const Interner *interner) {
  return (uint32_t)BUFFER_COUNT(size_t, &interner->ends);
}

// Frees the hash table, once keys are only looked up by their ids.
void interner_seal(Interner *interner);

void interner_free(Interner *interner);

// Copies a key that was made with KEY_OF back into its struct.
#define INTERNER_GET(interner, id, object) \
  (assert(id), memcpy(&(object), interner_key(interner, id).data, sizeof(object)))

// A struct without padding, as a key.
#define KEY_OF(object) ((Text){(const char *)&(object), sizeof(object)})

#endif
