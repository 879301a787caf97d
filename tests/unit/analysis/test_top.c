#include "analysis/top.h"
#include "support/model.h"

#define SLICE(name, category, tid, ts, dur) \
  "{'ph':'X','name':'" name "','cat':'" category "','tid':" #tid ",'ts':" #ts ",'dur':" #dur "},"

static const char PYTORCH[] = "[" SLICE("PyTorch Profiler (0)", "Trace", 9, 0, 0.1)
    SLICE("enter", "py", 1, 0, 0.004) SLICE("step", "user_annotation", 1, 0.002, 0.05)
        SLICE("mark", "user_annotation", 1, 0.06, 0.007)
            SLICE("step", "gpu_user_annotation", 7, 0, 0.05)
                SLICE("gemm", "kernel", 7, 0.01, 0.02) "]";

static const struct {
  const char *input;  // as for json()
  const char *options;
  const char *rows;
} CASES[] = {
    {"a;b;a;b 1\na 2\n", "", "a 2 3, b 1 1"},
    {"a;b 3\na 1\nc 2\n", "sort=total", "a 1 4, b 3 3, c 2 2"},
    {"c 3\nb 1\na 2\n", "sort=name limit=2", "a 2 2, b 1 1"},
    {"a;b 3\na 1\nc 2\n", "search=[ac]", "c 2 2, a 1 4"},
    {"a;f;g 1\nb;f 2\nb;f;b;f 4\n", "callers-of=f", "b 6 6, a 0 1"},
    {"f;a;g 1\nf;a;f;a 2\nf;b 4\n", "callees-of=f", "b 4 4, a 2 3"},
    {"a 1\n", "callers-of=z", "there is no function 'z'; give its exact name"},
    {"a 1\n", "callers-of=a callees-of=a", "ask for callers or for callees, not both"},
    {"<f at 0x1> 1\n<f at 0x2> 2\n", "", "<f> 3 3"},
    {"<f at 0x1> 1\n<f at 0x2> 2\n", "by=name", "<f at 0x2> 2 2, <f at 0x1> 1 1"},
    {"a 9007199254740993\na;b 2\n", "", "a 9007199254740993 9007199254740995, b 2 2"},
    {"a 0.5\na;b 0.25\n", "", "a 0.5 0.75, b 0.25 0.25"},
    {PYTORCH, "", "gemm 20 20, mark 7 7, enter 4 4"},
    {PYTORCH, "start=2 end=15", "gemm 5 5, enter 2 2"},
    {PYTORCH, "start=15 end=15", ""},
    {"[" SLICE("gemm", "kernel", 7, 0, 0.02) SLICE("step", "gpu_user_annotation", 7, 0, 0.02) "]",
     "", "gemm 20 20"},
    {PYTORCH, "thread=^7$", "gemm 20 20"},
    {"[{'ph':'C','name':'c','ts':0,'args':{'v':1}}]", "",
     "the trace has nothing to add up: no samples, allocations or slices on threads"},
};

START_TEST(tabulates_a_case) {
  ck_assert_str_eq(top_of(import(json(CASES[_i].input)), CASES[_i].options), CASES[_i].rows);
}
END_TEST

START_TEST(reads_a_call_graph_as_far_as_it_goes) {
  Trace *graph =
      import(json("{'version':1.2,'mode':'object','samples':5,'frames':{"
                  "'1':{'name':'a','file':'x.rb','total_samples':5,'samples':2,'edges':{'2':3}},"
                  "'2':{'name':'b','file':'x.rb','total_samples':3,'samples':3}}}"));
  ck_assert_str_eq(top_of(graph, ""), "b 3 3, a 2 5");
  ck_assert_str_eq(top_of(graph, "callers-of=b"), "a null 3");
  ck_assert_str_eq(top_of(graph, "callees-of=a"), "b null 3");
  ck_assert_str_eq(top_of(graph, "by=file"), "x.rb 5 null");
  ck_assert_str_eq(top_of(MERGE(graph, graph), ""), "b 6 6, a 4 10");
  ck_assert_str_eq(top_of(MERGE(graph, graph), "source=part1"), "b 3 3, a 2 5");
  ck_assert_ptr_nonnull(strstr(top_of(graph, "hide=a"), "raw: true"));
  static const char *const FORMATS[] = {"folded", "pprof", "speedscope", "chrome"};
  for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
    Error error = {0};
    try_export(analysis_of(graph, NULL, ""), FORMATS[i], &error);
    ck_assert_int_eq(error.code, ERROR_NEEDS_STACKS);
  }
}
END_TEST

