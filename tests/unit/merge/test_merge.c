#include "merge/source_names.h"
#include "support/model.h"

#define ON_TRACK " JOIN tracks k ON k.id = e.track_id JOIN sources s ON s.id = k.source_id"
#define ON_THREAD                                                                       \
  " JOIN threads t ON t.id = e.thread_id JOIN processes p ON p.id = t.process_id JOIN " \
  "sources s ON s.id = p.source_id"
#define NAME_OF(stack) \
  "(SELECT name FROM stacks x JOIN frames f ON f.id = frame_id WHERE x.id = " stack ")"

// What one source `s` holds, without any id, and on its own clock.
static const char *const CONTENTS[] = {
    "SELECT e.ts - clock_shift, dur, self_dur, e.name, category, depth, unfinished, args, k.kind,"
    " overflow_of IS NULL, (SELECT args FROM slices WHERE id = e.parent_id) FROM slices e" ON_TRACK,
    "SELECT e.args, (SELECT args FROM slices WHERE id = slice_in) FROM flows"
    " JOIN slices e ON e.id = slice_out" ON_TRACK,
    "SELECT e.args, (SELECT group_concat(slice_out - slice_in) FROM flows WHERE slice_in = e.id),"
    " (SELECT count(*) FROM flows a JOIN flows b USING (id)"
    "  WHERE a.slice_in = e.id AND b.slice_out = a.slice_out) FROM slices e" ON_TRACK,
    "SELECT ts - clock_shift, value, k.name FROM counters e" ON_TRACK,
    "SELECT ts - clock_shift, tid, pid, bytes, address, heap, " NAME_OF("stack_id") ", " NAME_OF(
        "origin_stack_id") " FROM allocations e" ON_THREAD,
    "SELECT ts - clock_shift, tid, value, e.labels, (SELECT name FROM metrics WHERE id = "
    "metric_id),"
    " " NAME_OF("stack_id") " FROM samples e" ON_THREAD,
    "SELECT kind, count FROM warnings e JOIN sources s ON s.id = source_id",
    "SELECT key, value FROM metadata e JOIN sources s ON s.id = source_id",
};

static const char *contents(Trace *trace, const char *sql, size_t source) {
  return rows(trace, format("SELECT * FROM (%s WHERE s.id = %zu) ORDER BY 1, 2", sql, source));
}

static void check_source(Trace *merge, size_t source, Trace *part) {
  for (size_t i = 0; i < COUNT_OF(CONTENTS); i++) {
    if (strcmp(contents(merge, CONTENTS[i], source), contents(part, CONTENTS[i], 1)) != 0) {
      ck_abort_msg("source %zu differs in %s", source, CONTENTS[i]);
    }
  }
}

static void check_totals(Trace *merge, const char *source, Trace *part, const char *options) {
  const char *expected = top_of(part, format("sort=name by=name %s", options));
  if (strstr(expected, "has no metric")) return;
  REQUIRE(
      !strcmp(top_of(merge, format("sort=name by=name source=%s %s", source, options)), expected));
}

START_TEST(keeps_all_of_its_parts) {
  enum { PART_COUNT = 4 };
  random_seed(_i);
  Trace *parts[PART_COUNT] = {
      import(random_chrome_trace("'baseTimeNanoseconds':1700000000000007000,", true)),
      import(random_chrome_trace("'baseTimeNanoseconds':1700000000000005000,", false)),
      random_model(false).trace,
      import(random_chrome_trace("'baseTimeNanoseconds':1700000000000000000,", true)),
  };
  Trace *merge =
      _i % 2 ? merge_of(parts, PART_COUNT) : MERGE(MERGE(parts[0], parts[1], parts[2]), parts[3]);
  ck_assert_str_eq(rows(merge, "SELECT clock_shift FROM sources"), "[7000],[5000],[0],[0]");
  ck_assert_str_eq(rows(merge, "SELECT start_ts = (SELECT min(ts) FROM slices),"
                               " end_ts = (SELECT max(ts + dur) FROM slices) FROM trace_bounds"),
                   "[1,1]");
  for (size_t i = 0; i < PART_COUNT; i++) check_source(merge, i + 1, parts[i]);
  static const char *const OPTIONS[] = {"metric=duration",   "metric=duration start=0",
                                        "metric=time",       "metric=alloc_bytes",
                                        "metric=live_bytes", "at=peak"};
  for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
    check_totals(merge, "part0$", parts[0], OPTIONS[i]);
    check_totals(merge, "part2", parts[2], OPTIONS[i]);
  }
}
END_TEST

START_TEST(keeps_real_recordings) {
  enum { PART_COUNT = 5 };
  Trace *parts[PART_COUNT] = {import(fixture("go-heap.pb.gz")),
                              import(fixture("memory-gc-line.Rprof.gz")),
                              import(fixture("app.heapprofile.gz")), example_trace(),
                              import(fixture("stackprof-wall.dump.gz"))};
  Trace *merge = merge_of(parts, PART_COUNT);
  static const char *const OPTIONS[] = {"metric=duration", "metric=time", "metric=alloc_space",
                                        "metric=alloc_bytes", "metric=live_bytes"};
  for (size_t i = 0; i < PART_COUNT; i++) {
    check_source(merge, i + 1, parts[i]);
    for (size_t j = 0; j < COUNT_OF(OPTIONS); j++) {
      check_totals(merge, format("part%zu", i), parts[i], OPTIONS[j]);
    }
  }
}
END_TEST

