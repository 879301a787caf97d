#include <stdlib.h>
#include <unistd.h>

#include "support/model.h"

static const char *const READABLE[] = {"folded", "pprof", "speedscope", "chrome"};

// NO_TEXT if the export is refused as empty.
static Text exported_if_any(Trace *trace, const char *format_name, const char *options) {
  Error error = {0};
  Text file = try_export(analysis_of(trace, NULL, options), format_name, &error);
  if (error.code != ERROR_NOT_FOUND) ASSERT_OK(&error);
  return file;
}

// The stacks with a frame and a value, as by folded(). Any file that was written must import.
static const char *stacks_in(Text file) {
  Trace *trace = file.data ? import(file) : NULL;
  if (!trace || !strcmp(rows(trace, "SELECT count(*) FROM metrics"), "[0]")) return "";
  const char *name = rows(trace, "SELECT name FROM metrics WHERE is_default");
  const char *stacks = folded(trace, format("%.*s", (int)strlen(name) - 4, name + 2));
  const char *next = strstr(stacks, ", ");
  return *stacks != ' ' ? stacks : next ? next + 2 : "";
}

// The first cell of a query on an exported database.
static const char *cell_in(Text file, const char *sql) {
  if (!file.data) return "";
  Error error = {0};
  const char *path = new_path();
  int fd = file_create(path, &error);
  REQUIRE(file_write(fd, file, &error));
  close(fd);
  sqlite3 *db = db_open_immutable(path, &error);
  sqlite3_stmt *row = db_prepare(db, sql, NO_VALUES, &error);
  if (!db_step(row, &error)) ck_abort_msg("%s", error.message);
  const char *cell = db_column_text(row, 0).data;
  cell = format("%s", cell ? cell : "");
  sqlite3_finalize(row);
  sqlite3_close(db);
  return cell;
}

static const char TABLES_AS_STACKS[] =
    "WITH RECURSIVE paths(id, path) AS (SELECT 0, NULL UNION ALL"
    " SELECT s.id, coalesce(path || ';', '') || name FROM paths"
    " JOIN stacks s ON coalesce(parent_id, 0) = paths.id JOIN frames f ON f.id = frame_id),"
    " costs AS (SELECT stack_id, value FROM samples UNION ALL SELECT stack_id, self_dur FROM "
    "slices)"
    " SELECT group_concat(line, ', ') FROM (SELECT path || ' ' || sum(value) AS line"
    " FROM costs JOIN paths ON id = stack_id GROUP BY path HAVING sum(value) ORDER BY path)";

static int by_key(const void *a, const void *b) {
  return strcmp(((const Sum *)a)->key, ((const Sum *)b)->key);
}

static const char *expected_stacks(const Model *model, const ModelSelection *selection,
                                   bool inverts) {
  int64_t unfiltered;
  Buffer *stacks = filtered_stacks(model, selection, &unfiltered);
  Buffer *sums = new_buffer();
  for (size_t i = 0; i < BUFFER_COUNT(ModelStack, stacks); i++) {
    const ModelStack *stack = BUFFER_ITEMS(ModelStack, stacks) + i;
    const char *path = "";
    for (int j = 0; j < stack->depth; j++) {
      path = format("%s;%s", path, stack->frames[inverts ? stack->depth - 1 - j : j]->name.data);
    }
    if (*path && stack->value) sum_for(sums, path + 1)->sides[NEW].self += (Amount)stack->value;
  }
  if (sums->size) qsort(sums->data, BUFFER_COUNT(Sum, sums), sizeof(Sum), by_key);
  Buffer *out = new_buffer();
  for (size_t i = 0; i < BUFFER_COUNT(Sum, sums); i++) {
    const Sum *sum = BUFFER_ITEMS(Sum, sums) + i;
    buffer_printf(out, "%s%s %d", i ? ", " : "", sum->key, (int)sum->sides[NEW].self);
  }
  buffer_pad(out);
  return out->data;
}

static void check_equal(const char *actual, const char *expected, const char *name,
                        const char *options) {
  if (strcmp(actual, expected) != 0)
    ck_abort_msg("%s %s:\n%.900s\n%.900s", name, options, actual, expected);
}

