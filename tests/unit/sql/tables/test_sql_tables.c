// The virtual tables, and Perfetto's names for them.
#include "base/limits.h"
#include "sql/advice.h"
#include "sql/sandbox.h"
#include "support/support.h"

static Trace *import_several_blocks(void) {
  Buffer *text = new_buffer();
  for (int i = 0; i < 10000; i++) {
    int ts = i / 3;
    int tid = i % 7 == 0;
    buffer_add(text,
               json(format("{'ph':'X','ts':%d,'dur':%d,'tid':%d,'bind_id':%d,'flow_%s':true}\n"
                           "{'ph':'C','ts':%d,'args':{'%d':%d}}\n",
                           ts, i % 5000 ? (int)random_below(3) : 1500, tid, i / 2,
                           i % 2 ? "in" : "out", ts, tid, i)));
  }
  return import(buffer_text(text));
}

static const char *random_constraint(const char *column, int64_t range, int64_t unit) {
  static const char *const OPERATORS[] = {"=", "=", "<", "<=", ">", ">="};
  static const char *const SPELLINGS[] = {"%d",   "%d",  "%d",    "%d.0",      "%d.5",
                                          "'%d'", "-%d", "%de30", "NULL + %d", "'x%d'"};
  const char *value =
      format(SPELLINGS[random_below(COUNT_OF(SPELLINGS))], (int)(random_below(range) * unit));
  if (!random_below(8)) return format("%s IN (%s, 2, 4097)", column, value);
  return format("%s %s %s", column, OPERATORS[random_below(COUNT_OF(OPERATORS))], value);
}

static const struct {
  const char *table;
  struct {
    const char *name;
    int64_t range;
    int64_t unit;
  } columns[4];
} SEARCHED[] = {
    {"slices", {{"id", 10002, 1}, {"ts", 3400, 1000}, {"track_id", 4, 1}, {"parent_id", 40, 1}}},
    {"counters", {{"id", 10002, 1}, {"ts", 3400, 1000}, {"track_id", 6, 1}, {"id", 3, 4096}}},
    {"flows", {{"id", 5002, 1}, {"slice_out", 10002, 1}, {"slice_in", 10002, 1}, {"id", 3, 4096}}},
};

START_TEST(constraints_select_what_a_plain_table_would) {
  Trace *trace = import_several_blocks();
  const char *table = SEARCHED[_i].table;
  Buffer *sql = new_buffer();
  buffer_printf(sql, "CREATE TEMP TABLE plain AS SELECT * FROM %s; SELECT NULL WHERE 0", table);
  for (int round = 0; round < 400; round++) {
    const char *where = "1";
    for (int64_t count = 1 + random_below(3); count; count--) {
      int64_t i = random_below(4);
      where = format("%s AND %s", where,
                     random_constraint(SEARCHED[_i].columns[i].name, SEARCHED[_i].columns[i].range,
                                       SEARCHED[_i].columns[i].unit));
    }
    const char *order = SEARCHED[_i].columns[random_below(2)].name;
    const char *pattern = "(SELECT group_concat(%s) FROM (SELECT * FROM %s WHERE %s ORDER BY %s))";
    buffer_printf(sql, " UNION ALL SELECT %d WHERE %s IS NOT %s", round,
                  format(pattern, order, table, where, order),
                  format(pattern, order, "plain", where, order));
  }
  ck_assert_str_eq(rows(trace, sql->data), "");
}
END_TEST

static const char *const GROUP_BY_NAME[] = {
    "SELECT name, sum(dur), sum(self_dur), min(ts), sum(id * track_id) FROM %s GROUP BY name",
    "SELECT name, sum(parent_id), max(depth), sum(stack_id), max(category) FROM %s GROUP BY name",
    "SELECT name, id, max(ts) FROM %s WHERE ts > 9000 AND track_id = 1 GROUP BY name",
    "SELECT name, max(args) FROM %s GROUP BY name",
    "SELECT name, count(*) FROM %s GROUP BY name ORDER BY name DESC",
    "SELECT name, count(*) FROM %s GROUP BY name ORDER BY 2, 1 LIMIT 2",
    "SELECT lower(name), count(*) FROM %s GROUP BY name COLLATE NOCASE",
    "SELECT s.name, count(*) FROM tracks t JOIN %s s ON s.track_id = t.id GROUP BY s.name",
    "SELECT (SELECT count(*) FROM %s WHERE ts > t.id GROUP BY name LIMIT 2, 1) FROM tracks t",
    "SELECT count(*), sum(id) FROM %s WHERE name = 'b'",
    "SELECT count(*), sum(id) FROM %s WHERE name = 'b' COLLATE NOCASE",
    "SELECT count(*), sum(id) FROM %s WHERE name = 7 AND ts < 5000000",
    "SELECT count(*), sum(id) FROM %s WHERE name = ''",
    "SELECT count(*), sum(id) FROM %s WHERE name IN ('a', 'rare', 'absent')",
    "SELECT (SELECT count(*) FROM %s WHERE name = f.name) FROM frames f",
};