// Four samples of main, main, f, g, f, g, f, f, f.
START_TEST(counts_recursion_once_in_a_call_graph) {
  Trace *graph = import(
      json("{'version':1.2,'mode':'object','samples':4,'frames':{"
           "'1':{'name':'main','file':'x.rb','total_samples':4,'samples':0,'edges':{'4':4}},"
           "'4':{'name':'main','file':'y.rb','total_samples':4,'samples':0,'edges':{'2':4}},"
           "'2':{'name':'f','file':'x.rb','total_samples':4,'samples':4,'edges':{'2':8,'3':8}},"
           "'3':{'name':'g','file':'x.rb','total_samples':4,'samples':0,'edges':{'2':8}}}}"));
  ck_assert_str_eq(top_of(graph, "callers-of=f"), "f null 4, g null 4, main null 4");
  ck_assert_str_eq(top_of(graph, "callees-of=f"), "f null 4, g null 4");
  ck_assert_str_eq(top_of(graph, "by=name search=main"), "main 0 4");
  ck_assert_str_eq(top_of(MERGE(graph, graph), "callees-of=f"), "f null 8, g null 8");
}
END_TEST

typedef enum { PLAIN, CALLERS, CALLEES } View;

// The row that the frame at `at` counts in, or NULL. The pivot is "fb".
static const char *row_at(const ModelSelection *selection, View view, const ModelStack *stack,
                          int at) {
  if (view == PLAIN) return frame_key(selection, stack->frames[at]);
  if (!at || !text_equal(stack->frames[view == CALLERS ? at : at - 1]->name, TEXT("fb")))
    return NULL;
  return frame_key(selection, stack->frames[view == CALLERS ? at - 1 : at]);
}

static int64_t add_rows(const Model *model, const ModelSelection *selection, View view, int side,
                        Buffer *sums) {
  int64_t unfiltered;
  Buffer *stacks = filtered_stacks(model, selection, &unfiltered);
  for (size_t i = 0; i < BUFFER_COUNT(ModelStack, stacks); i++) {
    const ModelStack *stack = BUFFER_ITEMS(ModelStack, stacks) + i;
    const char *keys[MAX_MODEL_DEPTH];
    for (int at = 0; at < stack->depth; at++) {
      bool is_leaf = at == stack->depth - 1;
      keys[at] = row_at(selection, view, stack, at);
      if (!keys[at] || !(stack->value || (is_leaf && stack->count))) continue;
      bool is_first = true;
      for (int j = 0; j < at; j++) is_first &= !keys[j] || strcmp(keys[j], keys[at]) != 0;
      Tally *tally = &sum_for(sums, keys[at])->sides[side];
      if (is_first) tally->total += (Amount)stack->value;
      if (is_leaf) tally->self += (Amount)stack->value;
      if (is_leaf) tally->count += stack->count;
    }
  }
  return unfiltered;
}

static bool rounds_to(Amount exact, Value cell) {
  return cell.type == VALUE_INTEGER && fabsl(exact - amount_of(cell)) < 0.5001;
}

static bool row_agrees(const Value *cells, const Sum *sum, Amount scale, bool has_base,
                       bool counts) {
  enum { SELF = 2, TOTAL, COUNT, BASE_SELF, NEW_SELF, BASE_TOTAL, NEW_TOTAL };
  Tally new = sum->sides[NEW];
  Tally base = sum->sides[BASE];
  return rounds_to(scale * new.self - base.self, cells[SELF]) &&
         rounds_to(scale * new.total - base.total, cells[TOTAL]) &&
         (counts ? rounds_to((Amount)(new.count - base.count), cells[COUNT])
                 : cells[COUNT].type == VALUE_NULL) &&
         (!has_base ||
          (rounds_to(base.self, cells[BASE_SELF]) && rounds_to(scale * new.self, cells[NEW_SELF]) &&
           rounds_to(base.total, cells[BASE_TOTAL]) &&
           rounds_to(scale * new.total, cells[NEW_TOTAL])));
}

static void check_top(const Model *model, const Model *base, const ModelSelection *selection,
                      View view) {
  static const char *const VIEWS[] = {"", "callers-of=fb", "callees-of=fb"};
  Buffer *sums = new_buffer();
  int64_t total = add_rows(model, selection, view, NEW, sums);
  int64_t base_total = base ? add_rows(base, selection, view, BASE, sums) : 0;
  bool normalizes = base_total && total && random_below(2);
  Amount scale = normalizes ? (Amount)base_total / (Amount)total : 1;
  size_t row_count = BUFFER_COUNT(Sum, sums);

  Error error = {0};
  Top top;
  const char *options = format("%s limit=0 normalize=%d %s", selection_as_options(selection),
                               normalizes, VIEWS[view]);
  bool ok = top_build(&top, analysis_of(model->trace, base ? base->trace : NULL, options), &error);
  if (!ok && (error.code != ERROR_NOT_FOUND || row_count))
    ck_abort_msg("%s: %s", options, error.message);
  if (top_row_count(&top) != row_count) ck_abort_msg("other rows for %s", options);
  Amount previous = INFINITY;
  for (size_t i = 0; i < row_count; i++) {
    Value cells[MAX_TOP_COLUMNS];
    top_row(&top, i, cells);
    const char *key = item_key(selection, &top.tree.items, BUFFER_ITEMS(ItemId, &top.order)[i]);
    if (!row_agrees(cells, sum_for(sums, key), scale, base, model->of_slices)) {
      ck_abort_msg("%s differs for %s", key, options);
    }
    Amount sorted = fabsl(amount_of(cells[view == PLAIN ? 2 : 3]));
    REQUIRE(sorted <= previous + normalizes);
    previous = sorted;
  }
  top_free(&top);
}

