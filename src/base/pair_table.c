#include "base/pair_table.h"

#include "base/interner.h"

enum { FIRST_SLOT_COUNT = 64, MAX_PAIRS = 1 << 30 };

// The slots are rebuilt from `pairs`, so the old ones are freed first to lower peak memory.
static bool grow_slots(PairTable *table) {
  size_t count = table->mask ? 2 * (table->mask + 1) : FIRST_SLOT_COUNT;

  table->mask = 0;
  buffer_free(&table->slots);
  if (!buffer_zero_extend(&table->slots, count * sizeof(PairSlot))) return false;
  table->mask = count - 1;
  for (uint32_t id = 1; id <= pair_table_count(table); id++) {
    Pair pair = pair_table_get(table, id);
    *pair_table_slot(table, pair) = (PairSlot){pair, id};
  }
  return true;
}

uint32_t pair_table_add_new(PairTable *table, Pair pair, Error *error) {
  uint32_t count = pair_table_count(table);
  if (count == MAX_PAIRS || table->slots.failed ||
      (table_is_full(count, BUFFER_COUNT(PairSlot, &table->slots)) && !grow_slots(table)) ||
      !BUFFER_PUSH(&table->pairs, pair)) {
    return FAIL_MEMORY(error);
  }
  *pair_table_slot(table, pair) = (PairSlot){pair, count + 1};
  return count + 1;
}

void pair_table_free(PairTable *table) {
  BUFFERS_FREE(&table->pairs, &table->slots);
  table->mask = 0;
}
