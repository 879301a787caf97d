#include <sys/stat.h>

#include "store/tracefile/trace_writer.h"
#include "support/support.h"
#include "support/trace_files.h"

static Value random_value(void) {
  switch (random_below(7)) {
    case 0:
      return NULL_VALUE;
    case 1:
      return integer_value((int64_t)random_bits());
    case 2:
      return real_value((double)random_below(1000) / 8);
    case 3:
      return string_value(random_below(2) ? "" : "same");
    case 4:
      return string_value(format("text %d", (int)random_below(100)));
    default:
      return integer_value(random_below(3));
  }
}

static bool are_identical(Value a, Value b) {
  if (a.type != b.type) return false;
  return a.type == VALUE_TEXT ? text_equal(a.text, b.text) : a.integer == b.integer;
}

static Trace *finish(TraceWriter *writer, const char *path, Error *error) {
  trace_writer_finish(writer, 1, 0, error);
  trace_writer_destroy(writer);
  ASSERT_OK(error);
  return open_trace(path);
}

static void check_values(Trace *trace, const Value *values, size_t count) {
  Error error = {0};
  ck_assert_uint_eq(packed_row_count(trace->packed, TABLE_stack_totals), count);
  sqlite3_stmt *select = db_prepare(trace->db, "SELECT value FROM stack_totals", NO_VALUES, &error);
  for (size_t row = 0; row < count; row++) {
    REQUIRE(db_step(select, &error) && are_identical(db_column(select, 0), values[row]));
  }
  ck_assert(!db_step(select, &error));
  sqlite3_finalize(select);

  PackedPage page = packed_page(trace->packed, TABLE_stack_totals);
  for (int i = 0; count && i < 8; i++) {
    size_t row = (size_t)random_below((int64_t)count);
    REQUIRE(packed_page_seek(&page, row));
    const PackedColumn *column = packed_column(&page, COLUMN_OF(stack_totals, value), &error);
    REQUIRE(column && are_identical(packed_value(column, row - page.first_row), values[row]));
  }
  ck_assert(!packed_page_seek(&page, count));
  packed_page_free(&page);
}

static const size_t ROW_COUNTS[] = {0, 1, PAGE_ROWS, 2 * PAGE_ROWS + 1};

START_TEST(values_read_back_in_both_formats) {
  random_seed(_i);
  Error error = {0};
  const char *path = new_path();
  TraceWriter *writer = trace_writer_create(path, &error);
  Buffer *values = new_buffer();
  for (size_t row = 0; row < ROW_COUNTS[_i]; row++) {
    Value value = random_value();
    REQUIRE(BUFFER_PUSH(values, value));
    StoredRow total = STORED_ROW(stack_totals, .stack_id = integer_value(0), .value = value);
    trace_writer_insert(writer, total, &error);
  }
  Trace *trace = finish(writer, path, &error);
  check_values(trace, BUFFER_ITEMS(Value, values), ROW_COUNTS[_i]);
  check_values(open_trace(in_format_1(trace)), BUFFER_ITEMS(Value, values), ROW_COUNTS[_i]);
}
END_TEST

START_TEST(zero_is_null_only_among_optional_ids) {
  static const int64_t ZERO_AND_SEVEN[] = {0, 7};
  const int64_t *columns[] = {ZERO_AND_SEVEN, ZERO_AND_SEVEN, ZERO_AND_SEVEN, ZERO_AND_SEVEN};
  Error error = {0};
  const char *path = new_path();
  TraceWriter *writer = trace_writer_create(path, &error);
  trace_writer_insert_integers(writer, TABLE_stack_totals, columns, 2, &error);
  ck_assert_str_eq(rows(finish(writer, path, &error), "SELECT * FROM main.stack_totals"),
                   "[null,0,null,0],[7,7,7,7]");
}
END_TEST

// Slice n is named "n", and has a stack and a frame of its own.
static Trace *trace_of_many_names(void) {
  Buffer *text = new_buffer();
  for (int n = 1; n <= 3 * PAGE_ROWS; n++) {
    buffer_printf(text, "%c{'ph':'X','name':'%d','ts':%d,'dur':1}", n > 1 ? ',' : '[', n, n);
  }
  return import(json(format("%s]", text->data)));
}

START_TEST(one_slice_loads_one_page_of_stacks) {
  Trace *trace = trace_of_many_names();
  ck_assert_str_eq(
      rows(trace, "SELECT name, depth, stack_text(stack_id) FROM slices WHERE id = 5000"),
      "['5000',0,'5000']");
  ck_assert_uint_eq(trace->stacks.stack_pages.loaded_rows, PAGE_ROWS);
  ck_assert_uint_eq(trace->stacks.frame_pages.loaded_rows, PAGE_ROWS);
}
END_TEST

static const char *const DAMAGED_STACKS[] = {
    "DELETE FROM stacks",
    "DELETE FROM frames",
    "DELETE FROM stacks WHERE id = 1",
    "UPDATE stacks SET parent_id = id",
    "UPDATE stacks SET depth = 5",
    "UPDATE stacks SET frame_id = 'a'",
};

START_TEST(damaged_stacks_are_an_error) {
  Trace *good = import(json("[{'ph':'X','name':'a','ts':1,'dur':2},{'ph':'X','ts':1,'dur':1}]"));
  Error error = {0};
  try_rows(open_trace(change_file(in_format_1(good), DAMAGED_STACKS[_i])), "SELECT * FROM slices",
           &error);
  ck_assert_int_eq(error.code, ERROR_DAMAGED_STORE);
}
END_TEST

START_TEST(a_damaged_page_fails_a_query_and_the_check) {
  Trace *good = import(TEXT("main;read 1\n"));
  Trace *damaged = open_trace(change_file(good->path.text, "UPDATE _pages SET numbers = x'00'"));
  Error of_query = {0};
  Error of_check = {0};
  try_rows(damaged, "SELECT name FROM functions", &of_query);
  trace_verify(damaged, &of_check);
  ck_assert_int_eq(of_query.code, ERROR_DAMAGED_STORE);
  ck_assert_int_eq(of_check.code, ERROR_DAMAGED_STORE);
}
END_TEST

START_TEST(a_small_trace_has_a_small_file) {
  struct stat file;
  ck_assert_int_eq(fstat(import(TEXT("main;read 1\nmain;write 2\n"))->fd, &file), 0);
  ck_assert_int_lt(file.st_size, 32 << 10);
}
END_TEST

TEST_FILE(packed) {
  ADD_EACH(tests, values_read_back_in_both_formats, ROW_COUNTS);
  tcase_add_test(tests, zero_is_null_only_among_optional_ids);
  tcase_add_test(tests, one_slice_loads_one_page_of_stacks);
  ADD_EACH(tests, damaged_stacks_are_an_error, DAMAGED_STACKS);
  tcase_add_test(tests, a_damaged_page_fails_a_query_and_the_check);
  tcase_add_test(tests, a_small_trace_has_a_small_file);
}
