// Queries that are answered without reading every slice give what a plain table would.
#include "sql/from_totals.h"
#include "sql/sandbox.h"
#include "support/pick.h"
#include "support/support.h"

// Few stacks and many ties, over several blocks.
static Trace *import_repetitive(int count, bool has_unfinished) {
  static const char *const NAMES[] = {"'b'", "'a'", "'B'", "''", "null", "'7'"};
  Buffer *text = new_buffer();
  for (int i = 0; i < count; i++) {
    int dur = i % 3 ? (int)random_below(12) : 20 + (int)random_below(random_below(99) ? 9 : 20);
    const char *name = NAMES[random_below(i % 3 ? 2 : COUNT_OF(NAMES))];
    buffer_add(text,
               json(format("{'ph':'X','ts':%d,'dur':%d,'tid':%d,%s'name':%s,'args':{'i':%d}}\n",
                           i / 3 * 40 + i % 3 * 9, dur, i / 3 % 9 == 0, i % 2 ? "'cat':'odd'," : "",
                           name, i)));
  }
  if (has_unfinished) buffer_add(text, json("{'ph':'B','ts':5,'tid':7,'name':'a'}"));
  return import(buffer_text(text));
}

static void check_against_plain_tables(Trace *trace, const char *sql) {
  static const char PLAIN[] =
      "CREATE TEMP TABLE a AS SELECT * FROM slices; CREATE TEMP TABLE b AS SELECT * FROM slice;"
      "DROP TABLE slices; DROP TABLE slice;"
      "CREATE TEMP TABLE slices AS SELECT * FROM a; CREATE TEMP TABLE slice AS SELECT * FROM b;";
  const char *actual = rows(trace, sql);
  const char *expected = rows(trace, format("%s%s", PLAIN, sql));
  ck_assert_msg(!strcmp(actual, expected), "%s\n%.300s\n%.300s", sql, actual, expected);
}

static bool comes_from_totals(Trace *trace, const char *sql) {
  SqlSession session = {.trace = trace};
  sqlite3 *db = sandbox_open(&session, &session.error);
  sqlite3_stmt *statement = prepare_from_totals(db, &session, sql);
  bool has_one = statement != NULL;
  ASSERT_OK(&session.error);
  sqlite3_finalize(statement);
  sqlite3_close(db);
  return has_one;
}

static const char *const FROM_TOTALS[] = {
    "SELECT count(*), sum(dur), sum(self_dur), avg(dur), avg(self_dur), total(dur) FROM slices",
    "SELECT count(1), sum(dur), avg(dur), total(self_dur) FROM slices WHERE name = 'absent'",
    "select NAME, Count( * ), SUM(/* ) */ dur) from SLICES group by 1 -- sum(ts)",
    "SELECT name, sum(dur) AS dur FROM slices GROUP BY name ORDER BY dur DESC LIMIT 3;",
    "SELECT s.category, depth, sum(s.self_dur) / count(s.id) FROM slices AS s GROUP BY 1, 2",
    "SELECT slices.track_id, stack_id, count(*) n FROM slices GROUP BY 1, 2 HAVING n > 40",
    "SELECT cat, max(depth), sum(dur) FROM slice s WHERE s.name LIKE 'b%' GROUP BY cat",
    "SELECT name AS stack_id, count(*) FROM slice GROUP BY stack_id",
    "SELECT name AS cat, count(*) FROM slices GROUP BY cat",
    "SELECT count(*) FROM slices WHERE name = 7 OR track_id = '2'",
    "SELECT count(*) FROM slices WHERE name <> 'count(*) '' from x' AND \"depth\" > 0",
    "SELECT upper(name), count(*) FROM slices GROUP BY name COLLATE NOCASE",
    "SELECT sum(dur) FILTER (WHERE depth = 0), sum(dur) FROM slices",
    "SELECT DISTINCT name, category FROM slices",
    "SELECT name FROM slices GROUP BY name ORDER BY count(*), name",
};

