#include "analysis/top.h"
#include "builder/builder.h"
#include "support/analyses.h"

// Removes the text up to the next separator, and that separator.
static Text take_field(Text *text, char separator) {
  const char *end = text->size ? memchr(text->data, separator, text->size) : NULL;
  Text field = end ? text_between(text->data, end) : *text;
  *text = text_after(*text, field.size + (end != NULL));
  return field;
}

static Frame parse_frame(Text text) {
  Frame frame = {.name = take_field(&text, '|')};
  frame.file = take_field(&text, '|');
  frame.module = take_field(&text, '|');
  text_to_int64(take_field(&text, '|'), &frame.start_line);
  text_to_int64(text, &frame.line);
  return frame;
}

// `stacks` is like "main;hot=5,main=2". A frame is "name|file|module|start line|line", or a prefix.
static Trace *trace_of(const char *stacks) {
  Error error = {0};
  Warnings warnings = WARNINGS_INIT;
  Progress progress = {0};
  const char *path = new_path();
  Builder *builder =
      builder_create(path, (SortSpace){scratch_directory(), 1 << 16}, &warnings, &progress, &error);
  Dictionary *dictionary = builder_dictionary(builder);
  ThreadId thread = builder_thread(builder, integer_value(1), integer_value(1), NO_TEXT, &error);
  MetricId metric = metrics_add(builder_metrics(builder), TEXT("samples"), TEXT("count"), &error);
  for (Text rest = text_of(stacks); rest.size;) {
    Sample sample = {thread, NO_TIME, .stack = 0};
    for (Text frames = take_field(&rest, '='); frames.size;) {
      Frame frame = parse_frame(take_field(&frames, ';'));
      FrameId id = dictionary_frame(dictionary, &frame, &error);
      sample.stack = dictionary_stack(dictionary, sample.stack, id, &error);
    }
    int64_t value;
    REQUIRE(text_to_int64(take_field(&rest, ','), &value));
    builder_sample(builder, &sample, metric, integer_value(value), &error);
  }
  builder_finish(builder, &error);
  builder_destroy(builder);
  ASSERT_OK(&error);
  return open_trace(path);
}

static const struct {
  const char *base;
  const char *trace;
  bool is_same;
} FILES[] = {
    {"/ci/build-41/app/work.py", "/srv/runner/7/repo/app/work.py", true},
    {"/home/ann/old/main.go", "/tmp/new/main.go", true},
    {"C:\\agent\\1\\src\\work.c", "/build/src/work.c", true},
    {"lib/work.py", "/srv/app/lib/work.py", true},
    {"./work.R", "work.R", true},
    {"/go/pkg/mod/x.org/net@v0.1.0/h.go", "/root/pkg/mod/x.org/net@v0.2.0-2024-abc/h.go", true},
    {"x.org/net@v0.1.0/h.go", "x.org/net@v0.2.0/h.go", true},
    {"/ruby/3.1.0/gems/rack-2.2/lib/rack.rb", "/ruby/3.3.0/gems/rack-3.0.rc1/lib/rack.rb", true},
    {"/bundler/gems/rails-1a2b3c4d5e6f/a.rb", "/bundler/gems/rails-fedcba987654/a.rb", true},
    {"/usr/lib/python3.11/queue.py", "/opt/lib/python3.12/queue.py", true},
    {"/usr/lib/python3/dist-packages/six.py", "/venv/lib/python3.12/site-packages/six.py", true},
    {"/src/github.com-1ecc6299db9ec823/serde-1.0.1/src/de.rs",
     "/src/index.crates.io-6f17d22bba15001f/serde-1.0.2/src/de.rs", true},
    {"/a/node_modules/.pnpm/ms@2.0.0/node_modules/ms/index.js", "/b/node_modules/ms/index.js",
     true},
    {"a.py", "b.py", false},
    {"a/util.py", "b/util.py", false},
    {"util.py", "torch/util.py", false},
    {"/src/foo/__init__.py", "/src/bar/__init__.py", false},
    {"/lib/site-packages/foo/core/util.py", "/lib/site-packages/bar/core/util.py", false},
    {"/gems/foo-1.2/lib/version.rb", "/gems/bar-1.2/lib/version.rb", false},
    {"/mod/x.org/a@v1.0.0/util.go", "/mod/x.org/b@v1.0.0/util.go", false},
    {"/usr/lib/python3.11/random.py", "/app/random.py", false},
};

