#include "support/analyses.h"

#define SLICE(name, category, tid, ts, dur)                                                     \
  "{'ph':'X','name':'" name "','cat':'" category "','tid':" #tid ",'ts':" #ts "e-3,'dur':" #dur \
  "e-3}\n"

static const char TRACE[] = SLICE("step", "user_annotation", 1, 0, 100)
    SLICE("linear", "cpu_op", 1, 10, 60) SLICE("hook", "python", 1, 20, 40)
        SLICE("mm", "cpu_op", 1, 30, 20) SLICE("launch", "cuda_runtime", 1, 35, 5)
            SLICE("step", "gpu_user_annotation", 7, 40, 50) SLICE("gemm", "kernel", 7, 40, 30)
                SLICE("joined", "a, kernel,c++", 8, 0, 7)
                    SLICE("other", "kernel2,my_kernel,Kernel,cc", 8, 10, 9);

// The options, top's rows and the folded stacks.
static const char *const CASES[][3] = {
    {"category=kernel", "gemm 30 30, joined 7 7", "gemm 30, joined 7"},
    {"category=c++", "joined 7 7", "joined 7"},
    {"category=a,cuda_runtime category=Kernel", "other 9 9, joined 7 7, launch 5 5",
     "launch 5, joined 7, other 9"},
    {"category=gpu_user_annotation", "step 20 50", "step 20, step;(other categories) 30"},
    {"category=cpu_op", "linear 20 60, mm 15 20",
     "linear 20, linear;(other categories) 20, linear;mm 15, linear;mm;(other categories) 5"},
    {"category=cpu_op start=38 end=55", "mm 10 12, linear 0 17",
     "linear;(other categories) 5, linear;mm 10, linear;mm;(other categories) 2"},
    // The other filters see frames of all categories.
    {"category=cpu_op hide=launch|hook", "linear 40 60, mm 20 20", "linear 40, linear;mm 20"},
    {"category=cpu_op hide=mm", "linear 20 60", "linear 20, linear;(other categories) 40"},
    {"category=cpu_op focus=launch", "linear 0 5, mm 0 5", "linear;mm;(other categories) 5"},
    {"category=cpu_op show-from=hook", "mm 15 20", "mm 15, mm;(other categories) 5"},
    {"category=cpu_op prune-from=hook", "linear 20 60", "linear 20, linear;(other categories) 40"},
};

START_TEST(keeps_the_frames_of_its_categories) {
  Trace *trace = import(json(TRACE));
  const char *options = CASES[_i][0];
  ck_assert_str_eq(top_of(trace, options), CASES[_i][1]);
  ck_assert_str_eq(stacks_of(trace, options), CASES[_i][2]);
  ck_assert_str_eq(folded(import(exported(trace, "pprof", options)), "duration"),
                   folded(import(exported(trace, "folded", options)), "samples"));
}
END_TEST

START_TEST(an_export_of_events_keeps_the_durations) {
  Trace *trace = import(json(TRACE));
  Trace *copy = import(exported(trace, _i ? "chrome" : "speedscope", "category=cpu_op"));
  ck_assert_str_eq(rows(copy, "SELECT name, dur FROM slices ORDER BY ts"),
                   "['linear',60],['mm',20]");
}
END_TEST

START_TEST(a_callee_row_has_the_other_categories) {
  ck_assert_str_eq(top_of(import(json(TRACE)), "category=cpu_op callees-of=mm"),
                   "(other categories) 5 5");
}
END_TEST

START_TEST(applies_to_both_sides_of_a_comparison) {
  Trace *base =
      import(json(SLICE("mm", "cpu_op", 1, 0, 12) SLICE("launch", "cuda_runtime", 1, 1, 1)));
  ck_assert_str_eq(changes_of(import(json(TRACE)), base, "category=cpu_op"),
                   "linear 20 60, mm 4 8");
}
END_TEST

// The sum of slices' durations counts a recursive call twice, so totals are of the outermost.
START_TEST(agrees_with_sql_on_a_recording) {
  static const char *const CATEGORIES[] = {"cpu_op", "python_function", "user_annotation"};
  Trace *trace = example_trace();
  const char *category = CATEGORIES[_i];
  const char *top = rows(
      trace, format("SELECT name, self, total, count FROM top('category=%s', 'by=name') ORDER BY 1",
                    category));
  const char *slices = rows(
      trace,
      format(
          "SELECT name, sum(self_dur), sum(dur * NOT EXISTS (SELECT 1 FROM ancestor_slice(s.id) a"
          " WHERE a.name = s.name AND a.category = s.category)), count(*) FROM slices s"
          " WHERE category = '%s' GROUP BY 1 ORDER BY 1",
          category));
  REQUIRE(*top && !strcmp(top, slices));
}
END_TEST

TEST_FILE(category) {
  ADD_EACH(tests, keeps_the_frames_of_its_categories, CASES);
  tcase_add_loop_test(tests, an_export_of_events_keeps_the_durations, 0, 2);
  tcase_add_test(tests, a_callee_row_has_the_other_categories);
  tcase_add_test(tests, applies_to_both_sides_of_a_comparison);
  tcase_add_loop_test(tests, agrees_with_sql_on_a_recording, 0, 3);
}
