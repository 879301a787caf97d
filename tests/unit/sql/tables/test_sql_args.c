// The `args` table and extract_arg, against plain SQL on a copy of all rows.
#include "support/pick.h"

static const char *random_json(void) {
  return PICK("1", "2", "-1", "0", "1.0", "1.5", "'1'", "'1.0'", "'x'", "'\\u0079'", "''", "true",
              "null", "[1,'x']", "[]", "{}", "{'b':2}", "{'b':[3],'c':1}", "[{'b':1},[2]]",
              "{'b':1,'b':2}", "9007199254740993");
}

static const char *random_args(void) {
  if (!random_below(12)) return random_json();
  const char *members = "";
  for (int64_t count = random_below(4); count--;) {
    members = format("%s'%s':%s%s", members,
                     PICK("a", "a", "b", "c", "A", "a.b", "a[0]", "", "\\u0061", "a.b[0]"),
                     random_json(), count ? "," : "");
  }
  return format("{%s}", members);
}

static Trace *import_random_args(void) {
  Buffer *text = new_buffer();
  for (int i = 0; i < 80; i++) {
    buffer_printf(text, "{'ph':'B','name':'n','ts':%d,'tts':1%s}\n", 2 * i,
                  random_below(8) ? format(",'args':%s", random_args()) : "");
    buffer_printf(text, "{'ph':'E','ts':%d,'tts':2%s}\n", 2 * i + 1,
                  random_below(3) ? "" : format(",'args':%s", random_args()));
  }
  return import(json(text->data));
}

static const char *random_key(void) {
  return PICK("'args.a'", "'args.a'", "'args.b'", "'args.a.b'", "'args.a[0]'", "'args.a.b[0]'",
              "'args.a[0].b'", "'args.a[1][0]'", "'args.'", "'args..b'", "'args'", "'args[0]'",
              "'a'", "NULL", "1", "CAST('args.a' AS BLOB)");
}

static const char *random_condition(void) {
  const char *key = PICK("key", "key", "flat_key");
  const char *op = PICK("=", "=", "IS", "<", "<=", ">", ">=");
  switch (random_below(9)) {
    case 0:
      return format("%s = %s%s", key, random_key(), PICK("", "", " COLLATE NOCASE"));
    case 1:
      return format("%s IN (%s, %s, %s)", key, random_key(), random_key(), random_key());
    case 2:
      return format("%s %s %s", key, PICK("LIKE", "GLOB"),
                    PICK("'args.a%'", "'ARGS._'", "'%b'", "'args.a*'", "'*[[]0]'", "'args.a'",
                         "'args.a.%'", "'args.A.b%'", "'args.[ab]'", "'args.a[[]*'", "NULL"));
    case 3:
      return format("arg_set_id %s %d", op, (int)random_below(80));
    case 4:
      return format("(key = %s OR int_value IN (2, 1))", random_key());
    case 5:
      return format("%s IN (SELECT 'args.A'%s)", key, PICK("", " COLLATE NOCASE"));
    default:
      return format("%s %s %s", PICK("int_value", "real_value", "string_value"), op,
                    PICK("1", "1.0", "1.5", "'1'", "'x'", "''", "NULL", "9007199254740992.0"));
  }
}

static const char *random_join(void) {
  static const char *const COLUMNS[] = {"key",        "flat_key",     "int_value",    "int_value",
                                        "real_value", "string_value", "display_value"};
  const char *left = COLUMNS[random_below(COUNT_OF(COLUMNS))];
  const char *right = random_below(4) ? left : COLUMNS[random_below(COUNT_OF(COLUMNS))];
  return format("b.%s %s a.%s", left, PICK("=", "=", "=", "IS", "<"), right);
}

// Each $ in `query` stands for the table.
static void check_against_copy(Trace *trace, const char *query) {
  const char *answers[2];
  for (size_t i = 0; i < COUNT_OF(answers); i++) {
    Buffer *sql = new_buffer();
    buffer_printf(sql, "%s", i ? "CREATE TEMP TABLE copy AS SELECT * FROM args;" : "");
    for (const char *at = query; *at; at++) {
      buffer_add(sql, *at != '$' ? (Text){at, 1} : i ? TEXT("copy") : TEXT("args"));
    }
    REQUIRE(buffer_pad(sql));
    answers[i] = rows(trace, sql->data);
  }
  ck_assert_msg(!strcmp(answers[0], answers[1]), "%s", query);
}

