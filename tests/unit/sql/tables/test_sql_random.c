// Random queries on random traces, compared with plain SQLite on the exported tables.
#include <stdlib.h>
#include <unistd.h>

#include "base/pattern.h"
#include "export/rows.h"
#include "sql/query.h"
#include "support/analyses.h"
#include "support/pick.h"

static int below(int bound) { return (int)random_below(bound); }

// Names that differ only in case, or that spell one number in several ways, test comparisons.
static const char *random_name(bool has_numerals) {
  if (has_numerals && !below(20)) return PICK("'7.0'", "' 7'", "'1e1'");
  return below(3) ? PICK("'a'", "'A'", "'ab'", "'a_b'", "'b '", "'b'", "''", "null", "'7'", "'10'",
                         "'\\u00e9'")
                  : format("'n%d'", below(60));
}

// The first track has two blocks.
static Trace *random_trace(bool has_numerals) {
  Buffer *text = new_buffer();
  for (int i = 0; i < 5200; i++) {
    const char *args =
        below(4) ? format("{'k':%s,'n':%d}", PICK("7", "7.5", "'7'", "'a'", "10", "null"), i / 3)
                 : "{}";
    buffer_add(text,
               json(format("{'ph':'%s','ts':%d,'dur':%d,'tid':%d,'name':%s,'cat':%s,'args':%s,"
                           "'bind_id':%d,'flow_%s':%s}\n",
                           i % 1700 == 5 ? "B" : "X", i, 3 - i % 4 + (i % 4 ? 0 : below(2)),
                           i % 40 < 36 ? 0 : i / 40 % 3 + 1, random_name(has_numerals),
                           PICK("'a'", "'c'", "'C'", "null"), args, i / 2, i % 2 ? "in" : "out",
                           i % 16 < 2 ? "true" : "false")));
    if (i % 10) continue;
    buffer_add(text, json(format("{'ph':'C','ts':%d,'args':{'%d':%d%s}}\n", i, below(2), below(12),
                                 PICK("", ".5"))));
  }
  return import(buffer_text(text));
}

// Each query is generated twice from one seed: for traced, and for plain SQLite.
static bool is_for_plain;

static const struct {
  const char *name;
  const char *columns[12];
} TABLES[] = {
    {"slices",
     {"id", "ts", "dur", "self_dur", "name", "name", "category", "track_id", "depth", "parent_id",
      "stack_id", "args"}},
    {"slice",
     {"id", "ts", "dur", "dur", "name", "name", "category", "cat", "track_id", "depth", "parent_id",
      "arg_set_id"}},
    {"counters", {"id", "ts", "track_id", "value"}},
    {"flows", {"id", "slice_out", "slice_in"}},
    {"frames", {"id", "function_id", "name", "category"}},
    {"stacks", {"id", "parent_id", "frame_id", "depth"}},
};

enum { SLICES, PERFETTO_SLICE };

typedef struct {
  int table;
  const char *alias;
} AliasedTable;

static AliasedTable random_source(const char *alias) {
  return (AliasedTable){below(below(3) ? 2 : COUNT_OF(TABLES)), alias};
}

static const char *from(AliasedTable source) {
  return format("%s %s", TABLES[source.table].name, source.alias);
}

static const char *random_column(AliasedTable source) {
  const char *name = NULL;
  while (!name) name = TABLES[source.table].columns[below(COUNT_OF(TABLES->columns))];
  return format("%s.%s", source.alias, name);
}

static const char *random_term(AliasedTable source) {
  if (source.table > PERFETTO_SLICE || below(10)) return random_column(source);
  const char *key = PICK("k", "n");
  return source.table == SLICES || is_for_plain
             ? format("json_extract(%s.args, '$.%s')", source.alias, key)
             : format("extract_arg(%s.arg_set_id, 'args.%s')", source.alias, key);
}

static bool is_text(const char *term) { return strstr(term, "name") || strstr(term, "cat"); }

static const char *random_value(const char *term) {
  if (!below(8)) return PICK("NULL", "7", "7.0", "'7'", "2.5", "'x'", "-1", "x'61'", "1e30");
  if (is_text(term)) {
    return PICK("'a'", "'A'", "'ab'", "'b'", "''", "'c'", "'n3'", "'7'", "lower('A')",
                "'b' COLLATE RTRIM", "'a' COLLATE NOCASE");
  }
  int number = below(below(2) ? 5 : 5000);
  return format("%d", strstr(term, "ts") || strstr(term, "dur") ? number * 1000 : number);
}

