#include "http/throttle.h"
#include "support/support.h"

START_TEST(answers_to_one_address_are_paced) {
  Throttle throttle = {0};
  for (int i = 0; i < 5; i++) ck_assert(throttle_take_turn(&throttle, "10.0.0.1", 100) <= 100);
  for (int i = 1; i <= 40; i++) {
    ck_assert_double_eq(throttle_take_turn(&throttle, "10.0.0.1", 100), 100 + i / 4.0);
  }
  ck_assert_double_eq(throttle_take_turn(&throttle, "10.0.0.1", 100), 110);
  ck_assert(throttle_take_turn(&throttle, "10.0.0.2", 100) <= 100);
  ck_assert(throttle_take_turn(&throttle, "10.0.0.1", 111) <= 111);
}
END_TEST

TEST_FILE(throttle) { tcase_add_test(tests, answers_to_one_address_are_paced); }
