#include "support/model.h"

static const struct {
  const char *input;
  const char *options;
  const char *stacks;
} CASES[] = {
    {"a;M;b 1\na;b 2\n", "focus=M", "a;M;b 1"},
    {"a;M;b 1\na;b 2\n", "ignore=M", "a;b 2"},
    {"a;M;b 1\na;b 2\nM 4\n", "hide=M", "a;b 3"},
    {"a;M;b 1\na;b 2\n", "show=M", "M 1"},
    {"a;M;b;M 1\na;b 2\n", "show-from=M", "M;b;M 1"},
    {"a;M;b;M;c 1\na;b 2\n", "prune-from=M", "a;M;b;M 1, a;b 2"},
    {"a;b;b;b;c;b 1\n", "collapse-recursion", "a;b;c;b 1"},
    {"a;b;c 1\n", "invert", "c;b;a 1"},
    {"a;b 1\na;c 2\nb;c 4\n", "focus=b focus=c", "b;c 4"},
    {"a;b 1\na;c 2\nd 4\n", "ignore=b ignore=c", "d 4"},
    // Focus and ignore see what is hidden; the later steps do not.
    {"a;M;b 1\na;b 2\n", "hide=M focus=M", "a;b 1"},
    {"a;M;b 1\na;c 2\n", "hide=M ignore=M", "a;c 2"},
    {"a;M;b 1\n", "hide=M show-from=M", "nothing to export: the selection is empty"},
    {"a;M;b 1\n", "hide=M prune-from=M", "a;b 1"},
    {"M;a;b 1\n", "show-from=a prune-from=M", "a;b 1"},
    {"a;M;a 1\n", "hide=M collapse-recursion", "a 1"},
    {"a;pkg.(*T).run;b 1\n", "prune-from=T\\)\\.run$", "a;pkg.(*T).run 1"},
    {"a 1\n 2\n", "ignore=M", "a 1,  2"},
    {"a 1\n 2\n", "hide=M", "a 1"},
    {"a;<f at 0x1f> 1\n", "hide=^<f>$", "a 1"},
    {"a;<f at 0x1f> 1\n", "hide=0x1f", "a 1"},
    {"a;\xC3\xA9 1\nab 2\n", "show=^.$", "a;\xC3\xA9 1"},
    {"f (list.py:1);list.sort 1\n", "preset=python", "f (list.py:1) 1"},
    {"sample.interval=1\n#File 1: run.R\n"
     "\"eval\" \"lm\" 1#3 \"eval\" \"eval\" \"withVisible\" \"source\" \n"
     "\"eval\" 1#9 \"fit\" 1#4 \"eval\" \"eval\" \"withVisible\" \"source\" \n",
     "preset=r by=line metric=samples", "eval:3 1, eval:4;fit:9 1"},
    {"a 1\n", "hide=(",
     "hide: '(' is not a valid regular expression: missing closing parenthesis, at character 1"},
    {"a 1\n", "start=1", "the metric samples has no timestamps, so it has no time range"},
    {"a 1\n", "start=2 end=1", "end lies before start"},
    {"a 1\n", "metric=time", "the trace has no metric 'time'; it has samples"},
    {"a 1\n", "normalize", "normalize needs a base to compare with"},
    {"a 1\n", "invert=maybe", "invert must be 1 or 0, not 'maybe'"},
};

START_TEST(filters_a_case) {
  ck_assert_str_eq(stacks_of(import(text_of(CASES[_i].input)), CASES[_i].options),
                   CASES[_i].stacks);
}
END_TEST

START_TEST(takes_as_many_focus_patterns_as_it_says) {
  Trace *trace = import(TEXT("a;b 1\na 2\n"));
  const char *most = format("%sfocus=b", repeated("focus=a ", MAX_FOCUS_PATTERNS - 1));
  ck_assert_str_eq(stacks_of(trace, most), "a;b 1");
  ck_assert_str_eq(stacks_of(trace, format("%s focus=a", most)),
                   "focus can be given 32 times at most");
}
END_TEST

START_TEST(collapses_a_function_whatever_its_lines) {
  Trace *trace = import(json(
      "{'shared':{'frames':[{'name':'f','file':'x','line':3},{'name':'f','file':'x','line':5},"
      "{'name':'g'}]},'profiles':[{'unit':'none','samples':[[0,0,1,2],[1,0]],'weights':[1,2]}]}"));
  ck_assert_str_eq(stacks_of(trace, "collapse-recursion by=line"), "f:3 2, f:5;g 1");
  static const char *const FORMATS[] = {"pprof", "speedscope", "chrome"};
  for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
    ck_assert_str_eq(stacks_of(import(exported(trace, FORMATS[i], "collapse-recursion")), ""),
                     "f 2, f;g 1");
  }
}
END_TEST

static const char *path_of(const ModelSelection *selection, const CallTree *tree, NodeId id) {
  const char *path = "";
  for (; id; id = call_tree_node(tree, id).parent) {
    path = format(";%s%s", item_key(selection, &tree->items, call_tree_node(tree, id).item), path);
  }
  return path;
}