START_TEST(keeps_the_value_of_every_stack) {
  random_seed(_i);
  Model model = random_model(_i % 2);
  for (int round = 0; round < 8; round++) {
    ModelSelection selection = random_selection();
    selection.by = GROUP_BY_FUNCTION;
    bool inverts = round == 0;
    const char *options = format("%s invert=%d", selection_as_options(&selection), inverts);
    for (size_t i = 0; i < COUNT_OF(READABLE) - inverts; i++) {
      selection.by = i ? GROUP_BY_FUNCTION : GROUP_BY_NAME;
      check_equal(stacks_in(exported_if_any(model.trace, READABLE[i], options)),
                  expected_stacks(&model, &selection, inverts), READABLE[i], options);
    }
    if (inverts) continue;
    check_equal(cell_in(exported_if_any(model.trace, "sqlite", options), TABLES_AS_STACKS),
                expected_stacks(&model, &selection, false), "sqlite", options);
  }
}
END_TEST

// Nanoseconds, within a random Chrome trace.
static const char *random_range(void) {
  int64_t start = random_below(60000);
  return format("start=%d end=%d", (int)start, (int)(start + 10000 + random_below(50000)));
}

START_TEST(keeps_the_totals_of_slices_that_overlap) {
  random_seed(_i);
  Trace *trace = import(random_chrome_trace("", true));
  const char *const options[] = {"", random_range(), "hide=fa", "ignore=fb",
                                 format("show=f[bc] %s", random_range())};
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    const char *expected = stacks_in(exported(trace, "folded", options[i]));
    check_equal(stacks_in(exported(trace, "speedscope", options[i])), expected, "speedscope",
                options[i]);
    if (strstr(options[i], "ignore")) continue;  // in Chrome's format it also sees the annotations
    Trace *again = import(exported(trace, "chrome", options[i]));
    check_equal(stacks_in(exported(again, "folded", "")), expected, "chrome", options[i]);
  }
}
END_TEST

static const char *flows_of(Trace *trace, const char *condition) {
  return rows(
      trace,
      format("SELECT a.name, a.args, b.name, b.args FROM flows JOIN slices a ON a.id = slice_out"
             " JOIN slices b ON b.id = slice_in WHERE %s ORDER BY 1, 2, 3, 4",
             condition));
}

START_TEST(binds_flows_to_the_same_slices) {
  random_seed(_i);
  Trace *trace = import(random_chrome_trace("", false));
  ck_assert_str_ne(flows_of(trace, "1"), "");
  static const char *const SELECTIONS[][2] = {
      {"", "1"},
      {"hide=fa", "'fa' NOT IN (a.name, b.name)"},
      {"thread=^1$", "a.track_id = 1 AND b.track_id = 1"},
      {"start=30500 end=90500",
       "max(a.ts, b.ts) < 90500 AND min(a.ts + a.dur, b.ts + b.dur) > 30500"},
  };
  for (size_t i = 0; i < COUNT_OF(SELECTIONS); i++) {
    Trace *again = import(exported(trace, "chrome", SELECTIONS[i][0]));
    check_equal(flows_of(again, "1"), flows_of(trace, SELECTIONS[i][1]), "chrome",
                SELECTIONS[i][0]);
    ck_assert_str_eq(warning_kinds(again), "");
  }
}
END_TEST

START_TEST(binds_flows_to_slices_with_equal_times_or_no_length) {
  Trace *trace = import(json(
      "[{'ph':'X','name':'outer','ts':1,'dur':5},{'ph':'s','id':1,'ts':1},"
      "{'ph':'X','name':'inner','ts':1,'dur':5},{'ph':'s','id':2,'ts':1},"
      "{'ph':'X','name':'around','tid':2,'ts':0,'dur':9},{'ph':'f','bp':'e','id':2,'tid':2,'ts':8},"
      "{'ph':'X','name':'brief','tid':2,'ts':7,'dur':0},{'ph':'f','bp':'e','id':1,'tid':2,'ts':7}"
      "]"));
  Text file = exported(trace, "chrome", "");
  ck_assert_str_eq(flows_of(import(file), "1"),
                   "['inner','{}','around','{}'],['outer','{}','brief','{}']");
  // Its slice began before the flow did.
  ck_assert_ptr_nonnull(text_find(file, json("'ts':8.999,'id':2,'bp':'e'")));
}
END_TEST

static const char *const RECORDINGS[] = {"torch.json.gz", "node-trace.json.gz", "viztracer.json.gz",
                                         "clang.json.gz"};

