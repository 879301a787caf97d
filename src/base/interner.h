// Gives each distinct byte string a small id: 1, 2, 3 and so on. It owns a copy of every key. A
// zeroed Interner is empty, and its owner calls interner_free.
//
//     Interner names = {0};
//     uint32_t id = interner_add(&names, TEXT("main"), error);  // 1, or 0 on failure
//     interner_add(&names, TEXT("main"), error);                // 1 again
//     Text name = interner_key(&names, id);                     // "main"
//     interner_free(&names);
//
// To intern structs, use KEY_OF and INTERNER_GET.
#ifndef TRACED_BASE_INTERNER_H
#define TRACED_BASE_INTERNER_H

#include <assert.h>

#include "base/buffer.h"

typedef struct {
  Buffer keys;   // every key, back to back
  Buffer ends;   // size_t: where each key ends
  Buffer slots;  // the hash table, its size a power of two
} Interner;

// Whether a hash table has to grow. The maximum load factor rises with the size: small tables stay
// mostly empty for speed, and large ones fill up to save memory.
static inline bool table_is_full(size_t keys, size_t slots) {
  enum { SMALL = 1 << 14, LARGE = 1 << 20 };
  return keys >= slots / 4 * (slots < SMALL ? 1 : slots < LARGE ? 2 : 3);
}

// Returns the key's id, or 0 on failure. A new key gets the id interner_count() + 1.
uint32_t interner_add(Interner *interner, Text key, Error *error);

// These two only speed up adding millions of keys. The first sizes the hash table for `key_count`
// keys in all, and the second starts to fetch the slot of a key that will soon be added.
bool interner_reserve(Interner *interner, size_t key_count, Error *error);
void interner_prefetch(const Interner *interner, Text key);

// Returns the key's id, or 0 if it was never added.
uint32_t interner_find(const Interner *interner, Text key);

// Returns the key with this id, or NO_TEXT for id 0. It is valid until the next interner_add.
static inline Text interner_key(const Interner *interner, uint32_t id) {
  if (!id) return NO_TEXT;
  const size_t *ends = BUFFER_ITEMS(size_t, &interner->ends);
  size_t start = id > 1 ? ends[id - 2] : 0;
  return (Text){interner->keys.data + start, ends[id - 1] - start};
}

static inline uint32_t interner_count(const Interner *interner) {
  return (uint32_t)BUFFER_COUNT(size_t, &interner->ends);
}

// Frees the hash table to save memory. Afterwards, keys can only be looked up by id.
void interner_seal(Interner *interner);

void interner_free(Interner *interner);

// Copies a key that was made with KEY_OF back into its struct.
#define INTERNER_GET(interner, id, object) \
  (assert(id), memcpy(&(object), interner_key(interner, id).data, sizeof(object)))

// Views a struct as a key. The struct must have no padding.
#define KEY_OF(object) ((Text){(const char *)&(object), sizeof(object)})

#endif
