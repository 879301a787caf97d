// The table-valued function top.
#include "sql/query.h"
#include "support/readers.h"

// Two functions are called "run".
static Trace *import_profile(void) {
  return import(json(
      "{'$schema':'https://www.speedscope.app/file-format-schema.json','shared':{'frames':["
      "{'name':'main','file':'app.rb','line':3},{'name':'run','file':'/gems/rack.rb'},"
      "{'name':'run','file':'job.rb'},{'name':'7'}]},'profiles':[{'type':'sampled','unit':'none',"
      "'samples':[[0],[0,1],[0,1,2],[3]],'weights':[1,4,2,8]}]}"));
}

static const struct {
  const char *sql;
  const char *rows;
} ANSWERS[] = {
    {"SELECT * FROM top()",
     "['7',null,8,8,null,null,null],['run','/gems/rack.rb',4,6,null,null,null],"
     "['run','job.rb',2,2,null,null,null],['main','app.rb',1,7,null,null,null]"},
    {"SELECT file, line FROM top('by=line', 'search=main')", "['app.rb',3]"},
    {"SELECT name, self FROM top('metric=samples', 'hide=/gems/', 'hide=^7|=')",
     "['main',5],['run',2]"},
    {"SELECT name, self FROM top('collapse-recursion', 'limit=2', 'sort=total', 'wide=0')",
     "['7',8],['main',1]"},
    {"SELECT name, total FROM top('callers_of=run', 'in-file=job.rb')", "['run',2]"},
    {"SELECT self FROM top('preset=rails') WHERE name = 'main'", "[5]"},
    {"SELECT count(*) FROM top('focus=nothing')", "[0]"},
    {"SELECT count(*) FROM top(NULL)", "[0]"},

    {"SELECT self FROM top WHERE name = 'run'", "[4],[2]"},
    {"SELECT self FROM top WHERE name = 7", "[8]"},
    {"SELECT self FROM top WHERE name = 'MAIN' COLLATE NOCASE", "[1]"},
    {"SELECT self FROM top('by=name') WHERE name IN ('run', 'none', NULL) OR name = 'main'"
     " ORDER BY 1",
     "[1],[6]"},
    {"SELECT value, self FROM top('hide=' || value) t, json_each('[\"gems\", \"job\", \"run\"]')"
     " WHERE t.name = 'main'",
     "['gems',5],['job',1],['run',7]"},
    {"SELECT a.file, a.self, b.self FROM top() a LEFT JOIN top('hide=gems') b USING (name, file)"
     " WHERE a.file NOT NULL",
     "['/gems/rack.rb',4,null],['job.rb',2,2],['app.rb',1,5]"},
    {"SELECT (SELECT sum(self) FROM top() t WHERE t.name = f.name),"
     " (SELECT sum(self) FROM top('hide=run') t WHERE t.name = f.name) FROM frames f ORDER BY 1",
     "[1,7],[6,null],[6,null],[8,8]"},
};

START_TEST(top_answers) {
  ck_assert_str_eq(rows(import_profile(), ANSWERS[_i].sql), ANSWERS[_i].rows);
}
END_TEST

static const struct {
  const char *options;
  const char *message;
} MISTAKES[] = {
    {"'samples'", "top has no option 'samples'"},
    {"'width=100'", "top has no option 'width'"},
    {"'base=other'", "a query reads one trace"},
    {"'hide'", "hide needs a value"},
    {"'hide=('", "not a valid regular expression"},
    {"'metric=joy'", "has no metric 'joy'"},
    {"'callers-of=nobody'", "there is no function 'nobody'"},
    {"1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17", "too many arguments"},
};

START_TEST(mistakes_are_explained) {
  Error error = {0};
  try_rows(import_profile(), format("SELECT * FROM top(%s)", MISTAKES[_i].options), &error);
  ck_assert_msg(strstr(error.message, MISTAKES[_i].message), "%s", error.message);
  ck_assert_int_eq(error.code, ERROR_SQL);
}
END_TEST

START_TEST(a_filter_needs_stacks) {
  Error error = {0};
  try_rows(import(fixture("stackprof-graph.dump.gz")), "SELECT * FROM top('hide=x')", &error);
  ck_assert_int_eq(error.code, ERROR_NEEDS_STACKS);
}
END_TEST

static Trace *import_many_names(void) {
  Buffer *text = new_buffer();
  for (int i = 0; i < 20000; i++) buffer_printf(text, "f%d %d\n", i, 1 + i % 2);
  return import(buffer_text(text));
}

static ErrorCode outcome(Trace *trace, const char *sql, QueryOptions options) {
  Error error = {0};
  Query *query = query_start(trace, text_of(sql), options, &error);
  query_destroy(query);
  return error.code;
}

// Each would take minutes if it built or scanned top for every frame.
static const char *const JOINS[] = {
    "SELECT sum(self) FROM frames f CROSS JOIN top() t ON t.name = f.name",
    "SELECT sum((SELECT self FROM top() t WHERE t.name = f.name)) FROM frames f",
};

START_TEST(joins_take_linear_time) {
  Trace *trace = import_many_names();
  QueryOptions options = {.time_limit = 10};
  ck_assert_int_eq(outcome(trace, format("%s; SELECT 1", JOINS[_i]), options), ERROR_NONE);
  ck_assert_str_eq(rows(trace, JOINS[_i]), "[30000]");
}
END_TEST

static bool cancel(void *context, double done) {
  (void)context, (void)done;
  return false;
}

// Only a top that is stopped fails before it finds that there is no such function.
START_TEST(top_stops_with_its_query) {
  Trace *trace = import_profile();
  const char *sql = "SELECT * FROM top('callers-of=nobody'); SELECT 1";
  ck_assert_int_eq(outcome(trace, sql, (QueryOptions){.time_limit = 1e-9}), ERROR_TIME_LIMIT);
  ck_assert_int_eq(outcome(trace, sql, (QueryOptions){.progress.report = cancel}), ERROR_CANCELLED);
}
END_TEST

TEST_FILE(sql_top) {
  ADD_EACH(tests, top_answers, ANSWERS);
  ADD_EACH(tests, mistakes_are_explained, MISTAKES);
  tcase_add_test(tests, a_filter_needs_stacks);
  ADD_EACH(tests, joins_take_linear_time, JOINS);
  tcase_add_test(tests, top_stops_with_its_query);
}
