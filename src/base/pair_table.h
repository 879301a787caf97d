// An Interner for pairs of ids. A zeroed PairTable is empty, and its owner calls pair_table_free.
//
// It takes any pairs, but is made for the nodes of a tree, where `first` is the parent's id. Two
// shortcuts avoid most hashing. A child that was added directly after its parent is found by its
// position, so a chain of calls needs no slots. And a pair must be new if one of its halves is the
// greatest so far, so slots are filled only once a lookup needs them.
#ifndef TRACED_BASE_PAIR_TABLE_H
#define TRACED_BASE_PAIR_TABLE_H

#include "base/buffer.h"

typedef struct {
  uint32_t first;
  uint32_t second;
} Pair;

typedef struct {
  Buffer pairs;  // Pair, by id from 1
  // uint32_t, a power of two of them, for the pairs whose id is not `first` + 1. A slot has an id
  // in the bits of `id_mask` and part of the pair's hash in the others, or is 0.
  Buffer slots;
  uint32_t id_mask;
  uint32_t indexed_count;  // how many pairs the slots cover
  uint32_t slots_needed;   // to cover all
  Pair greatest;           // of each half
} PairTable;

static inline uint32_t pair_table_count(const PairTable *table) {
  return (uint32_t)BUFFER_COUNT(Pair, &table->pairs);
}

static inline Pair pair_table_get(const PairTable *table, uint32_t id) {
  return BUFFER_ITEMS(Pair, &table->pairs)[id - 1];
}

static inline bool pair_equal(Pair a, Pair b) { return memcmp(&a, &b, sizeof a) == 0; }

// The high half chooses the slot, and the low half is kept in it.
static inline uint64_t pair_hash(Pair pair) {
  return (pair.first * 0x9E3779B97F4A7C15U) ^ (pair.second * 0xC2B2AE3D27D4EB4FU);
}

// Only for pair_table_find: makes the slots cover all pairs.
bool pair_table_index(PairTable *table);

// Returns the pair's id, or 0 if it was never added. A failed allocation also gives 0, and makes
// the next addition fail.
static inline uint32_t pair_table_find(PairTable *table, Pair pair) {
  if (pair.first > table->greatest.first || pair.second > table->greatest.second) return 0;
  if (pair.first < pair_table_count(table) &&
      pair_equal(pair_table_get(table, pair.first + 1), pair)) {
    return pair.first + 1;
  }
  if (!table->slots_needed) return 0;
  if (table->indexed_count < pair_table_count(table) && !pair_table_index(table)) return 0;
  const uint32_t *slots = BUFFER_ITEMS(uint32_t, &table->slots);
  size_t mask = BUFFER_COUNT(uint32_t, &table->slots) - 1;
  uint64_t hash = pair_hash(pair);
  uint32_t tag = (uint32_t)hash & ~table->id_mask;
  for (size_t at = hash >> 32 & mask; slots[at]; at = (at + 1) & mask) {
    uint32_t id = slots[at] ^ tag;
    if (id <= table->id_mask && pair_equal(pair_table_get(table, id), pair)) return id;
  }
  return 0;
}

// Adds a pair that the table does not have. Returns its id, or 0 on failure.
uint32_t pair_table_add_new(PairTable *table, Pair pair, Error *error);

// Returns the pair's id, or 0 on failure. A new pair gets the id pair_table_count() + 1.
static inline uint32_t pair_table_add(PairTable *table, Pair pair, Error *error) {
  uint32_t id = pair_table_find(table, pair);
  return id ? id : pair_table_add_new(table, pair, error);
}

// Frees the hash table to save memory. A later lookup that needs it rebuilds it.
void pair_table_seal(PairTable *table);

// Leaves the table empty and usable.
void pair_table_free(PairTable *table);

#endif