static const char *const FROM_SLICES[] = {
    "SELECT name FROM slices LIMIT 40",
    "SELECT count(*), max(dur) FROM slices",
    "SELECT count(*), sum(depth), count(name), length(group_concat(name)) FROM slices",
    "SELECT sum(DISTINCT dur), count(*) FROM slices",
    "SELECT sum(dur + 1) FROM slices",
    "SELECT count(*) FROM slices WHERE dur > 5000",
    "SELECT count(*) FROM slices WHERE random() IS NOT NULL",
    "SELECT count(*) FILTER (WHERE depth = 0) FROM slices",
    "SELECT name AS ts, count(*) FROM slices GROUP BY ts LIMIT 40",
    "SELECT name, sum(dur) AS dur FROM slices GROUP BY name HAVING dur > 100000",
    "SELECT name, count(*) AS [_count] FROM slices GROUP BY name HAVING \"_count\" > 500",
    "SELECT *, count(*) FROM slices",
    "SELECT count(*) OVER () FROM slices LIMIT 40",
    "SELECT count(*) FROM slices, tracks",
    "SELECT count(*) FROM slices s JOIN tracks t ON t.id = track_id",
    "SELECT count(*) FROM slices WHERE depth IN (SELECT 1)",
    "SELECT count(*) FROM slices WHERE 1 UNION ALL SELECT count(*)",
    "SELECT (SELECT count(*) FROM slices LIMIT 1)",
    "WITH slices AS (SELECT 1) SELECT count(*) FROM slices",
    "SELECT name, depth AS self_dur FROM slice GROUP BY name, depth HAVING sum(self_dur) = 0",
    "SELECT depth 'self_dur' FROM slice GROUP BY 1 ORDER BY -avg(SELF_DUR)",
    "SELECT name AS rowid, count(*) FROM slices GROUP BY rowid LIMIT 40",
    "SELECT 1 OR (SELECT count(*)) FROM slices LIMIT 400",
    "SELECT :sum(dur) FROM slices LIMIT 400",
    "SELECT count(*), length(json_group_array(0)) FROM slices",
};

START_TEST(totals_answer_what_they_can) {
  Trace *trace = import_repetitive(6000, false);
  ck_assert(comes_from_totals(trace, FROM_TOTALS[_i]));
  check_against_plain_tables(trace, FROM_TOTALS[_i]);
}
END_TEST

START_TEST(totals_leave_the_rest_to_a_scan) {
  Trace *trace = import_repetitive(6000, false);
  ck_assert(!comes_from_totals(trace, FROM_SLICES[_i]));
  check_against_plain_tables(trace, FROM_SLICES[_i]);
}
END_TEST

static const char *random_key(void) {
  return PICK("name", "category", "depth", "track_id", "stack_id");
}

// A column of one table or both, a name that the rewrite uses, or an ordinary alias.
static const char *random_alias(void) {
  return random_below(3) ? PICK("self_dur", "dur", "id", "cat", "rowid", "_count", "n")
                         : random_key();
}

static const char *random_aggregate(const char *name) {
  const char *call = random_below(3)
                         ? format("%s(%s)", PICK("sum", "total", "avg", "count", "max"), name)
                         : PICK("count(*)", "sum(dur)");
  return format(random_below(8) ? "%s"
                                : PICK("%s FILTER (WHERE depth)", "%s OVER ()", "0 AND %s",
                                       "%s IN ()", "(SELECT %s)", "-%s"),
                call);
}

