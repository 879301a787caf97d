#include "analysis/estimate/estimate.h"
#include "analysis/flame.h"
#include "input/lines.h"
#include "support/analyses.h"
#include "support/readers.h"

#define START "events: samples\n"
#define CALL(name, cost) "cfn=" name "\ncalls=1 0\n1 " #cost "\n"
#define MARK "(estimated from a call graph);"

// a and b call c, which calls d.
#define DIAMOND                                                                    \
  START "fn=a\n1 1\n" CALL("c", 30) "fn=b\n" CALL("c", 10) "fn=c\n1 8\n" CALL("d", \
                                                                              32) "fn=d\n1 32\n"

// The exported stacks on one line, without their first frame.
static const char *estimated(Trace *trace, Trace *base, const char *options) {
  Error error = {0};
  Text rest = try_export(analysis_of(trace, base, options), "flamegraph", &error);
  ASSERT_OK(&error);
  Buffer *out = new_buffer();
  while (rest.size) {
    Text line = take_line(&rest);
    if (*line.data == ' ') continue;
    REQUIRE(text_starts_with(line, TEXT(MARK)));
    if (out->size) buffer_add(out, TEXT(", "));
    buffer_add(out, text_after(line, TEXT(MARK).size));
  }
  buffer_pad(out);
  return out->data;
}

static const struct {
  const char *input;
  const char *options;
  const char *stacks;
} CASES[] = {
    {DIAMOND, "", "a 1, a;c 6, a;c;d 24, b;c 2, b;c;d 8"},
    {DIAMOND, "hide=c", "a 7, a;d 24, b 2, b;d 8"},
    {DIAMOND, "focus=b", "b;c 2, b;c;d 8"},
    {DIAMOND, "show-from=c invert=1", "c 8, d;c 32"},
    // Half of b has no recorded caller.
    {START "fn=a\n1 1\n" CALL("b", 5) "fn=b\n1 10\n", "", "a 1, a;b 5, b 5"},
    // Every function has a caller.
    {START "fn=b\n1 6\n" CALL("a", 2) "fn=a\n1 4\n" CALL("b", 7), "", "a 4, a;b 6"},
    // The edge that closes the cycle is the heaviest.
    {START "fn=m\n" CALL("a", 9) "fn=a\n1 4\n" CALL("b", 8) "fn=b\n1 5\n" CALL("a", 90), "",
     "m;a 4, m;a;b 5"},
    {START "fn=a\ncfn=c\ncalls=3 0\n1\nfn=b\ncfn=c\ncalls=1 0\n1\nfn=c\ncfn=d\ncalls=8 0\n1\n",
     "metric=calls", "a;c 3, a;c;d 6, b;c 1, b;c;d 2"},
    // Without a cost on the edges, the counts of calls divide it.
    {START "fn=a\ncfn=c\ncalls=3 0\n1\nfn=b\ncfn=c\ncalls=1 0\n1\nfn=c\n1 8\n", "", "a;c 6, b;c 2"},
};

START_TEST(estimates_a_case) {
  Trace *graph = import(text_of(CASES[_i].input));
  ck_assert_str_eq(estimated(graph, NULL, CASES[_i].options), CASES[_i].stacks);
}
END_TEST

static bool says_estimated(Trace *trace, const char *options) {
  return text_find(exported(trace, "svg", options), TEXT("Estimated flame graph"));
}

START_TEST(joins_and_compares_with_measured_stacks) {
  Trace *graph = import(TEXT(START "fn=a\n1 1\n" CALL("b", 5) "fn=b\n1 5\n"));
  Trace *stacks = import(TEXT("a;b 2\n"));
  Trace *both = MERGE(stacks, graph);
  ck_assert_str_eq(estimated(both, NULL, ""), "a 1, a;b 7");
  ck_assert_str_eq(estimated(stacks, graph, ""), "a 1 0, a;b 5 2");
  ck_assert(says_estimated(both, ""));
  ck_assert(!says_estimated(both, "source=part0"));
}
END_TEST