START_TEST(matches_a_file) {
  Trace *base = trace_of(format("f|%s=1", FILES[_i].base));
  Trace *trace = trace_of(format("f|%s=3", FILES[_i].trace));
  ck_assert_str_eq(changes_of(trace, base, ""), FILES[_i].is_same ? "f 2 2" : "f 3 3, f -1 -1");
  if (!FILES[_i].is_same) return;
  ck_assert_str_eq(changes_of(trace, base, "by=file"), format("%s 2 2", FILES[_i].trace));
}
END_TEST

static const struct {
  const char *base;  // both as for trace_of
  const char *trace;
  const char *options;
  const char *changes;  // the rows whose self value has changed, by name
} CASES[] = {
    // Files.
    {"f|/1/a/u.py=1,f|/1/b/u.py=2", "f|/2/a/u.py=1,f|/2/b/u.py=2", "", ""},
    {"f|/usr/u.py=1,f|/a/1/u.py=2", "f|/usr/u.py=1,f|/b/2/u.py=2", "", ""},
    {"f|/a/u.py=1,f|/b/u.py=2", "f|/c/u.py=3", "", "f 3, f -1, f -2"},
    {"m|/app/m.py;f|/app/a/u.py=1", "m|/app/m.py;f|/app/b/u.py=1", "", "f 1, f -1"},
    {"m|/1/m.py;f|/1/a/u.py=1", "m|/2/m.py;f|/2/b/u.py=1", "", "f 1, f -1"},
    {"m|/a/m.py;f|/a/u.py=1", "m|/a/m.py;f|/b/u.py=1", "", "f 1, f -1"},
    {"m|/app/m.c;f|/app/zlib-1.2/z.c=1", "m|/app/m.c;f|/app/zlib-1.3/z.c=1", "", ""},
    {"f|/1/u.c||3|5=1", "f|/2/u.c||13|15=1", "by=line", ""},
    {"s|<string>;f|C:\\1\\u.py=1", "s|<string>;f|C:\\2\\u.py=1", "", ""},
    {"s|u.js;f|file:///1/m.js=1", "s|u.js;f|file:///2/m.js=1", "", ""},
    {"s|node:fs;f|u.js=1", "s|node:fs;f|/app/u.js=1", "", ""},
    {"s|<frozen os>;f|u.py=1", "s|<frozen os>;f|/app/u.py=1", "", ""},
    {"m|/a/m.py;f|/a/__init__.py=1", "m|/b/m.py;f|/b/__init__.py=1", "", ""},
    {"m|/home/p/m.go=1,f|/home/p/u/f.go=2", "m|x.org/app/m.go=1,f|x.org/app/u/f.go=2", "", ""},
    // Modules.
    {"f||/lib/libc-2.31.so=1", "f||/usr/lib/libc.so.6=3", "by=module", "libc.so.6 2"},
    {"f||/tmp/perf-12.map=1", "f||/tmp/perf-345.map=1", "", ""},
    {"init||liba.so=1", "init||libb.so=1", "", "init 1, init -1"},
    {"f|u.go|old=1", "f|u.go|new=1", "", ""},
    {"f|u.go|old=1", "f|u.go|new=1", "by=module", "new 1, old -1"},
    // Lines.
    {"hot (a.py:7)=1", "hot (a.py:8)=3", "", "hot (a.py:8) 2"},
    {"hot (/1/a.py:7)=1", "hot (/2/a.py:8)=3", "by=name", "hot (/2/a.py:8) 2"},
    {"a.py(7): hot=1", "a.py(8): hot=3", "by=line", "a.py(8): hot 2"},
    {"hot (a.py:7)=1", "hot (b.py:7)=1", "by=name", "hot (a.py:7) -1, hot (b.py:7) 1"},
    {"f (a.py:1)=1,f (a.py:9)=2", "f (a.py:1)=2,f (a.py:12)=1", "", "f (a.py:1) 1, f (a.py:12) -1"},
    {"f (a.py:1)=1,f (a.py:9)=2", "f (a.py:3)=2,f (a.py:11)=1", "", "f (a.py:11) -1, f (a.py:3) 1"},
    {"f (/1/a.py:1)=1,f (/1/a.py:9)=2", "f (/2/a.py:1)=1,f (/2/a.py:5)=2", "", ""},
    {"f (a.py:1)=1,f (a.py:9)=2", "f (a.py:5)=3", "", "f (a.py:1) -1, f (a.py:5) 3, f (a.py:9) -2"},
    {"g (a.py:20);f (a.py:1)=1,f (a.py:9)=2", "g (a.py:24);f (a.py:5)=1", "", "f (a.py:9) -2"},
    {"f (a.py:1)=1,f (a.py:2)=2", "f (a.py:1)=1,f (a.py:3)=2", "by=line",
     "f (a.py:2) -2, f (a.py:3) 2"},
    {"f|a.js||1=1,f|a.js||9=2", "f|a.js||1=2,f|a.js||9=1", "", "f 1, f -1"},
    {"f|a.js||1=1,f|a.js||9=2", "f|a.js||5=4", "", "f 1"},
    // Counters.
    {"Step#5;f=1", "Step#105;f=3", "callers-of=f", "Step#105 2"},
    {"Step#5=1,Step#6=1", "Step#7=1,Step#8=1,Step#9=1", "", "Step#* 1"},
    {"Step#5=1,Step#6=2", "Step#6=4,Step#7=1", "", "Step#6 2"},
    {"thread (12): Main=1,epoch 1=2", "thread (0x7F): Main=1,epoch 20=2", "", ""},
    {"<f at 0x1>=1", "<f at 0x2>=1", "by=name", ""},
    {"sha256=1,Linear_0=2", "sha512=1,Linear_1=2", "",
     "Linear_0 -2, Linear_1 2, sha256 -1, sha512 1"},
    {"{lambda()#1}=1", "{lambda()#2}=1", "", "{lambda()#1} -1, {lambda()#2} 1"},
    {"A$$Lambda$14/0x0800c03000.run=1", "A$$Lambda$15/0x0800c04200.run=1", "", ""},
    {"A$$Lambda.0x7f12.f1=1", "A$$Lambda.0x7f34.f2=1", "",
     "A$$Lambda.0x7f12.f1 -1, A$$Lambda.0x7f34.f2 1"},
    {"a::f::h0123456789abcdef=1", "a::f::hfedcba9876543210=1", "", ""},
    {"a::h0123=1", "a::h4567=1", "", "a::h0123 -1, a::h4567 1"},
    {"#<Class:0x7f12>#_a_erb___123456789_45=1", "#<Class:0x7f34>#_a_erb__987654321_67=1", "", ""},
    {"conv__3_3=1,0x7f12=2", "conv__5_5=1,0x7f34=2", "",
     "0x7f12 -2, 0x7f34 2, conv__3_3 -1, conv__5_5 1"},
    // One side without a file.
    {"f=1", "f|a.R=3", "", "f 2"},
    {"f|a.R=1", "f=3", "by=file", "a.R 2"},
    {"f=1", "f|a.c|app=3", "by=module", "app 2"},
    {"f (a.py:3)=1", "f|/app/a.py|||3=1", "by=line", ""},
    {"f=3", "f|a.R=1,f|b.R=2", "", "f 1, f 2, f -3"},
    // A filter treats both sides alike.
    {"m;hot (a.py:7)=1", "m;hot (a.py:8)=3", "hide=:8", "m 2"},
    {"m;f=1", "m;f|a.R=3", "focus=a.R", "f 2"},
    {"m;f|/1/a.c=1,m;g|/1/a.c=1", "m;f|/2/a.c=3", "hide=^/2/a.c$", "m 1"},
    {"S#1=1,S#2=1,m=1", "S#3=1,m=2", "ignore=^S#\\*$", "m 1"},
};