static const char *random_condition(AliasedTable source) {
  const char *term = random_term(source);
  const char *value = random_value(term);
  const char *other = random_value(term);
  switch (below(is_text(term) ? 9 : 6)) {
    case 0:
      return format("%s %s (%s, %s, 2)", term, below(5) ? "IN" : "NOT IN", value, other);
    case 1:
      return format(PICK("%s IN (%s, %s)", "%s IN (SELECT %s UNION SELECT %s)",
                         "%s BETWEEN %s AND %s", "(%1$s = %2$s OR %1$s > %3$s)"),
                    term, value, other);
    case 2:
      return format(PICK("%s IS NULL", "%s IS NOT NULL", "%s IN (SELECT id FROM tracks)",
                         "(%s, 1) IN (SELECT name, 1 FROM frames)"),
                    term);
    case 6:
      return format("%s %s", term,
                    PICK("LIKE 'a%'", "LIKE '%B%'", "LIKE 'a_b'", "LIKE 'a!_b' ESCAPE '!'",
                         "LIKE 7", "LIKE 'N' || '1%'", "NOT LIKE 'n%'", "LIKE NULL", "LIKE '_'"));
    case 7:
      return format(
          "%s %s", term,
          PICK("GLOB 'a*'", "GLOB 'n[1-3]?'", "GLOB '*'", "REGEXP '^a'", "REGEXP '(?i)c$'",
               "REGEXP ''", "COLLATE NOCASE > 'A'", "COLLATE NOCASE = 'C'", "COLLATE RTRIM = 'b'"));
    default:
      return format("%s %s %s", term, PICK("=", "=", "<", "<=", ">", ">=", "<>", "IS", "IS NOT"),
                    value);
  }
}

static const char *random_conditions(AliasedTable source) {
  const char *all = "1";
  for (int count = below(3); count; count--)
    all = format("%s AND %s", all, random_condition(source));
  return all;
}

static const char *random_link(AliasedTable outer, AliasedTable inner) {
  const char *column = random_column(inner);
  const char *value = random_term(outer);
  if (outer.table == inner.table && below(3)) value = format("%s%s", outer.alias, column + 1);
  const char *other = random_column(outer);
  if (below(2)) return format("%s = %s", column, value);
  return format(PICK("%s IS %s", "%s = +%s", "%s = %s || ''", "%s = %s + 0.0",
                     "%s = %s COLLATE NOCASE", "%s IN (%s, %s)", "%s LIKE %s"),
                column, value, other);
}

static const char *random_join_condition(AliasedTable outer, AliasedTable inner) {
  const char *all = random_link(outer, inner);
  if (!below(3)) all = format("%s AND %s", all, random_link(outer, inner));
  if (!below(3)) {
    const char *column = random_column(inner);
    all = format("%s AND %s > %s", all, column, random_column(outer));
  }
  if (!below(3)) all = format("%s AND %s", all, random_condition(outer));
  return format("%s AND %s", all, random_conditions(inner));
}

// The outer table has enough rows for an index to be built.
static const char *random_join(void) {
  AliasedTable outer = random_source("a");
  AliasedTable inner = below(2) ? (AliasedTable){outer.table, "b"} : random_source("b");
  const char *on = random_join_condition(outer, inner);
  const char *sums = format("count(*), sum(b.id), max(%s)", random_term(inner));
  const char *some =
      format("a.id IN (SELECT id FROM %s ORDER BY id * 7919 %% 101, id LIMIT 16)", from(outer));
  if (!below(3)) {
    return format("SELECT a.id, (SELECT json_array(%s) FROM %s WHERE %s) FROM %s WHERE %s", sums,
                  from(inner), on, from(outer), some);
  }
  return format("SELECT a.id, %s FROM %s %s JOIN %s ON %s WHERE %s GROUP BY a.id", sums,
                from(outer), PICK("", "CROSS", "LEFT"), from(inner), on, some);
}

static const char *random_terms(AliasedTable source, bool has_directions, const char **names) {
  const char *terms = NULL;
  for (int count = 1 + below(2) * below(3); count; count--) {
    const char *term = random_term(source);
    const char *direction = has_directions ? PICK("", " DESC", " DESC", " NULLS LAST") : "";
    *names = terms ? format("%s, %s", *names, term) : term;
    terms = format("%s%s%s%s", terms ? terms : "", terms ? ", " : "", term, direction);
  }
  return terms;
}

// Rows that tie must not differ, so the order either ends with the id or has all that is selected.
static const char *random_order(void) {
  AliasedTable source = random_source("a");
  const char *names;
  const char *terms = random_terms(source, true, &names);
  if (below(2)) {
    terms = format("%s, a.id", terms);
    names = format("a.id, %s", random_term(source));
  }
  const char *where = below(3) ? format("WHERE %s", random_conditions(source)) : "";
  return format("SELECT %s FROM %s %s ORDER BY %s %s", names, from(source), where, terms,
                PICK("", "LIMIT 1", "LIMIT 20", "LIMIT 5 OFFSET 1200"));
}

static const char *random_grouping(void) {
  AliasedTable source = random_source("a");
  const char *names;
  const char *terms = random_terms(source, false, &names);
  const char *term = random_term(source);
  const char *order = below(2) || is_for_plain ? format("ORDER BY %s", terms) : "";
  return format("SELECT %s, count(*), sum(a.id), min(%s) FROM %s WHERE %s GROUP BY %s %s", terms,
                term, from(source), random_conditions(source), terms, order);
}

