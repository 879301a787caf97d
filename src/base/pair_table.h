// An Interner for pairs of ids, such as a parent and a frame. Its slots hold the keys themselves,
// so that a lookup is one cache miss instead of three. A zeroed PairTable is empty, and its owner
// calls pair_table_free.
#ifndef TRACED_BASE_PAIR_TABLE_H
#define TRACED_BASE_PAIR_TABLE_H

#include "base/buffer.h"

typedef struct {
  uint32_t first;
  uint32_t second;
} Pair;

typedef struct {
  Pair pair;
  uint32_t id;  // 0 in a free slot
} PairSlot;

typedef struct {
  Buffer pairs;  // Pair, by id from 1
  Buffer slots;  // PairSlot, a power of two of them
  size_t mask;
} PairTable;

static inline uint32_t pair_table_count(const PairTable *table) {
  return (uint32_t)BUFFER_COUNT(Pair, &table->pairs);
}

static inline Pair pair_table_get(const PairTable *table, uint32_t id) {
  return BUFFER_ITEMS(Pair, &table->pairs)[id - 1];
}

// Internal: returns the pair's slot, or the free slot where it would be inserted.
static inline PairSlot *pair_table_slot(const PairTable *table, Pair pair) {
  PairSlot *slots = BUFFER_ITEMS(PairSlot, &table->slots);
  uint64_t hash = (pair.first * 0x9E3779B97F4A7C15U) ^ (pair.second * 0xC2B2AE3D27D4EB4FU);
  size_t at = (size_t)(hash >> 32) & table->mask;
  while (slots[at].id && memcmp(&slots[at].pair, &pair, sizeof pair) != 0)
    at = (at + 1) & table->mask;
  return slots + at;
}

// The slow path of pair_table_add.
uint32_t pair_table_add_new(PairTable *table, Pair pair, Error *error);

// Returns the pair's id, or 0 on failure. A new pair gets the id pair_table_count() + 1.
static inline uint32_t pair_table_add(PairTable *table, Pair pair, Error *error) {
  uint32_t id = table->mask ? pair_table_slot(table, pair)->id : 0;
  return id ? id : pair_table_add_new(table, pair, error);
}

void pair_table_free(PairTable *table);

#endif
