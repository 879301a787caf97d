#include "analysis/amounts.h"
#include "support/model.h"

// Each round allows larger values, so the array widens while it is in use.
static Amount random_amount(int round) {
  static const Amount UNITS[] = {1, 0x1p20L, 0x1p52L, 0.1L};
  return (Amount)(random_below(2001) - 1000) * UNITS[random_below(round + 1)];
}

START_TEST(agrees_with_a_plain_array) {
  enum { SIZE = 3000, ROUNDS = 4 };
  static Amount expected[SIZE];
  memset(expected, 0, sizeof expected);
  Amounts amounts = {0};
  random_seed(_i);
  for (int round = 0; round < ROUNDS; round++) {
    for (int step = 0; step < SIZE; step++) {
      size_t at = (size_t)random_below(random_below(2) ? 4 : SIZE);
      size_t other = (size_t)random_below(SIZE);
      Amount value = random_amount(round);
      if (step % 4 == 0) {
        amounts_add_from(&amounts, at, &amounts, other);
        expected[at] += expected[other];
      } else if (step % 101 == 0) {
        REQUIRE(amounts_take(&amounts, at) == expected[at]);
        expected[at] = 0;
      } else if (amount_value(value).type == VALUE_INTEGER) {
        amounts_add_integer(&amounts, at, amount_as_integer(value));
        expected[at] += value;
      } else {
        amounts_add(&amounts, at, value);
        expected[at] += value;
      }
    }
    for (size_t at = 0; at < SIZE; at++) REQUIRE(amounts_get(&amounts, at) == expected[at]);
    if (round <= AMOUNTS_REAL) ck_assert_int_eq(amounts.type, round);
  }
  REQUIRE(amounts_get(&amounts, SIZE_MAX) == 0);
  amounts_free(&amounts);
}
END_TEST

TEST_FILE(amounts) { tcase_add_loop_test(tests, agrees_with_a_plain_array, 0, 4); }
