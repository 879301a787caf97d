#include <stdlib.h>

#include "merge/ranks.h"
#include "support/support.h"

// An item is its directory and its ranks, or "-" for none. The result is the order of the items.
static const char *const CASES[][2] = {
    {"a0 a1 a10 a2", "0132"},
    {"a3 - a1 - a2", "21430"},
    // A directory for each host, and several recordings of each rank.
    {"a2 a3 b0 b1", "2301"},
    {"a1 a1 a0 a0", "2301"},
    // Two runs, one after the other, mixed, and with two hosts each.
    {"a1 a0 b1 b0", "1032"},
    {"a1 b1 b0 a0", "3021"},
    {"a1 b0 c1 d0", "1032"},
    // Parts with several ranks.
    {"a8,9 b10,11 c0,1", "201"},
    {"a2,3 b0,1,2", "01"},
};

START_TEST(ranks_are_sorted_within_each_run) {
  RankOrder order = {0};
  Error error = {0};
  uint32_t count = 0;
  for (const char *item = CASES[_i][0]; *item; count++) {
    char *end = (char *)item;
    while (*item != '-' && (end == item || *end == ',')) {
      rank_order_add(&order, count, strtol(end + 1, &end, 10), text_of(format("%c/x", *item)),
                     &error);
    }
    item += strcspn(item, " ");
    item += *item == ' ';
  }
  Buffer *sorted = new_buffer();
  rank_order_sort(&order, count, sorted, &error);
  rank_order_free(&order);
  ASSERT_OK(&error);
  const char *actual = "";
  for (size_t i = 0; i < count; i++)
    actual = format("%s%u", actual, BUFFER_ITEMS(uint32_t, sorted)[i]);
  ck_assert_str_eq(actual, CASES[_i][1]);
}
END_TEST

TEST_FILE(ranks) { ADD_EACH(tests, ranks_are_sorted_within_each_run, CASES); }