typedef struct {
  const char *name;
  int64_t self;
  int64_t total;
} Change;

static Buffer *changes_between(Trace *trace, Trace *base, const char *options) {
  enum { NAME, SELF = 2, TOTAL };
  Error error = {0};
  Top top;
  top_build(&top, analysis_of(trace, base, format("limit=0 sort=name %s", options)), &error);
  ASSERT_OK(&error);
  Buffer *changes = new_buffer();
  for (size_t i = 0; i < top_row_count(&top); i++) {
    Value cells[MAX_TOP_COLUMNS];
    top_row(&top, i, cells);
    Change change = {format("%.*s", (int)cells[NAME].text.size, cells[NAME].text.data),
                     cells[SELF].integer, cells[TOTAL].integer};
    if (change.self || change.total) BUFFER_PUSH(changes, change);
  }
  top_free(&top);
  return changes;
}

START_TEST(compares_a_case) {
  Buffer *changes =
      changes_between(trace_of(CASES[_i].trace), trace_of(CASES[_i].base), CASES[_i].options);
  const char *listed = "";
  for (size_t i = 0; i < BUFFER_COUNT(Change, changes); i++) {
    const Change *change = BUFFER_ITEMS(Change, changes) + i;
    if (!change->self) continue;
    listed = format("%s%s%s %d", listed, *listed ? ", " : "", change->name, (int)change->self);
  }
  ck_assert_str_eq(listed, CASES[_i].changes);
}
END_TEST

