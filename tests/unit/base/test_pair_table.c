#include "base/interner.h"
#include "base/pair_table.h"
#include "support/support.h"

// Returns the first half of a pair, given the previous pair's id and how many there are.
static uint32_t choose_first(int shape, uint32_t previous, uint32_t count) {
  if (shape == 0) return random_below(20) ? previous : (uint32_t)random_below(count + 1);  // chains
  if (shape == 1) return (uint32_t)random_below(count / 4 + 1);                            // bushy
  if (shape == 2) return count + (uint32_t)random_below(4);  // ids that do not exist yet
  return UINT32_MAX - (uint32_t)random_below(5000);
}

START_TEST(gives_the_same_ids_as_an_interner) {
  random_seed(_i);
  PairTable table = {0};
  Interner expected = {0};
  Error error = {0};
  uint32_t id = 0;
  for (int i = 0; i < 20000; i++) {
    Pair pair = {choose_first(_i, id, pair_table_count(&table)), (uint32_t)random_below(3)};
    if (i / 1000 % 4 == 1) pair.second = (uint32_t)i;  // a run that needs no lookups
    if (i % 7000 == 0) pair_table_seal(&table);
    id = pair_table_add(&table, pair, &error);
    REQUIRE(id && id == interner_add(&expected, KEY_OF(pair), &error));
  }
  for (id = 1; id <= interner_count(&expected); id++) {
    REQUIRE(pair_table_find(&table, pair_table_get(&table, id)) == id);
  }
  pair_table_free(&table);
  interner_free(&expected);
}
END_TEST

TEST_FILE(pair_table) { tcase_add_loop_test(tests, gives_the_same_ids_as_an_interner, 0, 4); }