START_TEST(gives_no_part_the_unused_args_of_another) {
  Trace *first =
      import(json("[{'ph':'X','ts':0,'dur':1,'args':{'a':1}},{'ph':'E','ts':2,'args':{'b':2}}]"));
  Trace *second = import(json("[{'ph':'X','ts':0,'dur':1,'args':{'c':3}}]"));
  ck_assert_str_eq(
      rows(MERGE(MERGE(first, first), second), "SELECT key FROM slices, json_each(args)"),
      "['a'],['a'],['c']");
}
END_TEST

START_TEST(keeps_parents_across_blocks) {
  Trace *small = import(json("[{'ph':'X','name':'small','ts':0,'dur':1}]"));
  Buffer *text = new_buffer();
  buffer_add(text, TEXT("[{'ph':'X','name':'all','ts':0,'dur':20000}"));
  for (int i = 0; i < 9000; i++)
    buffer_printf(text, ",{'ph':'X','name':'tick','ts':%d,'dur':1}", 2 * i);
  buffer_pad(text);
  ck_assert_str_eq(
      rows(MERGE(small, import(json(text->data))),
           "SELECT parent_id, count(*), sum(self_dur) FROM slices WHERE id > 1 GROUP BY 1"),
      "[null,1,11000000],[2,9000,9000000]");
}
END_TEST

#define SPEEDSCOPE(file, unit, weight)                                                           \
  import(json("{'shared':{'frames':[{'name':'f','file':'" file "'}]},'profiles':[{'unit':'" unit \
              "','samples':[[0]],'weights':[" #weight "]}]}"))

START_TEST(converts_units_and_keeps_namesakes_apart) {
  Trace *merge = MERGE(SPEEDSCOPE("x", "seconds", 2), SPEEDSCOPE("y", "microseconds", 3),
                       SPEEDSCOPE("x", "milliseconds", 5));
  ck_assert_str_eq(top_of(merge, ""), "f 2005000000 2005000000, f 3000 3000");
}
END_TEST

// A pprof profile with one sample of the metric "m", in a unit of one letter.
static Trace *profile_in(char unit) {
  char bytes[] = "\x0a\x04\x08\x01\x10\x02\x12\x02\x10\x07\x32\x00\x32\x01m\x32\x01?";
  bytes[sizeof bytes - 2] = unit;
  return import((Text){bytes, sizeof bytes - 1});
}

START_TEST(keeps_units_apart_that_it_cannot_convert) {
  Trace *x = profile_in('x');
  Trace *y = profile_in('y');
  const char *sql =
      "SELECT name, sum(value) FROM samples JOIN metrics m ON m.id = metric_id GROUP BY 1";
  ck_assert_str_eq(rows(MERGE(x, x), sql), "['m',14]");
  ck_assert_str_eq(rows(MERGE(x, y, x), sql), "['m/x',14],['m/y',7]");
  ck_assert_str_eq(rows(MERGE(MERGE(x, y), x), sql), "['m/x',14],['m/y',7]");
}
END_TEST

static const struct {
  const char *part;
  const char *sources[3];
  const char *expected;
} PARTS[] = {
    {"run", {"a", "b"}, " run/a run/b"},
    {"run", {"a", "b"}, " run#2/a run#2/b"},
    {"run#3", {"a"}, " run#3"},
    {"run", {"a", "a"}, " run#4/a run#4/a#2"},
    {"x.zip", {"x.zip/a"}, " x.zip/a"},
    {"x.zip", {"x.zip/a", "x.zip.old/a"}, " x.zip#2/a x.zip#2/x.zip.old/a"},
    {"a.json", {"before renaming"}, " a.json"},
    {"a.json", {"a.json"}, " a.json#2"},
    {NULL, {"c", "run/a"}, " c run/a#2"},
};

START_TEST(names_every_source_apart) {
  SourceNames names = {0};
  Error error = {0};
  for (size_t i = 0; i < COUNT_OF(PARTS); i++) {
    const char *const *sources = PARTS[i].sources;
    source_names_begin_part(&names, text_of(PARTS[i].part), sources[1] ? 2 : 1, &error);
    const char *actual = "";
    for (; *sources; sources++) {
      Text name = source_names_add(&names, text_of(*sources), &error);
      actual = format("%s %.*s", actual, (int)name.size, name.data);
    }
    ck_assert_str_eq(actual, PARTS[i].expected);
  }
  ASSERT_OK(&error);
  source_names_free(&names);
}
END_TEST

TEST_FILE(merge) {
  tcase_add_test(tests, names_every_source_apart);
  tcase_add_loop_test(tests, keeps_all_of_its_parts, 0, 4);
  tcase_add_test(tests, keeps_real_recordings);
  tcase_add_test(tests, gives_no_part_the_unused_args_of_another);
  tcase_add_test(tests, keeps_parents_across_blocks);
  tcase_add_test(tests, converts_units_and_keeps_namesakes_apart);
  tcase_add_test(tests, keeps_units_apart_that_it_cannot_convert);
}