START_TEST(names_select_and_group_as_in_a_plain_table) {
  static const char *const NAMES[] = {"'b'", "'a'",  "'B'", "'ab'",
                                      "''",  "null", "'7'", "'\\u00e9'"};
  Buffer *text = new_buffer();
  for (int i = 0; i < 9000; i++) {
    buffer_add(
        text,
        json(format("{'ph':'X','ts':%d,'dur':%d,'tid':%d,'cat':'c%d','name':%s,'args':{'i':%d}}\n",
                    i, (int)random_below(9), i % 9 == 0, i % 3,
                    i % 8000 ? NAMES[random_below(COUNT_OF(NAMES))] : "'rare'", i)));
  }
  Trace *trace = import(buffer_text(text));
  for (size_t i = 0; i < COUNT_OF(GROUP_BY_NAME); i++) {
    ck_assert_str_eq(rows(trace, format(GROUP_BY_NAME[i], "slices")),
                     rows(trace, format("CREATE TEMP TABLE plain AS SELECT * FROM slices; %s",
                                        format(GROUP_BY_NAME[i], "plain"))));
  }
  const char *plan =
      rows(trace, format("EXPLAIN QUERY PLAN %s", format(GROUP_BY_NAME[0], "slices")));
  ck_assert_msg(!strstr(plan, "B-TREE"), "SQLite still sorts: %s", plan);
}
END_TEST

// A join that scanned its inner table for each outer row would take quadratic time.
static const char *const JOINS[] = {
    "slices a CROSS JOIN slices inner_table ON inner_table.id = a.parent_id",
    "slices a CROSS JOIN slice inner_table ON inner_table.parent_id = a.id",
    "thread_track a CROSS JOIN slice inner_table ON inner_table.track_id = a.id",
    "slices a CROSS JOIN flow ON slice_in = a.id",
    "slices a CROSS JOIN flow ON slice_out = a.id",
    "slices a CROSS JOIN counter ON counter.ts BETWEEN a.ts AND a.ts + a.dur",
    "slices a CROSS JOIN slice inner_table ON inner_table.thread_dur = a.dur",
    "slices a CROSS JOIN counters c ON c.value IS a.dur",
    "slice a CROSS JOIN args ON args.arg_set_id IS a.arg_set_id",
    "slice a CROSS JOIN args ON args.id = a.dur",
};

START_TEST(joins_use_constraints) {
  Trace *trace = import(json("[{'ph':'i','ts':1}]"));
  const char *plan = rows(trace, format("EXPLAIN QUERY PLAN SELECT * FROM %s", JOINS[_i]));
  ck_assert_msg(strrchr(plan, ':')[1] != '\'', "the inner table has an empty plan: %s", plan);
}
END_TEST

// SQLite offers each of these conditions to a table that must not filter by it.
static const struct {
  const char *from;
  const char *count;
} MISLEADING[] = {
    {"slices s LEFT JOIN threads ON s.name LIKE '%b'", "[3]"},
    {"slices s LEFT JOIN threads ON s.name REGEXP 'b'", "[3]"},
    {"slices s LEFT JOIN threads ON s.name <> 'a'", "[3]"},
    {"slices s LEFT JOIN threads ON s.category IS NOT NULL", "[3]"},
    {"args a LEFT JOIN threads ON a.key GLOB '*x'", "[2]"},
    {"slices WHERE (name, depth) IN (SELECT 'A' COLLATE NOCASE, 0)", "[1]"},
    {"slices WHERE name = 'b' OR name = 'A' COLLATE NOCASE", "[2]"},
    {"args WHERE (key, 1) IN (SELECT 'ARGS.X' COLLATE NOCASE, 1)", "[1]"},
    {"frames WHERE (name, 1) IN (SELECT 'A' COLLATE NOCASE, 1)", "[1]"},
};

START_TEST(misleading_constraints_drop_no_rows) {
  Trace *trace =
      import(json("[{'ph':'i','ts':1,'name':'a','args':{'x':1,'y':2}},"
                  "{'ph':'i','ts':2,'name':'b','cat':'c'},{'ph':'i','ts':3,'name':'c'}]"));
  ck_assert_str_eq(rows(trace, format("SELECT count(*) FROM %s", MISLEADING[_i].from)),
                   MISLEADING[_i].count);
}
END_TEST

// Lookups by id get an index once they keep missing the cache of blocks. The blob hashes like 7.
START_TEST(an_index_of_ids_finds_no_other_id) {
  Buffer *text = new_buffer();
  for (int i = 0; i < 20000; i++) {
    buffer_printf(text, "{\"ph\":\"X\",\"ts\":%d,\"dur\":1,\"tid\":%d}\n", i, i % 100);
  }
  Trace *trace = import(buffer_text(text));
  Limits usual = limits;
  limits.query_memory = 4 << 20;
  ck_assert_str_eq(
      rows(trace, "SELECT count(b.ts + b.self_dur) FROM slices a CROSS JOIN slices b"
                  " ON b.id = iif(a.id <= 2000, a.id * 200 % 20000 + 1, CAST('7' AS BLOB))"),
      "[2000]");
  limits = usual;
}
END_TEST