START_TEST(matches_in_exports) {
  Trace *base = trace_of("Step#1;hot (/1/a.py:7)=1,Step#2;hot (/1/a.py:7)=1");
  Trace *trace = trace_of("Step#9;hot (/2/a.py:8)=5");
  Error error = {0};
  ck_assert_str_eq(try_export(analysis_of(trace, base, ""), "folded", &error).data,
                   "Step#*;hot (/2/a.py:8) 3\n");
  Trace *copy = import(try_export(analysis_of(trace, base, ""), "pprof", &error));
  ck_assert_str_eq(top_of(copy, ""), "hot (/2/a.py:8) 3 3, Step#* 0 3");
}
END_TEST

START_TEST(matches_in_call_graphs) {
  static const char GRAPH[] =
      "{'version':1.2,'mode':'object','samples':%d,'frames':{"
      "'1':{'name':'f','file':'/%s/x.rb','line':%d,'total_samples':%d,'samples':%d}}}";
  Trace *base = import(json(format(GRAPH, 1, "old", 3, 1, 1)));
  Trace *trace = import(json(format(GRAPH, 5, "new", 4, 5, 5)));
  ck_assert_str_eq(changes_of(trace, base, ""), "f 4 4");
}
END_TEST

START_TEST(takes_times_from_the_start_of_each_trace) {
  static const char EVENTS[] =
      "[{'ph':'X','name':'a','ts':%d,'dur':2},{'ph':'X','name':'b','ts':%d,'dur':%d},"
      "{'ph':'i','name':'[memory]','ts':%d,'args':{'Bytes':%d,'Addr':1}},"
      "{'ph':'i','name':'[memory]','ts':%d,'args':{'Bytes':-1,'Addr':1}}]";
  Trace *base = import(json(format(EVENTS, 500, 502, 1, 502, 10, 503)));
  Trace *trace = import(json(format(EVENTS, 10, 12, 3, 12, 30, 13)));
  ck_assert_str_eq(changes_of(trace, base, "start=11000 end=14000 hide=memory"),
                   "b 1000 1000, a 0 0");
  ck_assert_str_eq(changes_of(trace, base, "start=12000 hide=memory"), "b 2000 2000");
  ck_assert_str_eq(changes_of(base, trace, "end=502000"), "a 0 0");
  ck_assert_str_eq(changes_of(trace, base, "at=12500"), "b 20 20");
  ck_assert_str_eq(changes_of(trace, base, "end=9223372036854775806"), changes_of(trace, base, ""));
}
END_TEST