static void check_stacks(const Model *model, const ModelSelection *selection) {
  int64_t unfiltered;
  Buffer *stacks = filtered_stacks(model, selection, &unfiltered);
  Buffer *sums = new_buffer();
  for (size_t i = 0; i < BUFFER_COUNT(ModelStack, stacks); i++) {
    const ModelStack *stack = BUFFER_ITEMS(ModelStack, stacks) + i;
    const char *path = "";
    for (int j = 0; j < stack->depth; j++)
      path = format("%s;%s", path, frame_key(selection, stack->frames[j]));
    Tally *tally = sum_for(sums, path)->sides;
    tally->self += (Amount)stack->value;
    tally->count += stack->count;
  }

  Error error = {0};
  const AnalysisRequest *analysis =
      analysis_of(model->trace, NULL, selection_as_options(selection));
  CallTree tree = profile_tree(analysis, selection->by);
  Profile profile;
  REQUIRE(profile_build(&profile, analysis, NO_TEXT, &tree, &error));
  REQUIRE(profile.sides[NEW].unfiltered == (Amount)unfiltered);
  for (NodeId id = 0; id < call_tree_size(&tree); id++) {
    Tally *tally = sum_for(sums, path_of(selection, &tree, id))->sides;
    tally->self -= profile_tally(&profile, NEW, id).self;
    tally->count -= profile_tally(&profile, NEW, id).count;
  }
  for (size_t i = 0; i < BUFFER_COUNT(Sum, sums); i++) {
    const Sum *left = BUFFER_ITEMS(Sum, sums) + i;
    if (left->sides[NEW].self != 0 || left->sides[NEW].count) {
      ck_abort_msg("%s differs for %s", left->key, selection_as_options(selection));
    }
  }
  profile_free(&profile);
  call_tree_free(&tree);
}

START_TEST(agrees_with_stacks_that_are_spelled_out) {
  random_seed(_i);
  Model model = random_model(_i % 2);
  for (int round = 0; round < 40; round++) {
    ModelSelection selection = random_selection();
    check_stacks(&model, &selection);
  }
}
END_TEST

static const struct {
  const char *preset;  // and further options
  const char *fixture;
  const char *names;  // all that are left, sorted
} RECORDINGS[] = {
    {"go", "go-cpu.pb.gz",
     "main.encode main.encode.func1 main.fib main.handle main.hashLoop main.mix main.mix2 "
     "main.work.func1"},
    {"python", "py-spy.speedscope.json.gz", "<listcomp> <module> encode fib handle main run"},
    {"python", "pyinstrument.speedscope.json.gz", "<listcomp> <module> encode fib main"},
    {"python", "viztracer.json.gz",
     "<module> Consumer Consumer.__init__ Consumer.handle Consumer.handle.<locals>.<lambda> "
     "Consumer.run encode encode.<locals>.<listcomp> fib main main.<locals>.<listcomp>"},
    {"python hide=^thread\\s", "py-spy.folded.gz",
     "<listcomp> <module> encode fib handle main run"},
    {"r", "memory-gc-line.Rprof.gz", "fib first fit one model grow second update_rows"},
    {"node hide=^RegExp", "app.cpuprofile.gz",
     "(anonymous) (garbage collector) (idle) (program) Inventory close fib get sorted main read "
     "search"},
    {"rails", "rails-cpu.dump.gz",
     "(garbage collection) (marking) (sweeping) <main> Object#workload Post#score "
     "PostsController#call PostsController#create PostsController#index block in <main>"},
    {"pytorch hide=Backward0$|Grad$", "torch.json.gz",
     "detach model.py(7): batch nn.Module: Dropout_0 nn.Module: LayerNorm_0 nn.Module: Linear_0 "
     "nn.Module: Linear_1 nn.Module: ReLU_0 nn.Module: Sequential_0 record_torch.py(14): step "
     "record_torch.py(36): main record_torch.py(44): <module>"},
};

START_TEST(leaves_the_application_with_a_preset) {
  Trace *left = import(exported(import(fixture(RECORDINGS[_i].fixture)), "folded",
                                format("preset=%s", RECORDINGS[_i].preset)));
  // Without the source locations that some producers put into names.
  const char *names =
      rows(left, "SELECT group_concat(name, ' ') FROM (SELECT DISTINCT"
                 " iif(name GLOB '* (*)', substr(name, 1, instr(name, ' (') - 1), name) AS name"
                 " FROM frames ORDER BY 1)");
  ck_assert_str_eq(names, format("['%s']", RECORDINGS[_i].names));
}
END_TEST

TEST_FILE(filter) {
  ADD_EACH(tests, filters_a_case, CASES);
  tcase_add_test(tests, takes_as_many_focus_patterns_as_it_says);
  tcase_add_test(tests, collapses_a_function_whatever_its_lines);
  tcase_add_loop_test(tests, agrees_with_stacks_that_are_spelled_out, 0, 8);
  ADD_EACH(tests, leaves_the_application_with_a_preset, RECORDINGS);
}