static const char *random_total(void) {
  AliasedTable source = random_source("a");
  const char *join = source.table == PERFETTO_SLICE && !below(4)
                         ? "JOIN args g ON g.arg_set_id = a.arg_set_id AND g.key = 'args.n'"
                           " AND g.int_value < 900"
                         : "";
  const char *condition = random_condition(source);
  return format("SELECT count(*), sum(a.id) FROM %s %s WHERE %s AND %s", from(source), join,
                condition, random_conditions(source));
}

static const char *random_query(int seed, bool for_plain) {
  static const char *(*const KINDS[])(void) = {random_join, random_order, random_grouping,
                                               random_total};
  random_seed(seed);
  is_for_plain = for_plain;
  return KINDS[below(COUNT_OF(KINDS))]();
}

static void regexp(sqlite3_context *context, int argc, sqlite3_value **argv) {
  (void)argc;
  Error error = {0};
  Pattern *pattern = sqlite3_get_auxdata(context, 0);
  bool is_new = !pattern;
  if (is_new) pattern = pattern_create(text_of((const char *)sqlite3_value_text(argv[0])), &error);
  Text text = text_of((const char *)sqlite3_value_text(argv[1]));
  if (text.data) sqlite3_result_int(context, pattern_matches(pattern, text, &error));
  if (is_new) sqlite3_set_auxdata(context, 0, pattern, (void (*)(void *))pattern_destroy);
}

static sqlite3 *open_export(Trace *trace) {
  static const char PERFETTO_TABLES[] =
      "CREATE TEMP TABLE slice (id INTEGER PRIMARY KEY, ts INTEGER, dur INTEGER, name TEXT,"
      " category TEXT, cat TEXT, track_id INTEGER, depth INTEGER, parent_id INTEGER,"
      " arg_set_id INTEGER, args TEXT);"
      "INSERT INTO slice SELECT id, ts, iif(unfinished, -1, dur), name, category, category,"
      " track_id, depth, parent_id, iif(args = '{}', NULL, id), args FROM slices;"
      "CREATE TEMP TABLE args AS SELECT s.id AS arg_set_id, 'args.' || key AS key,"
      " iif(type = 'integer', atom, NULL) AS int_value FROM slices s, json_each(s.args)";
  Error error = {0};
  const char *path = new_path();
  int fd = file_create(path, &error);
  REQUIRE(file_write(fd, exported(trace, "sqlite", ""), &error));
  close(fd);
  sqlite3 *db = db_open_immutable(path, &error);
  db_exec(db, PERFETTO_TABLES, &error);
  ASSERT_OK(&error);
  sqlite3_create_function(db, "regexp", 2, SQLITE_UTF8, NULL, regexp, NULL, NULL);
  return db;
}

static void write_plain_rows(sqlite3 *db, const char *sql, Buffer *out, Error *error) {
  sqlite3_stmt *row = db_prepare(db, sql, NO_VALUES, error);
  RowWriter writer = {.format = ROWS_JSON};
  Value cells[8];
  int count = sqlite3_column_count(row);
  for (int i = 0; i < count; i++) cells[i] = string_value(sqlite3_column_name(row, i));
  for (rows_write(&writer, cells, (size_t)count, out); db_step(row, error);) {
    for (int i = 0; i < count; i++) cells[i] = db_column(row, i);
    rows_write(&writer, cells, (size_t)count, out);
  }
  rows_finish(&writer, NULL, out);
  rows_free(&writer);
  sqlite3_finalize(row);
}

static void check_query(Trace *trace, sqlite3 *plain, int seed) {
  Error error = {0};
  Buffer expected = {0};
  Buffer actual = {0};
  write_plain_rows(plain, random_query(seed, true), &expected, &error);
  const char *sql = random_query(seed, false);
  Query *query = query_start(trace, text_of(sql), (QueryOptions){.format = ROWS_JSON}, &error);
  if (query) query_write(query, &actual, SIZE_MAX, &error);
  query_destroy(query);
  if (error_occurred(&error)) ck_abort_msg("%s: %s", sql, error.message);
  REQUIRE(buffer_pad(&expected) && buffer_pad(&actual));
  const char *wanted = strstr(expected.data, "\"rows\":");
  const char *got = strstr(actual.data, "\"rows\":");
  if (strcmp(wanted, got) != 0) ck_abort_msg("%s gave %.500s, not %.500s", sql, got, wanted);
  BUFFERS_FREE(&expected, &actual);
}

// QUERIES=5000 in the environment makes this a longer search.
START_TEST(answers_equal_those_of_plain_sqlite) {
  const char *setting = getenv("QUERIES");
  int count = setting ? (int)strtol(setting, NULL, 10) : 50;
  random_seed(_i);
  Trace *trace = random_trace(_i % 2);
  sqlite3 *plain = open_export(trace);
  for (int i = 0; i < count; i++) check_query(trace, plain, 2 * i + _i);
  sqlite3_close(plain);
}
END_TEST

TEST_FILE(sql_random) { tcase_add_loop_test(tests, answers_equal_those_of_plain_sqlite, 0, 2); }
