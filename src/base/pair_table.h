// An Interner for pairs of ids. A zeroed PairTable is empty, and its owner calls pair_table_free.
//
// It takes any pairs, but is made for the nodes of a tree, where `first` is the parent's id. Most
// lookups then need no hashing:
//
// - A pair must be new if one of its halves is the greatest so far.
// - A child that was added directly after its parent is found by its position, and takes no slot.
// - The children of a recent node can only be among the few pairs after it.
//
// The hash table is brought up to date only when a lookup needs it.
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
  bool is_not_tree;        // some pair's `first` is not below its id
} PairTable;

static inline uint32_t pair_table_count(const PairTable *table) {
  return (uint32_t)BUFFER_COUNT(Pair, &table->pairs);
}

static inline Pair pair_table_get(const PairTable *table, uint32_t id) {
  return BUFFER_ITEMS(Pair, &table->pairs)[id - 1];
}

static inline bool pair_equal(Pair a, Pair b) { return memcmp(&a, &b, sizeof a) == 0; }

// The slow path of pair_table_find.
uint32_t pair_table_search(PairTable *table, Pair pair);

// Returns the pair's id, or 0 if it was never added. A failed allocation also gives 0, and makes
// the next addition fail.
static inline uint32_t pair_table_find(PairTable *table, Pair pair) {
  if (pair.first > table->greatest.first || pair.second > table->greatest.second) return 0;
  if (pair.first < pair_table_count(table) &&
      pair_equal(pair_table_get(table, pair.first + 1), pair)) {
    return pair.first + 1;
  }
  return pair_table_search(table, pair);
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
