// A PairTable for pairs that mostly recur in the same order, or with the same `second` for each
// `first`. Trying those two guesses saves most of the hashing and its cache misses. A zeroed
// HintedPairs is empty, and its owner calls hinted_pairs_free.
#ifndef TRACED_FORMATS_CALLGRIND_HINTED_PAIRS_H
#define TRACED_FORMATS_CALLGRIND_HINTED_PAIRS_H

#include "base/id_array.h"
#include "base/pair_table.h"

typedef struct {
  PairTable table;
  uint32_t last;
  Buffer by_first;  // an id array: the pair that was last hashed
} HintedPairs;

static inline bool hinted_pair_is(const HintedPairs *pairs, uint32_t id, Pair pair) {
  return id - 1 < pair_table_count(&pairs->table) &&
         pair_equal(pair_table_get(&pairs->table, id), pair);
}

// As pair_table_add. `pair.first` must be small enough to index an array.
static inline uint32_t hinted_pairs_add(HintedPairs *pairs, Pair pair, Error *error) {
  if (hinted_pair_is(pairs, pairs->last, pair)) return pairs->last;
  if (hinted_pair_is(pairs, pairs->last + 1, pair)) return ++pairs->last;
  uint32_t id = id_array_get(&pairs->by_first, pair.first);
  if (!hinted_pair_is(pairs, id, pair)) {
    id = pair_table_add(&pairs->table, pair, error);
    id_array_set(&pairs->by_first, pair.first, id);
    if (!buffer_check(&pairs->by_first, error)) id = 0;
  }
  return pairs->last = id;
}

static inline void hinted_pairs_free(HintedPairs *pairs) {
  pair_table_free(&pairs->table);
  buffer_free(&pairs->by_first);
}

#endif
