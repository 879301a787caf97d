#include <stdlib.h>

#include "support/support.h"

typedef struct {
  int64_t group;
  int64_t key;
  int64_t position;
  int64_t payload;
} Record;

static int compare(const void *a, const void *b) {
  const int64_t *left = a;
  const int64_t *right = b;
  for (int i = 0; i < 3; i++) {
    if (left[i] != right[i]) return left[i] < right[i] ? -1 : 1;
  }
  return 0;
}

static Record make_record(int shape, int64_t position) {
  Record record = {random_below(5), 0, position, (int64_t)random_bits()};
  if (shape == 0) record.key = position;
  if (shape == 1) record.key = -position;
  if (shape == 2) record.key = random_below(4);
  if (shape == 3) record.key = position - random_below(50);
  if (shape == 4) record.key = record.group = (int64_t)random_bits();
  if (shape == 5) record.key = record.group = random_below(2) ? INT64_MIN : INT64_MAX;
  if (shape == 6) record.key = (int64_t)random_bits() >> random_below(64);
  if (shape == 7)
    record = (Record){0, (position ^ 3) / 2, position, 0};  // children before their parents
  return record;
}

START_TEST(sorts_stably_in_any_run_size) {
  static const size_t RUN_SIZES[] = {sizeof(Record), 1000, 50000, DEFAULT_RUN_SIZE};
  random_seed(_i);
  SortSpace space = {scratch_directory(), RUN_SIZES[_i % 4]};
  size_t count = (size_t)(1 + random_below(space.run_size < 1000 ? 300 : 20000));
  Error error = {0};
  Sorter *sorter = sorter_create(&space, sizeof(Record), 2, &error);
  Buffer *expected = new_buffer();
  for (size_t i = 0; i < count; i++) {
    Record record = make_record(_i / 4, (int64_t)i);
    REQUIRE(BUFFER_PUSH(expected, record) && sorter_add(sorter, &record, &error));
  }
  qsort(expected->data, count, sizeof(Record), compare);
  for (size_t i = 0; i < count; i++) {
    const Record *record = sorter_next(sorter, &error);
    REQUIRE(record && !memcmp(record, BUFFER_ITEMS(Record, expected) + i, sizeof *record));
  }
  ck_assert_ptr_null(sorter_next(sorter, &error));
  ck_assert_ptr_null(sorter_next(sorter, &error));
  ASSERT_OK(&error);
  sorter_destroy(sorter);
}
END_TEST

START_TEST(reports_a_directory_that_it_cannot_spill_to) {
  SortSpace space = {new_path(), 100};
  Error error = {0};
  Sorter *sorter = sorter_create(&space, sizeof(Record), 2, &error);
  for (int i = 0; i < 100 && sorter_add(sorter, &(Record){0}, &error); i++) continue;
  ck_assert_ptr_nonnull(strstr(error.message, "cannot create a file in"));
  sorter_destroy(sorter);
}
END_TEST

TEST_FILE(sorter) {
  tcase_add_loop_test(tests, sorts_stably_in_any_run_size, 0, 32);
  tcase_add_test(tests, reports_a_directory_that_it_cannot_spill_to);
}