// Checks that the flame graph adds up to the whole, and that its inverted one starts with each
// function's measured self value. Returns the number of nodes.
static size_t check_sums(Trace *graph) {
  Error error = {0};
  Flame flame;
  REQUIRE(flame_build(&flame, analysis_of(graph, NULL, ""), &error));
  size_t size = call_tree_size(&flame.tree);
  Tally root = profile_tally(&flame.profile, NEW, 0);
  REQUIRE(flame.profile.is_estimated && root.self == 0);
  flame_free(&flame);
  ck_assert_str_eq(format("[%lld]", (long long)root.total),
                   rows(graph, "SELECT sum(self) FROM function_totals WHERE metric_id = 1"));

  REQUIRE(flame_build(&flame, analysis_of(graph, NULL, "invert=1"), &error));
  for (size_t i = 0; i < BUFFER_COUNT(Box, &flame.boxes); i++) {
    const Box *box = BUFFER_ITEMS(Box, &flame.boxes) + i;
    if (box->depth != 1) continue;
    Text name = item_name(&flame.tree.items, box->item);
    ck_assert_str_eq(
        format("[%lld]", (long long)box->sides[NEW].total),
        rows(graph, format("SELECT self FROM function_totals JOIN functions f ON f.id = "
                           "function_id WHERE metric_id = 1 AND name = '%.*s'",
                           (int)name.size, name.data)));
  }
  flame_free(&flame);
  return size;
}

START_TEST(adds_up_on_any_graph) {
  random_seed(_i);
  int count = 2 + (int)random_below(12);
  int64_t bound = _i % 2 ? 10 : 1LL << 57;
  Buffer *file = new_buffer();
  buffer_add(file, TEXT(START));
  for (int id = 0; id < count; id++) {
    buffer_printf(file, "fn=f%d\n1 %lld\n", id, 1 + (long long)random_below(bound));
    for (int64_t calls = random_below(4); calls; calls--) {
      buffer_printf(file, "cfn=f%d\ncalls=1 0\n1 %lld\n", (int)random_below(count),
                    (long long)random_below(bound));
    }
  }
  check_sums(import(buffer_text(file)));
}
END_TEST

// Each function calls all those of the next level, and only the last level has a cost.
static Trace *layered_graph(int levels, int width) {
  Buffer *file = new_buffer();
  buffer_add(file, TEXT(START));
  for (int id = 0; id < levels * width; id++) {
    int level = id / width + 1;
    buffer_printf(file, "fn=f%d\n1 %d\n", id, level == levels ? 999999 * width : 0);
    for (int i = 0; level < levels && i < width; i++) {
      buffer_printf(file, "cfn=f%d\ncalls=1 0\n1 999999\n", level * width + i);
    }
  }
  return import(buffer_text(file));
}

START_TEST(is_bounded_by_exponentially_many_paths) {
  ck_assert_uint_le(check_sums(layered_graph(80, 2)), (size_t)2 * MAX_ESTIMATED_STACKS + 2);
}
END_TEST

START_TEST(is_bounded_in_depth) {
  Trace *chain = layered_graph(2 * MAX_ESTIMATED_DEPTH, 1);
  ck_assert_uint_eq(check_sums(chain), MAX_ESTIMATED_DEPTH + 2);
  ck_assert_str_eq(estimated(chain, NULL, "show-from=f499"), "f499;(other calls) 999999");
}
END_TEST

TEST_FILE(estimate) {
  ADD_EACH(tests, estimates_a_case, CASES);
  tcase_add_test(tests, joins_and_compares_with_measured_stacks);
  tcase_add_loop_test(tests, adds_up_on_any_graph, 0, 16);
  tcase_add_test(tests, is_bounded_by_exponentially_many_paths);
  tcase_add_test(tests, is_bounded_in_depth);
}
