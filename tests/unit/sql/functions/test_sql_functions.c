// REGEXP, median, percentile, stack_text and tag_value.
#include "support/support.h"

#define COUNTING_TO(n) \
  "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT " #n ") "

static Trace *import_stacks(void) { return import(TEXT("main;load;é 1\nmain;save 2\n")); }

static const struct {
  const char *sql;
  const char *rows;
} ANSWERS[] = {
    {"SELECT name FROM frames WHERE name REGEXP '^.a[iv]' ORDER BY 1", "['main'],['save']"},
    {"SELECT 'abc' REGEXP 'b', 'abc' REGEXP 'B', 'abc' REGEXP '(?i)B', 'abc' NOT REGEXP 'b'",
     "[1,0,1,0]"},
    {"SELECT 'é' REGEXP '^.$', 120 REGEXP '^12', '' REGEXP '', 'a' || char(0) || 'b' REGEXP 'b'",
     "[1,1,1,1]"},
    {"SELECT NULL REGEXP 'a', 'a' REGEXP NULL", "[null,null]"},
    // More patterns than are kept, between uses of one that is needed again.
    {COUNTING_TO(1000) "SELECT sum(500 REGEXP '^' || i), sum(i REGEXP '7$') FROM n", "[3,100]"},

    {"SELECT tag_value('nightly,commit=007,xcommit=1,commits=2', 'commit'), tag_value('a=b=c', "
     "'a'),"
     " tag_value('a=1,a=2', 'a'), tag_value('a=', 'a')",
     "['007','b=c','2','']"},
    {"SELECT tag_value('a,b=1', 'a'), tag_value(NULL, 'a'), tag_value('=1', NULL)",
     "[null,null,null]"},

    {"SELECT median(value) FROM json_each('[9, null, 1, 4]')", "[4.0]"},
    {"SELECT median(value) FROM json_each('[-1.5, 10, -7, 2]')", "[0.25]"},
    {"SELECT percentile(value, 0), percentile(value, 12.5), percentile(value, '75'),"
     " percentile(value, 100) FROM json_each('[30, 10, 20]')",
     "[10.0,12.5,25.0,30.0]"},
    {"SELECT median(NULL), (SELECT percentile(1, 5) WHERE 0)", "[null,null]"},
    {COUNTING_TO(9) "SELECT median(i), median(DISTINCT i / 8) FROM n GROUP BY i % 2",
     "[5.0,0.5],[5.0,0.5]"},
    {COUNTING_TO(5) "SELECT median(1700000000000000000 + i), percentile(-1700000000000000000 - i,"
                    " 25), percentile(1700000000000000000 + 2 * i, 12.5) FROM n",
     "[1700000000000000003,-1700000000000000004,1700000000000000003]"},
    {"SELECT percentile(column1, 0), percentile(column1, 100)"
     " FROM (VALUES (9223372036854775807), (-9223372036854775807 - 1), (9223372036854775806))",
     "[-9223372036854775808,9223372036854775807]"},
    {"SELECT median(value) FROM json_each('[-1.7e308, 1.7e308]')", "[0.0]"},
    // More than one run of the sorter holds.
    {COUNTING_TO(300007) "SELECT median(i * 7919 % 300007) FROM n", "[150003.0]"},

    {"SELECT stack_text(stack_id), stack_text(stack_id, ' > '), stack_text(stack_id, '')"
     " FROM samples ORDER BY 1",
     "['main;load;é','main > load > é','mainloadé'],['main;save','main > save','mainsave']"},
    {"SELECT stack_text(1), stack_text('1'), stack_text(1.0)", "['main','main','main']"},
    {"SELECT coalesce(stack_text(NULL), stack_text(0), stack_text(-1), stack_text(5),"
     " stack_text(1.5), stack_text('1x'), stack_text(1, NULL))",
     "[null]"},
};

START_TEST(functions_answer) {
  ck_assert_str_eq(rows(import_stacks(), ANSWERS[_i].sql), ANSWERS[_i].rows);
}
END_TEST

static const struct {
  const char *sql;
  const char *message;
} MISTAKES[] = {
    {"SELECT NULL REGEXP 'a('", "'a(' is not a valid regular expression"},
    {"SELECT printf('%.40c!', 'a') REGEXP '^(a+)+$'", "takes too long"},
    {"SELECT percentile(1, 100.5)", "from 0 to 100"},
    {"SELECT percentile(1, -1)", "from 0 to 100"},
    {"SELECT percentile(1, NULL)", "from 0 to 100"},
    {"SELECT percentile(1, 'most')", "from 0 to 100"},
    {"SELECT percentile(1, id) FROM frames", "the same p"},
    {"SELECT median(value) FROM json_each('[1, \"2\"]')", "only finite numbers"},
    {"SELECT median(1e999)", "only finite numbers"},
};

START_TEST(mistakes_are_explained) {
  Error error = {0};
  ck_assert_ptr_null(try_rows(import_stacks(), MISTAKES[_i].sql, &error));
  ck_assert_msg(strstr(error.message, MISTAKES[_i].message), "%s", error.message);
  ck_assert_int_eq(error.code, ERROR_SQL);
}
END_TEST

START_TEST(a_stack_too_long_for_a_value_is_refused) {
  Buffer *stack = new_buffer();
  for (int i = 0; i < 300; i++) buffer_add(stack, TEXT("f;"));
  buffer_add(stack, TEXT("leaf 1\n"));
  Error error = {0};
  try_rows(import(buffer_text(stack)), "SELECT stack_text(301, zeroblob(1 << 20))", &error);
  ck_assert_str_eq(error.message, "string or blob too big");
}
END_TEST

START_TEST(percentiles_lie_between_the_sorted_numbers) {
  random_seed(_i);
  int count = 1 + (int)random_below(60);
  Buffer *sql = new_buffer();
  buffer_printf(sql, "CREATE TEMP TABLE t (x);");
  for (int i = 0; i < count; i++) {
    buffer_printf(sql, "INSERT INTO t VALUES (%d%s);", (int)random_below(100) - 50,
                  random_below(2) ? ".25" : "");
  }
  // Sixteenths keep all the arithmetic exact.
  buffer_printf(
      sql,
      COUNTING_TO(17) ", sorted AS (SELECT x, row_number() OVER (ORDER BY x) - 1 AS place,"
                      " lead(x, 1, x) OVER (ORDER BY x) AS next FROM t)"
                      " SELECT sum((SELECT percentile(x, (i - 1) * 6.25) FROM t)"
                      " = x + (next - x) * ((i - 1) * %d / 16.0 - place))"
                      " FROM n JOIN sorted ON place = (i - 1) * %d / 16",
      count - 1, count - 1);
  ck_assert_str_eq(rows(import_stacks(), sql->data), "[17]");
}
END_TEST

TEST_FILE(sql_functions) {
  ADD_EACH(tests, functions_answer, ANSWERS);
  ADD_EACH(tests, mistakes_are_explained, MISTAKES);
  tcase_add_test(tests, a_stack_too_long_for_a_value_is_refused);
  tcase_add_loop_test(tests, percentiles_lie_between_the_sorted_numbers, 0, 10);
}
