// What goes to ClickHouse and comes back, without a server. tests/e2e/clickhouse.test.js has one.
#include "fleet/batch.h"
#include "support/model.h"

START_TEST(a_literal_holds_only_letters_digits_and_escapes) {
  Buffer sql = {0};
  sql_add_text(&sql, TEXT("a'\\\0\xC3;"));
  ck_assert(buffer_pad(&sql));
  ck_assert_str_eq(sql.data, "'a\\x27\\x5C\\x00\\xC3\\x3B'");
  buffer_free(&sql);
}
END_TEST

// Adds up as ClickHouse does: the mantissas wrap around, and their upper halves are truncated.
START_TEST(a_sum_beyond_64_bits_is_exact) {
  random_seed(_i);
  Amount expected = 0;
  uint64_t wrapped = 0;
  int64_t upper = 0;
  for (int i = 0; i < 100; i++) {
    // A multiple of 256, so that an Amount holds the sum.
    int64_t value = (INT64_MAX / 256 - random_below(1 << 30)) * 256 * (i % 4 == _i ? 1 : -1);
    expected += (Amount)value;
    wrapped += (uint64_t)value;
    upper += value / (INT64_C(1) << 32);
  }
  Buffer row = {0};
  put_u64(&row, 0);
  put_u8(&row, true);
  put_text(&row, TEXT("time"));
  put_u8(&row, TOTAL_OF_SAMPLES);
  put_u64(&row, 0);
  put_number(&row, (uint64_t)-3, sizeof(int16_t));
  put_i64(&row, 0);
  put_u64(&row, wrapped);
  put_i64(&row, upper);
  put_u64(&row, 100);
  RowReader in = row_reader(buffer_text(&row));
  ck_assert(total_row_read(&in).value == expected / 8);
  ck_assert(!has_more_rows(&in) && !in.is_cut);

  for (size_t size = 0; size < row.size; size++) {
    in = row_reader((Text){row.data, size});
    total_row_read(&in);
    ck_assert(!row_reader_check(&in, &(Error){0}));
  }
  buffer_free(&row);
}
END_TEST

START_TEST(a_record_keeps_an_entry) {
  Error error = {0};
  Entry entry = {.serial = 7, .id = {"abcdefghjk"}, .recorded_ms = -5, .tags = {"main,commit=3f"}};
  char name[300];  // its length takes two bytes
  memset(name, 'n', sizeof name);
  entry_set_name(&entry, (Text){name, sizeof name});
  Record record = {1, entry.id, .summary = TEXT("{\"format\":\"folded\"}")};
  Buffer tags = {0};
  Records records = {0};
  record_set_labels(&record, &entry, &tags);
  ck_assert(records_add(&records, &record, &error));

  Entry copy = {0};
  record = records_get(&records, 0);
  ck_assert(record_to_entry(&record, &copy, &error));
  ck_assert_str_eq(copy.id.text, entry.id.text);
  ck_assert_str_eq(copy.name, entry.name);
  ck_assert_str_eq(copy.tags.text, entry.tags.text);
  ck_assert_str_eq(copy.summary.data, "{\"format\":\"folded\"}");
  ck_assert_int_eq(copy.recorded_ms, -5);
  entry_clear(&copy);
  records_free(&records);
  buffer_free(&tags);
}
END_TEST

TEST_FILE(fleet_rows) {
  tcase_add_test(tests, a_literal_holds_only_letters_digits_and_escapes);
  tcase_add_loop_test(tests, a_sum_beyond_64_bits_is_exact, 0, 4);
  tcase_add_test(tests, a_record_keeps_an_entry);
}