// Every clause may use the two aliases.
static const char *random_query(void) {
  const char *first = PICK("self_dur", random_alias(), random_alias());
  const char *second = random_alias();
  const char *naming = PICK("%s AS %s", "%s %s", "%s AS \"%s\"", "%s [%s]", "%s '%s'");
  Buffer *sql = new_buffer();
  buffer_printf(sql, "SELECT %s%s, %s FROM %s", PICK("", "", "", "DISTINCT "),
                format(naming, random_key(), first),
                format(naming, random_aggregate(PICK("dur", "dur", "self_dur")), second),
                PICK("slices", "slice", "slice s"));
  if (!random_below(4)) buffer_printf(sql, " WHERE %s > 0", PICK(first, "depth"));
  if (random_below(5)) {
    buffer_printf(sql, " GROUP BY %s%s", PICK("1", "1", first, random_key()),
                  PICK("", "", " COLLATE NOCASE"));
    const char *tested = random_below(4) ? random_aggregate(first) : second;
    if (random_below(3)) buffer_printf(sql, " HAVING %s > 200", tested);
  }
  if (random_below(2))
    buffer_printf(sql, " ORDER BY %s, 1, 2", PICK(first, second, random_aggregate(first)));
  return sql->data;
}

START_TEST(random_queries_give_what_a_plain_table_does) {
  random_seed(_i);
  Trace *trace = import_repetitive(600, false);
  int from_totals = 0;
  for (int round = 0; round < 150; round++) {
    const char *sql = random_query();
    Error error = {0};
    try_rows(trace, sql, &error);
    if (error_occurred(&error) || !comes_from_totals(trace, sql)) continue;
    from_totals++;
    check_against_plain_tables(trace, sql);
  }
  ck_assert_int_gt(from_totals, 10);
}
END_TEST

START_TEST(totals_do_not_add_up_perfettos_unfinished_slices) {
  Trace *trace = import_repetitive(6000, true);
  ck_assert(comes_from_totals(trace, "SELECT count(*) FROM slice"));
  ck_assert(comes_from_totals(trace, "SELECT sum(dur) FROM slices"));
  check_against_plain_tables(trace, "SELECT sum(dur) FROM slices");
  check_against_plain_tables(trace, "SELECT sum(dur) FROM slice");
}
END_TEST

START_TEST(a_sum_that_does_not_fit_still_fails) {
  Buffer *text = new_buffer();
  for (int i = 0; i < 40; i++) {
    buffer_add(text, json(format("{'ph':'X','ts':%d,'dur':%s}\n", i - 40, i < 37 ? "0" : "4e15")));
  }
  Error error = {0};
  try_rows(import(buffer_text(text)), "SELECT sum(dur) FROM slices", &error);
  ck_assert_str_eq(error.message, "integer overflow");
}
END_TEST

START_TEST(totals_of_more_groups_than_are_held_at_once) {
  enum { NAMES = 34000 };
  Buffer *text = new_buffer();
  for (int i = 0; i < 10 * NAMES; i++) {
    buffer_printf(text, "{\"ph\":\"X\",\"tid\":%d,\"ts\":%d,\"dur\":1,\"name\":\"%d\"}\n",
                  i / NAMES % 2, i, i % NAMES);
  }
  Trace *trace = import(buffer_text(text));
  const char *sql =
      "SELECT name, count(*) n FROM slices GROUP BY name HAVING n <> 10 OR name = '7'";
  ck_assert(comes_from_totals(trace, sql));
  ck_assert_str_eq(rows(trace, sql), "['7',10]");
}
END_TEST