// The advice also shows that an index, and not a scan for each row, answers an equality.
static const struct {
  const char *condition;
  const char *advice;
} LOOPS[] = {
    {"+b.dur = a.dur", ". It scanned slices 39 times"},
    {"b.unfinished = a.unfinished", ". It looked up slices 39 times, and found about"},
    {"b.ts = a.ts AND b.self_dur = a.self_dur", ". To read fewer events"},
    {"b.self_dur = a.id + 0.5", ". To read fewer events"},
};

START_TEST(a_timeout_names_the_loop_that_caused_it) {
  SqlSession session = {.trace = import_several_blocks()};
  sqlite3 *db = sandbox_open(&session, &session.error);
  db_exec(db,
          format("SELECT (SELECT count(*) FROM slices b WHERE %s) FROM slices a LIMIT 40",
                 LOOPS[_i].condition),
          &session.error);
  ASSERT_OK(&session.error);
  sqlite3_close(db);
  Error timeout = {.code = ERROR_TIME_LIMIT};
  advise_on_timeout(&session, NULL, &timeout);
  ck_assert_msg(strstr(timeout.message, LOOPS[_i].advice), "%s", timeout.message);
}
END_TEST

static const struct {
  const char *sql;
  const char *rows;
} PERFETTO[] = {
    {"SELECT count(*) FROM (SELECT '1' AS n) JOIN slice ON id = n WHERE typeof(n) = 'text'", "[1]"},
    {"SELECT extract_arg('1', 'args.External id'), extract_arg(1.5, 'args.External id')",
     "[7,null]"},
    {"SELECT p.name, t.name, is_main_thread, s.name, cat FROM slice s JOIN thread_track tt ON "
     "s.track_id = tt.id JOIN thread t USING (utid) JOIN process p USING (upid) ORDER BY ts",
     "['app','main',1,'op','cpu'],['app','main',1,'bare',null]"},
    {"SELECT key, flat_key, value_type, int_value, string_value, real_value, display_value FROM "
     "slice JOIN args USING (arg_set_id)",
     "['args.External id','args.External id','int',7,null,null,'7'],"
     "['args.grid[0][0]','args.grid','real',null,null,0.5,'0.5'],"
     "['args.grid[1].on','args.grid.on','bool',1,null,null,'true'],"
     "['args.a.b','args.a.b','string',null,'x\\n',null,'x\\n'],"
     "['args.none','args.none','null',null,null,null,null]"},
    {"SELECT extract_arg(arg_set_id, 'args.External id'), extract_arg(arg_set_id, 'args.a.b'),"
     " extract_arg(arg_set_id, 'args.a'), extract_arg(arg_set_id, NULL), arg_set_id IS NULL,"
     " thread_ts, thread_dur FROM slice WHERE track_id = 1",
     "[7,'x\\n',null,null,0,3000,2000],[null,null,null,null,1,null,null]"},
    {"SELECT name, value FROM counter c JOIN counter_track t ON t.id = track_id",
     "['heap used',4.0]"},
    {"SELECT t.name, pid FROM slice JOIN process_track t ON t.id = track_id JOIN process"
     " USING (upid)",
     "['get',1]"},
};

START_TEST(sql_written_for_perfetto_runs) {
  Trace *trace = import(json(
      "[{'ph':'X','pid':1,'tid':1,'ts':1,'dur':5,'tts':3,'tdur':2,'name':'op','cat':'cpu','args':"
      "{'External id':7,'grid':[[0.5],{'on':true},[]],'a':{'b':'x\\n'},'none':null}},"
      "{'ph':'X','pid':1,'tid':1,'ts':2,'dur':1,'name':'bare','args':{}},"
      "{'ph':'C','pid':1,'ts':1,'name':'heap','args':{'used':4}},"
      "{'ph':'n','pid':1,'ts':1,'name':'get','id':1},"
      "{'ph':'M','pid':1,'name':'process_name','args':{'name':'app'}},"
      "{'ph':'M','pid':1,'tid':1,'name':'thread_name','args':{'name':'main'}}]"));
  ck_assert_str_eq(rows(trace, PERFETTO[_i].sql), PERFETTO[_i].rows);
}
END_TEST

TEST_FILE(sql_tables) {
  ADD_EACH(tests, constraints_select_what_a_plain_table_would, SEARCHED);
  tcase_add_test(tests, names_select_and_group_as_in_a_plain_table);
  ADD_EACH(tests, joins_use_constraints, JOINS);
  ADD_EACH(tests, misleading_constraints_drop_no_rows, MISLEADING);
  tcase_add_test(tests, an_index_of_ids_finds_no_other_id);
  ADD_EACH(tests, a_timeout_names_the_loop_that_caused_it, LOOPS);
  ADD_EACH(tests, sql_written_for_perfetto_runs, PERFETTO);
}