START_TEST(writes_a_chrome_trace_as_it_was) {
  static const char *const QUERIES[] = {
      "SELECT ts, dur, self_dur, s.name, category, depth, json(args), kind, tid FROM slices s"
      " JOIN tracks k ON k.id = track_id LEFT JOIN threads t ON t.id = thread_id"
      " WHERE kind <> 'async' ORDER BY 1, 2, 4, 6, 7",
      "SELECT ts, dur, s.name, json(args) FROM slices s JOIN tracks k ON k.id = track_id"
      " WHERE kind = 'async' ORDER BY 1, 2, 3, 4",
      "SELECT ts, name, value FROM counters JOIN tracks k ON k.id = track_id ORDER BY 1, 2",
      "SELECT ts, bytes, address, heap FROM allocations",
      "SELECT pid, p.name, labels, tid, t.name FROM threads t JOIN processes p ON p.id = "
      "process_id ORDER BY 1, 4",
      "SELECT label, clock_base FROM sources",
  };
  Trace *trace = import(fixture(RECORDINGS[_i]));
  Trace *again = import(exported(trace, "chrome", ""));
  for (size_t i = 0; i < COUNT_OF(QUERIES); i++) {
    check_equal(rows(again, QUERIES[i]), rows(trace, QUERIES[i]), "chrome", QUERIES[i]);
  }
  check_equal(flows_of(again, "1"), flows_of(trace, "1"), "chrome", "flows");
  ck_assert_str_eq(warning_kinds(again), "");
}
END_TEST

static const char *const PROFILES[] = {"go-cpu.pb.gz",
                                       "go-heap.pb.gz",
                                       "stackprof-wall.dump.gz",
                                       "memory-gc-line.Rprof.gz",
                                       "app.cpuprofile.gz",
                                       "app.heapprofile.gz",
                                       "callgraph-pid.perf.txt.gz",
                                       "pyinstrument.speedscope.json.gz"};

START_TEST(keeps_the_totals_of_real_profiles) {
  Trace *trace = import(fixture(PROFILES[_i]));
  const char *options = "by=name sort=name show=.";
  for (size_t i = 1; i < COUNT_OF(READABLE); i++) {
    Error error = {0};
    Text file = try_export(analysis_of(trace, NULL, ""), READABLE[i], &error);
    if (strstr(error.message, "chrome holds time, not live_bytes")) continue;
    ASSERT_OK(&error);
    check_equal(top_of(import(file), options), top_of(trace, options), READABLE[i], PROFILES[_i]);
  }
}
END_TEST

START_TEST(writes_every_source_of_a_mixed_merge) {
  Trace *slices = import(json("[{'ph':'X','name':'a','ts':0,'dur':0.005}]"));
  Trace *samples = import(TEXT("b 3\n"));
  Trace *again =
      import(exported(_i ? MERGE(slices, samples) : MERGE(samples, slices), "chrome", ""));
  ck_assert_str_eq(top_of(again, ""), "a 5 5, b 3 3");
  ck_assert_str_eq(rows(again, "SELECT count(DISTINCT pid) FROM processes"), "[2]");
}
END_TEST

START_TEST(writes_samples_whose_metric_is_duration) {
  Trace *slices = import(json("[{'ph':'X','name':'a','ts':0,'dur':0.005}]"));
  Trace *samples = import(exported(slices, "pprof", ""));
  ck_assert_str_eq(stacks_in(exported(samples, "chrome", "")), "a 5");
}
END_TEST

START_TEST(writes_samples_beside_slices_only_if_those_take_no_time) {
  Trace *trace =
      import(json(format("{'traceEvents':[{'ph':'X','name':'a','pid':1,'tid':1,'ts':9,'dur':%d}],"
                         "'stackFrames':{'1':{'name':'b'}},'samples':[{'tid':1,'ts':0,'sf':1},{'"
                         "tid':1,'ts':2,'sf':1}]}",
                         _i)));
  ck_assert_str_eq(
      rows(import(exported(trace, "chrome", "")), "SELECT DISTINCT name FROM slices ORDER BY 1"),
      _i ? "['a']" : "['a'],['b']");
}
END_TEST