START_TEST(agrees_with_stacks_that_are_spelled_out) {
  random_seed(_i);
  Model model = random_model(_i % 2);
  Model base = random_model(_i % 2);
  for (int round = 0; round < 40; round++) {
    ModelSelection selection = random_selection();
    selection.is_comparison = random_below(2);
    bool has_functions = selection.by != GROUP_BY_FILE && selection.by != GROUP_BY_MODULE;
    check_top(&model, selection.is_comparison ? &base : NULL, &selection,
              has_functions ? (View)random_below(3) : PLAIN);
  }
}
END_TEST

START_TEST(clips_slices_across_blocks) {
  enum { COUNT = 3 * BLOCK_ROWS };
  Buffer *text = new_buffer();
  buffer_printf(text, "[{'ph':'X','name':'all','ts':0,'dur':%d}", 2 * COUNT);
  for (int i = 0; i < COUNT; i++)
    buffer_printf(text, ",{'ph':'X','name':'tick','ts':%d,'dur':1}", 2 * i);
  buffer_pad(text);
  Trace *trace = import(json(text->data));
  const char *range = "start=9000500 end=21000250";
  const char *expected = "all 6000000 11999750, tick 5999750 5999750";
  ck_assert_str_eq(top_of(trace, range), expected);
  ck_assert_str_eq(top_of(import(exported(trace, "chrome", range)), ""), expected);
  // These ranges hold most blocks, so the remaining blocks are subtracted from the totals.
  ck_assert_str_eq(top_of(trace, "start=500 end=24575500"),
                   "all 12287500 24575000, tick 12287500 12287500");
  ck_assert_str_eq(top_of(trace, "start=-1 end=99999999"), top_of(trace, ""));
  ck_assert_str_eq(rows(trace, "SELECT name, count FROM top('start=2000', 'sort=name')"),
                   "['all',1],['tick',12287]");
}
END_TEST

START_TEST(compares_builds_in_different_directories) {
  static const char RECORD[] = "app 1 1.000000: %d cpu-clock:\n\t1 run (/%s/app)\n\n";
  Trace *base = import(text_of(format(RECORD, 100, "old")));
  Trace *trace = import(text_of(format(RECORD, 130, "new")));
  Text stacks = try_export(analysis_of(trace, base, "by=module"), "folded", &(Error){0});
  ck_assert(text_equal(stacks, TEXT("app 30\n")));
}
END_TEST

// Each thread has a block of its own.
START_TEST(adds_up_many_blocks_side_by_side) {
  enum { THREADS = 1000 };
  Buffer *text = new_buffer();
  for (int i = 0; i < THREADS; i++) {
    buffer_printf(text, "%c{'ph':'X','name':'%s','tid':%d,'ts':%d,'dur':%d}", i ? ',' : '[',
                  i % 2 ? "odd" : "even", i, 10 * i, 1 + i % 2);
  }
  Trace *trace = import(json(text->data));
  ck_assert_str_eq(top_of(trace, "start=1000000 end=5000000"),
                   "odd 400000 400000, even 200000 200000");
  ck_assert_str_eq(top_of(trace, "start=2000000 end=8000000"),
                   "odd 600000 600000, even 300000 300000");

  // The stacks of a block in the midst of them.
  sqlite3 *db = db_open(trace->path.text, SQLITE_OPEN_READWRITE, &(Error){0});
  ck_assert(db_exec(db,
                    format("DELETE FROM _columns WHERE id = %d", 300 * BLOCK_COLUMNS + SLICE_STACK),
                    &(Error){0}));
  sqlite3_close(db);
  ck_assert_ptr_nonnull(strstr(top_of(open_trace(trace->path.text), "start=1000000 end=5000000"),
                               "a stack that is missing"));
}
END_TEST

TEST_FILE(top) {
  tcase_add_test(tests, compares_builds_in_different_directories);
  ADD_EACH(tests, tabulates_a_case, CASES);
  tcase_add_test(tests, reads_a_call_graph_as_far_as_it_goes);
  tcase_add_test(tests, counts_recursion_once_in_a_call_graph);
  tcase_add_loop_test(tests, agrees_with_stacks_that_are_spelled_out, 0, 8);
  tcase_add_test(tests, clips_slices_across_blocks);
  tcase_add_test(tests, adds_up_many_blocks_side_by_side);
}
