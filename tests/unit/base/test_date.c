#include "base/date.h"
#include "support/support.h"

static const int64_t MARCH_1 = 1740787200000;  // of 2025
enum { HOUR = 3600000 };

static const struct {
  const char *text;
  int after_march_1;
  int length;
} DATES[] = {
    {"2025-03-01", 0, 24 * HOUR},
    {"2025-03-01T02:00", 2 * HOUR, 1000},
    {"2025-03-01 02:00:03z", 2 * HOUR + 3000, 1000},
    {"2025-03-01T00:00:00.5Z", 500, 1},
    {"2025-03-01T00:00:00,123456789+00:00", 123, 1},
    {"2025-03-01T00:00:00+02", -2 * HOUR, 1000},
    {"2025-03-01T00:00:00 02:00", -2 * HOUR, 1000},
    {"2025-02-28 23:00:00 -0130", HOUR / 2, 1000},
};

START_TEST(reads_a_date) {
  DateSpan span;
  REQUIRE(date_parse("it", text_of(DATES[_i].text), &span, &(Error){0}));
  ck_assert_int_eq(span.first_ms, MARCH_1 + DATES[_i].after_march_1);
  ck_assert_int_eq(span.last_ms - span.first_ms + 1, DATES[_i].length);
}
END_TEST

START_TEST(refuses_anything_else) {
  static const char *const WRONG[] = {"",
                                      "2025",
                                      "2025-3-1",
                                      "2025-02-29",
                                      "2025-00-10",
                                      "2025-03-00",
                                      "2025-03-01T",
                                      "2025-03-01Z",
                                      "2025-03-01T24:00",
                                      "2025-03-01T10:00:00.",
                                      "2025-03-01T10:00+2",
                                      "2025-03-01T10:00 PM",
                                      "2025-03-01T10:00Z0",
                                      "1740787200"};
  for (size_t i = 0; i < COUNT_OF(WRONG); i++) {
    Error error = {0};
    date_parse("it", text_of(WRONG[i]), &(DateSpan){0}, &error);
    ck_assert_msg(error.code == ERROR_USAGE, "%s", WRONG[i]);
  }
}
END_TEST

START_TEST(a_written_time_covers_that_time) {
  random_seed(1);
  for (int i = 0; i < 3000; i++) {
    int64_t ms = (random_below(100000) - 50000) * 24 * HOUR + random_below((int64_t)24 * HOUR);
    DateText date = date_format(ms);
    DateSpan span;
    REQUIRE(date_parse("it", text_of(date.text), &span, &(Error){0}));
    REQUIRE(span.first_ms <= ms && ms <= span.last_ms);
  }
}
END_TEST

TEST_FILE(date) {
  tcase_add_loop_test(tests, reads_a_date, 0, COUNT_OF(DATES));
  tcase_add_test(tests, refuses_anything_else);
  tcase_add_test(tests, a_written_time_covers_that_time);
}