START_TEST(conditions_keep_the_rows) {
  random_seed(_i);
  Trace *trace = import_random_args();
  for (int i = 0; i < 20; i++) {
    check_against_copy(trace, format("SELECT %s FROM $ WHERE %s AND %s ORDER BY id",
                                     PICK("*", "arg_set_id, key, display_value"),
                                     random_condition(), i % 2 ? random_condition() : "1"));
  }
}
END_TEST

START_TEST(joins_keep_the_rows) {
  random_seed(_i);
  Trace *trace = import_random_args();
  for (int i = 0; i < 6; i++) {
    const char *inner = format("(SELECT * FROM $ WHERE %s) b", i % 3 ? random_condition() : "1");
    const char *on = format("%s AND %s", random_join(), i % 4 ? "1" : random_join());
    check_against_copy(
        trace, i % 2
                   ? format("SELECT (SELECT sum(b.id) FROM %s WHERE %s) FROM $ a", inner, on)
                   : format("SELECT count(*), sum(b.id) FROM $ a CROSS JOIN %s ON %s", inner, on));
  }
}
END_TEST

START_TEST(every_leaf_has_a_row) {
  random_seed(_i);
  ck_assert_str_eq(rows(import_random_args(),
                        "SELECT id FROM slices s WHERE"
                        " (SELECT count(*) FROM args WHERE arg_set_id = s.id) <> (SELECT count(*)"
                        "   FROM json_tree(s.args) WHERE type NOT IN ('object', 'array'))"),
                   "");
}
END_TEST

START_TEST(extract_arg_finds_the_first_row) {
  random_seed(_i);
  Trace *trace = import_random_args();
  const char *first = "SELECT coalesce(int_value, real_value, string_value) FROM args"
                      " WHERE arg_set_id = s.id AND +key = ";
  for (int i = 0; i < 6; i++) {
    const char *key = i ? format("CAST(%s AS TEXT)", random_key()) : "k.key";
    ck_assert_str_eq(
        rows(trace, format("SELECT s.id FROM slice s%s"
                           " WHERE extract_arg(s.arg_set_id, %s) IS NOT (%s %s)",
                           i ? "" : ", (SELECT DISTINCT key FROM args) k", key, first, key)),
        "");
  }
}
END_TEST

START_TEST(extract_arg_joins) {
  random_seed(0);
  Trace *trace = import_random_args();
  ck_assert_str_eq(
      rows(trace, "SELECT count(*), sum(a.id * b.id) FROM slice a JOIN slice b"
                  " ON extract_arg(a.id, 'args.a') = extract_arg(b.id, 'args.b')"),
      rows(trace, "CREATE TEMP TABLE t AS SELECT id, extract_arg(id, 'args.a') AS a,"
                  " extract_arg(id, 'args.b') AS b FROM slice;"
                  " SELECT count(*), sum(a.id * b.id) FROM t a JOIN t b ON a.a = b.b"));
}
END_TEST

START_TEST(extract_arg_gives_the_same_values_after_a_sort) {
  random_seed(1);
  Buffer *text = new_buffer();
  for (int i = 0; i < 5000; i++) {
    const char *value = random_below(8) ? random_json() : PICK("-4611686018427387905", "-0.0");
    buffer_printf(text, "%c{'ph':'X','ts':%d,'dur':%d,%s}", i ? ',' : '[', 1000 * i,
                  (int)random_below(1000), i % 9 ? format("'args':{'a':%s}", value) : "'tts':1");
  }
  Trace *trace = import(json(format("%s]", text->data)));
  static const char VALUES[] = "id, arg_set_id, quote(extract_arg(arg_set_id, 'args.a'))";
  const char *sorted =
      rows(trace, format("SELECT %s FROM slice ORDER BY dur, id LIMIT 9999", VALUES));
  const char *scanned = rows(trace, format("SELECT %s FROM slice ORDER BY +dur, id", VALUES));
  ck_assert(*sorted && !strcmp(sorted, scanned));
}
END_TEST

TEST_FILE(sql_args) {
  tcase_add_test(tests, extract_arg_gives_the_same_values_after_a_sort);
  tcase_add_test(tests, extract_arg_joins);
  tcase_add_loop_test(tests, conditions_keep_the_rows, 0, 3);
  tcase_add_loop_test(tests, joins_keep_the_rows, 0, 3);
  tcase_add_loop_test(tests, every_leaf_has_a_row, 0, 2);
  tcase_add_loop_test(tests, extract_arg_finds_the_first_row, 0, 2);
}