START_TEST(keeps_a_free_with_the_thread_that_allocated) {
  Trace *trace =
      import(json("[{'ph':'i','name':'[memory]','tid':1,'ts':0,'args':{'Bytes':8,'Addr':1}},"
                  "{'ph':'i','name':'[memory]','tid':2,'ts':1,'args':{'Bytes':-8,'Addr':1}}]"));
  const char *sql = "SELECT group_concat(bytes) FROM allocations";
  ck_assert_str_eq(cell_in(exported(trace, "sqlite", "thread=^1$"), sql), "8,-8");
  ck_assert_str_eq(cell_in(exported(trace, "sqlite", "thread=^2$"), sql), "");
}
END_TEST

START_TEST(keeps_null_apart_from_empty_text_in_tables) {
  Trace *trace = import(json("[{'ph':'X','ts':0,'dur':1},"
                             "{'ph':'X','ts':2,'dur':1,'name':'','cat':''},"
                             "{'ph':'X','ts':4,'dur':1,'name':''},"
                             "{'ph':'X','ts':6,'dur':1,'cat':'c'}]"));
  const char *sql = "SELECT group_concat(ifnull(name, '-') || '/' || ifnull(category, '-'), ' ')"
                    " FROM slices";
  ck_assert_str_eq(format("['%s']", cell_in(exported(trace, "sqlite", ""), sql)), rows(trace, sql));
}
END_TEST

START_TEST(leaves_out_the_call_graphs_of_other_sources) {
  Trace *graph = import(fixture("stackprof-graph.dump.gz"));
  ck_assert_str_eq(
      cell_in(exported(MERGE(graph, graph), "sqlite", "source=part1"),
              "SELECT group_concat(source_id) FROM (SELECT source_id FROM function_totals"
              " UNION SELECT source_id FROM call_edges)"),
      "2");
}
END_TEST

START_TEST(writes_a_comparison_where_the_format_can) {
  Trace *trace = import(TEXT("a 5\nb 1\nc 2\n"));
  Trace *base = import(TEXT("a 2\nb 3\nc 2\n"));
  static const char *const FORMATS[] = {"folded", "pprof", "speedscope", "chrome", "sqlite"};
  for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
    Error error = {0};
    Text file = try_export(analysis_of(trace, base, ""), FORMATS[i], &error);
    ck_assert_int_eq(error.code, i < 2 ? ERROR_NONE : ERROR_USAGE);
    if (file.data) ck_assert_str_eq(stacks_in(file), "a 3, b -2");
  }
}
END_TEST

START_TEST(takes_a_deep_stack_through_everything) {
  const char *slices = repeated("{'ph':'X','name':'f','ts':0,'dur':0.007},", 50000);
  Trace *trace =
      import(_i ? json(format("[%s]", slices)) : text_of(format("%sf 7\n", repeated("f;", 49999))));
  trace = MERGE(trace);
  ck_assert_str_eq(top_of(trace, "callers-of=f"), "f 7 7");
  ck_assert_str_eq(stacks_of(trace, "collapse-recursion focus=f prune-from=f"), "f 7");
  for (size_t i = 0; i < COUNT_OF(READABLE); i++) {
    Trace *again = import(exported(trace, READABLE[i], ""));
    ck_assert_str_eq(rows(again, "SELECT max(depth) FROM stacks"), "[49999]");
    ck_assert_str_eq(top_of(again, ""), "f 7 7");
  }
  ck_assert_str_eq(cell_in(exported(trace, "sqlite", ""), "SELECT max(depth) FROM stacks"),
                   "49999");
  ck_assert_ptr_nonnull(text_find(exported(trace, "svg", "invert"), TEXT("</svg>")));
}
END_TEST

START_TEST(groups_the_callers_of_very_deep_stacks_in_pprof) {
  enum { DEPTH = 17000 };
  Buffer *events = new_buffer();
  random_seed(1);
  for (int i = 0; i < DEPTH; i++) {
    buffer_printf(events, "{'ph':'X','name':'f%d','ts':%d,'dur':%d},", (int)random_below(50), i,
                  2 * (DEPTH - i));
  }
  buffer_pad(events);
  Trace *trace = import(json(format("[%s]", events->data)));
  Text packed = exported(trace, "pprof", "");
  Trace *copy = import(packed);
  ck_assert_str_eq(top_of(copy, ""), top_of(trace, ""));
  // The copy has more stacks, because a grouped caller is an inlined frame and a leaf is not.
  ck_assert_str_eq(rows(copy, "SELECT count(DISTINCT depth), max(depth) FROM stacks WHERE id IN"
                              " (SELECT stack_id FROM samples)"),
                   "[17000,16999]");
}
END_TEST