#define ANY_OF(choices) (choices)[random_below(COUNT_OF(choices))]

static const char *random_frame(const char *root) {
  static const char *const NAMES[] = {"f", "g", "Step#1", "Step#2", "Step#3"};
  static const char *const PATHS[] = {"m.py", "a/u.py", "b/u.py", "gems/x-1.0/u.rb",
                                      "gems/x-2.0/u.rb"};
  static const char *const MODULES[] = {"", "", "app", "libx.so.1", "libx.so.2"};
  const char *name = ANY_OF(NAMES);
  const char *file = format("%s%s", root, ANY_OF(PATHS));
  int line = 1 + (int)random_below(4);
  switch (random_below(4)) {
    case 0:
      return format("%s||%s", name, ANY_OF(MODULES));
    case 1:
      return format("%s (%s:%d)", name, file, line);
    default:
      return format("%s|%s|%s|%d|%d", name, file, ANY_OF(MODULES), line,
                    line + (int)random_below(2));
  }
}

static Trace *random_trace(void) {
  static const char *const ROOTS[] = {"", "/one/", "/two/src/"};
  const char *root = ANY_OF(ROOTS);
  const char *stacks = "";
  for (int64_t left = 1 + random_below(12); left; left--) {
    const char *caller = random_frame(root);
    const char *callee = random_frame(root);
    stacks = format("%s%s;%s=%d,", stacks, caller, callee, 1 + (int)random_below(1000));
  }
  return trace_of(stacks);
}

// A row is named after the trace rather than the base, so only the values can be compared.
static bool are_opposites(const Buffer *changes, Buffer *swapped) {
  if (changes->size != swapped->size) return false;
  for (size_t i = 0; i < BUFFER_COUNT(Change, changes); i++) {
    const Change *change = BUFFER_ITEMS(Change, changes) + i;
    Change *other = BUFFER_ITEMS(Change, swapped);
    while (other->self != -change->self || other->total != -change->total) {
      if (other++ == BUFFER_LAST(Change, swapped)) return false;
    }
    *other = (Change){0};
  }
  return true;
}

START_TEST(is_zero_against_itself_and_negated_by_swapping) {
  static const char *const GROUPINGS[] = {"function", "name", "file", "line", "module"};
  static const char *const FILTERS[] = {"", "", "hide=^/one/a", "focus=:2", "ignore=so.1"};
  random_seed(_i);
  Trace *trace = random_trace();
  for (int round = 0; round < 4; round++) {
    Trace *base = random_trace();
    for (size_t i = 0; i < COUNT_OF(GROUPINGS); i++) {
      const char *options = format("by=%s %s", GROUPINGS[i], ANY_OF(FILTERS));
      REQUIRE(!changes_between(base, base, options)->size);
      Buffer *changes = changes_between(trace, base, options);
      if (!are_opposites(changes, changes_between(base, trace, options))) {
        ck_abort_msg("%s: %s, but swapped %s", options, changes_of(trace, base, options),
                     changes_of(base, trace, options));
      }
    }
  }
}
END_TEST

TEST_FILE(matching) {
  ADD_EACH(tests, matches_a_file, FILES);
  ADD_EACH(tests, compares_a_case, CASES);
  tcase_add_test(tests, matches_in_exports);
  tcase_add_test(tests, matches_in_call_graphs);
  tcase_add_test(tests, takes_times_from_the_start_of_each_trace);
  tcase_add_loop_test(tests, is_zero_against_itself_and_negated_by_swapping, 0, 40);
}