static const char *const LONGEST[] = {
    "SELECT * FROM slices ORDER BY dur DESC LIMIT 10",
    "SELECT * FROM slice ORDER BY dur DESC LIMIT 10",
    "SELECT id FROM slices ORDER BY dur DESC LIMIT 1",
    "SELECT id, dur FROM slices ORDER BY 2 DESC LIMIT 30 OFFSET 5000",
    "SELECT id, dur FROM slice WHERE track_id > 0 + 1 ORDER BY dur DESC LIMIT 7000",
    "SELECT id, name FROM slices WHERE name = 'B' ORDER BY dur DESC LIMIT 50",
    "SELECT id FROM slices WHERE name = 'absent' ORDER BY dur DESC LIMIT 5",
    "SELECT id FROM slices WHERE name = 7 ORDER BY dur DESC LIMIT 50",
    "SELECT id FROM slices WHERE track_id = 2 AND id < 9000 ORDER BY dur DESC LIMIT 9",
    "SELECT id FROM slices WHERE ts < 40000 ORDER BY dur DESC LIMIT 100",
    "SELECT id FROM slices WHERE depth > self_dur ORDER BY dur DESC LIMIT 20",
    "SELECT id FROM slices WHERE depth = 1 ORDER BY dur DESC LIMIT 20",
    "SELECT id FROM slices WHERE track_id IN (1, 2) ORDER BY dur DESC LIMIT 20",
    "SELECT id FROM slices WHERE dur > 38000 ORDER BY dur DESC LIMIT 500",
    "SELECT id FROM slices WHERE dur >= 39000 AND name = 'a'",
    "SELECT id FROM slices WHERE dur > 37999.5 AND dur < 39000",
    "SELECT id FROM slices WHERE dur > '38000' OR dur > NULL OR dur > 'x'",
    "SELECT count(*), max(ts) FROM slice WHERE dur > -2 AND dur < 1000",
    "SELECT name, max(id) FROM slice WHERE dur > 30000 GROUP BY name",
    "SELECT id FROM slices ORDER BY dur LIMIT 20",
    "SELECT id FROM slices ORDER BY self_dur DESC LIMIT 20",
    "SELECT id FROM slices ORDER BY dur DESC LIMIT -1 OFFSET 12990",
    "SELECT (SELECT id FROM slices WHERE ts > t.id ORDER BY dur DESC LIMIT 1) FROM tracks t",
};

START_TEST(the_longest_slices_are_those_of_a_plain_table) {
  random_seed(_i);
  check_against_plain_tables(import_repetitive(13000, true), LONGEST[_i]);
}
END_TEST

START_TEST(the_longest_slices_need_no_sorting_by_sqlite) {
  const char *plan =
      rows(import_repetitive(9, false), format("EXPLAIN QUERY PLAN %s", LONGEST[_i]));
  ck_assert_msg(!strstr(plan, "B-TREE"), "SQLite still sorts: %s", plan);
}
END_TEST

START_TEST(args_are_not_read_in_the_order_of_length_unless_few) {
  static const char *const QUERIES[] = {
      "SELECT id FROM slice WHERE thread_dur > dur ORDER BY dur DESC LIMIT 9",
      "SELECT args FROM slices ORDER BY dur DESC LIMIT 5000"};
  Trace *trace = import_repetitive(9, false);
  for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
    ck_assert_ptr_nonnull(
        strstr(rows(trace, format("EXPLAIN QUERY PLAN %s", QUERIES[i])), "B-TREE"));
  }
}
END_TEST

START_TEST(one_track_of_many_is_scanned) {
  Buffer *text = new_buffer();
  for (int i = 0; i < 4000; i++) {
    buffer_add(text, json(format("{'ph':'X','ts':%d,'dur':1,'tid':%d}\n", i, i % 100)));
  }
  Trace *trace = import(buffer_text(text));
  ck_assert(comes_from_totals(trace, "SELECT count(*) FROM slices WHERE 1 GROUP BY track_id"));
  ck_assert(!comes_from_totals(trace, "SELECT count(*) FROM slices WHERE track_id = 5"));
}
END_TEST

TEST_FILE(sql_totals) {
  tcase_add_test(tests, args_are_not_read_in_the_order_of_length_unless_few);
  tcase_add_test(tests, one_track_of_many_is_scanned);
  ADD_EACH(tests, totals_answer_what_they_can, FROM_TOTALS);
  ADD_EACH(tests, totals_leave_the_rest_to_a_scan, FROM_SLICES);
  tcase_add_loop_test(tests, random_queries_give_what_a_plain_table_does, 0, 4);
  tcase_add_test(tests, totals_do_not_add_up_perfettos_unfinished_slices);
  tcase_add_test(tests, a_sum_that_does_not_fit_still_fails);
  tcase_add_test(tests, totals_of_more_groups_than_are_held_at_once);
  ADD_EACH(tests, the_longest_slices_are_those_of_a_plain_table, LONGEST);
  tcase_add_loop_test(tests, the_longest_slices_need_no_sorting_by_sqlite, 0, 4);
}
