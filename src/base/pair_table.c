#include "base/pair_table.h"

#include "base/interner.h"

enum { FIRST_SLOT_COUNT = 64, MAX_PAIRS = 1 << 30 };

// Reading this many pairs in a row costs less than one cache miss.
enum { MAX_SCANNED_PAIRS = 64 };

// The high half chooses the slot, and the low half is kept in it.
static inline uint64_t pair_hash(Pair pair) {
  return (pair.first * 0x9E3779B97F4A7C15U) ^ (pair.second * 0xC2B2AE3D27D4EB4FU);
}

static bool needs_slot(Pair pair, uint32_t id) { return pair.first != id - 1; }

// Adds the pairs that the slots do not cover yet. It works in batches, so that their cache misses
// overlap.
static void fill_slots(PairTable *table) {
  enum { BATCH_SIZE = 64 };
  uint32_t *slots = BUFFER_ITEMS(uint32_t, &table->slots);
  size_t mask = BUFFER_COUNT(uint32_t, &table->slots) - 1;
  uint32_t last = pair_table_count(table);
  for (uint32_t id = table->indexed_count + 1; id <= last;) {
    uint32_t ids[BATCH_SIZE];
    uint64_t hashes[BATCH_SIZE];
    size_t count = 0;
    for (; id <= last && count < BATCH_SIZE; id++) {
      ids[count] = id;
      count += needs_slot(pair_table_get(table, id), id);
    }
    for (size_t i = 0; i < count; i++) {
      hashes[i] = pair_hash(pair_table_get(table, ids[i]));
      __builtin_prefetch(slots + (hashes[i] >> 32 & mask));
    }
    for (size_t i = 0; i < count; i++) {
      size_t at = hashes[i] >> 32 & mask;
      while (slots[at]) at = (at + 1) & mask;
      slots[at] = ((uint32_t)hashes[i] & ~table->id_mask) | ids[i];
    }
  }
  table->indexed_count = last;
}

// The slots are rebuilt from `pairs`, so the old ones are freed first to lower peak memory.
static bool grow_slots(PairTable *table) {
  size_t count = FIRST_SLOT_COUNT;
  while (table_is_full(table->slots_needed, count)) count *= 2;
  table->indexed_count = 0;
  buffer_free(&table->slots);
  return buffer_zero_extend(&table->slots, count * sizeof(uint32_t));
}

// Gives the ids as many bits of each slot as they need.
static void widen_ids(PairTable *table) {
  uint32_t id_mask = UINT32_MAX >> __builtin_clz(pair_table_count(table));
  uint32_t kept_bits = ~id_mask | table->id_mask;
  uint32_t *slots = BUFFER_ITEMS(uint32_t, &table->slots);
  size_t count = BUFFER_COUNT(uint32_t, &table->slots);
  for (size_t i = 0; i < count; i++) slots[i] &= kept_bits;
  table->id_mask = id_mask;
}

static bool update_slots(PairTable *table) {
  if (table->slots.failed) return false;
  if (pair_table_count(table) > table->id_mask) widen_ids(table);
  if (table_is_full(table->slots_needed, BUFFER_COUNT(uint32_t, &table->slots)) &&
      !grow_slots(table)) {
    return false;
  }
  fill_slots(table);
  return true;
}

static uint32_t search_slots(const PairTable *table, Pair pair) {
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

static uint32_t scan_after_parent(const PairTable *table, Pair pair) {
  for (uint32_t id = pair.first + 1, last = pair_table_count(table); id <= last; id++) {
    if (pair_equal(pair_table_get(table, id), pair)) return id;
  }
  return 0;
}

uint32_t pair_table_search(PairTable *table, Pair pair) {
  uint32_t count = pair_table_count(table);
  if (table->indexed_count < count) {
    if (!table->is_not_tree && count - pair.first <= MAX_SCANNED_PAIRS) {
      return scan_after_parent(table, pair);
    }
    if (!update_slots(table)) return 0;
  }
  return count ? search_slots(table, pair) : 0;
}

uint32_t pair_table_add_new(PairTable *table, Pair pair, Error *error) {
  uint32_t id = pair_table_count(table) + 1;
  if (id > MAX_PAIRS || table->slots.failed || !BUFFER_PUSH(&table->pairs, pair)) {
    return FAIL_MEMORY(error);
  }
  if (pair.first > table->greatest.first) table->greatest.first = pair.first;
  if (pair.second > table->greatest.second) table->greatest.second = pair.second;
  if (pair.first >= id) table->is_not_tree = true;
  table->slots_needed += needs_slot(pair, id);
  return id;
}

void pair_table_seal(PairTable *table) {
  buffer_free(&table->slots);
  table->indexed_count = 0;
}

void pair_table_free(PairTable *table) {
  BUFFERS_FREE(&table->pairs, &table->slots);
  *table = (PairTable){0};
}