START_TEST(refuses_stacks_that_cannot_fit_in_pprof) {
  Buffer *events = new_buffer();
  for (int i = 0; i < 66000; i++) buffer_printf(events, "{'ph':'B','name':'f','ts':%d},", i);
  buffer_pad(events);
  Trace *trace = import(json(format("[%s]", events->data)));
  Error error = {0};
  try_export(analysis_of(trace, NULL, "invert"), "pprof", &error);
  ck_assert_int_eq(error.code, ERROR_USAGE);
  ck_assert_ptr_nonnull(strstr(error.message, "2 GiB"));
  ck_assert_str_eq(stacks_in(exported(trace, "pprof", "collapse-recursion")), "f 65999000");
}
END_TEST

static const char *const SAMPLE_SUMS =
    "SELECT m.name, unit, is_default, f.name, line, category, depth, e.key, e.value, sum(s.value)"
    " FROM samples s JOIN metrics m ON m.id = metric_id JOIN stacks k ON k.id = stack_id"
    " JOIN frames f ON f.id = frame_id LEFT JOIN json_each(labels) e ON e.key != 'cpu_unit'"
    " GROUP BY 1, 4, 5, 6, 7, 8, 9 HAVING sum(s.value)";

static const char *const LABELLED[] = {"go-cpu.pb.gz", "go-heap.pb.gz",
                                       "callgraph-pid.perf.txt.gz"};

START_TEST(keeps_labels_and_inlining_in_pprof) {
  Trace *trace = import(fixture(LABELLED[_i]));
  Trace *again = import(exported(trace, "pprof", ""));
  check_equal(rows(again, SAMPLE_SUMS), rows(trace, SAMPLE_SUMS), "pprof", LABELLED[_i]);
}
END_TEST

START_TEST(writes_more_labels_than_it_holds_to_pprof) {
  Buffer *records = new_buffer();
  for (int i = 1; i <= 270000; i++) {
    buffer_printf(records, "app 1 [000] %d.000000: sched:sched_wakeup: id=%d\n", i, i);
  }
  Trace *again = import(exported(import(buffer_text(records)), "pprof", "metric=samples"));
  ck_assert_str_eq(
      rows(again, "SELECT sum(value) FROM samples WHERE labels ->> 'payload' = 'id=' || id"),
      "[270000]");
}
END_TEST

TEST_FILE(export) {
  tcase_add_loop_test(tests, keeps_the_value_of_every_stack, 0, 8);
  tcase_add_loop_test(tests, keeps_the_totals_of_slices_that_overlap, 0, 4);
  tcase_add_loop_test(tests, binds_flows_to_the_same_slices, 0, 6);
  tcase_add_test(tests, binds_flows_to_slices_with_equal_times_or_no_length);
  ADD_EACH(tests, writes_a_chrome_trace_as_it_was, RECORDINGS);
  ADD_EACH(tests, keeps_the_totals_of_real_profiles, PROFILES);
  tcase_add_loop_test(tests, writes_every_source_of_a_mixed_merge, 0, 2);
  tcase_add_test(tests, writes_samples_whose_metric_is_duration);
  tcase_add_loop_test(tests, writes_samples_beside_slices_only_if_those_take_no_time, 0, 2);
  tcase_add_test(tests, keeps_a_free_with_the_thread_that_allocated);
  tcase_add_test(tests, keeps_null_apart_from_empty_text_in_tables);
  tcase_add_test(tests, leaves_out_the_call_graphs_of_other_sources);
  tcase_add_test(tests, writes_a_comparison_where_the_format_can);
  tcase_add_loop_test(tests, takes_a_deep_stack_through_everything, 0, 2);
  tcase_add_test(tests, groups_the_callers_of_very_deep_stacks_in_pprof);
  tcase_add_test(tests, refuses_stacks_that_cannot_fit_in_pprof);
  ADD_EACH(tests, keeps_labels_and_inlining_in_pprof, LABELLED);
  tcase_add_test(tests, writes_more_labels_than_it_holds_to_pprof);
}
