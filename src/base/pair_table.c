#include "base/pair_table.h"

#include "base/interner.h"

enum { FIRST_SLOT_COUNT = 64, MAX_PAIRS = 1 << 30 };

static bool needs_slot(Pair pair, uint32_t id) { return pair.first != id - 1; }

static inline void fill_slot(PairTable *table, Pair pair, uint32_t id) {
  uint32_t *slots = BUFFER_ITEMS(uint32_t, &table->slots);
  size_t mask = BUFFER_COUNT(uint32_t, &table->slots) - 1;
  uint64_t hash = pair_hash(pair);
  size_t at = hash >> 32 & mask;
  while (slots[at]) at = (at + 1) & mask;
  slots[at] = ((uint32_t)hash & ~table->id_mask) | id;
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

bool pair_table_index(PairTable *table) {
  enum { PREFETCH_DISTANCE = 32 };
  uint32_t count = pair_table_count(table);
  if (table->slots.failed) return false;
  if (count > table->id_mask) widen_ids(table);
  if (table_is_full(table->slots_needed, BUFFER_COUNT(uint32_t, &table->slots)) &&
      !grow_slots(table)) {
    return false;
  }
  const uint32_t *slots = BUFFER_ITEMS(uint32_t, &table->slots);
  size_t mask = BUFFER_COUNT(uint32_t, &table->slots) - 1;
  for (uint32_t id = table->indexed_count + 1; id <= count; id++) {
    if (id + PREFETCH_DISTANCE <= count) {
      Pair later = pair_table_get(table, id + PREFETCH_DISTANCE);
      size_t at = pair_hash(later) >> 32 & mask;
      __builtin_prefetch(slots + at * needs_slot(later, id + PREFETCH_DISTANCE));
    }
    Pair pair = pair_table_get(table, id);
    if (needs_slot(pair, id)) fill_slot(table, pair, id);
  }
  table->indexed_count = count;
  return true;
}

uint32_t pair_table_add_new(PairTable *table, Pair pair, Error *error) {
  uint32_t id = pair_table_count(table) + 1;
  if (id > MAX_PAIRS || table->slots.failed || !BUFFER_PUSH(&table->pairs, pair)) {
    return FAIL_MEMORY(error);
  }
  if (pair.first > table->greatest.first) table->greatest.first = pair.first;
  if (pair.second > table->greatest.second) table->greatest.second = pair.second;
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
