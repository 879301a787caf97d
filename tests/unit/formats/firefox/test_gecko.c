#include "formats/firefox/gecko_location.h"
#include "support/readers.h"

// clang-format off
#define TABLE(schema, rows) "{'schema':{" schema "},'data':[" rows "]}"
// The stacks are a, a;b and a;b;0x1010.
#define TABLES \
  "'stackTable':" TABLE("'prefix':0,'frame':1", "[null,0],[0,1],[1,2]") "," \
  "'frameTable':" TABLE("'location':0,'line':2,'category':3", "[0],[1,false,12,0],[2]") "," \
  "'stringTable':['a','b (app.js:10:4)','0x1010']"
#define SAMPLES(rows) "'samples':" TABLE("'stack':0,'time':1,'eventDelay':2", rows)
#define MARKERS(rows) \
  "'markers':" TABLE("'name':0,'startTime':1,'endTime':2,'phase':3,'category':4,'data':5", rows)
#define THREADS(members) "'threads':[{" members "," TABLES "}]"
#define META(start) "'meta':{'version':36,'interval':1,'startTime':" #start "}"
#define FILE_OF(members) "{" THREADS(members) "," META(1000) "}"
#define BACKTRACE(stack) "'stack':{'samples':" TABLE("'time':0,'stack':1", "[1," #stack "]") "}"
#define COUNTER \
  "'counters':[{'name':'malloc','samples':" TABLE("'time':0,'count':1", "[1,5],[2,3]") "}]"

#define ALLOCATIONS MARKERS( \
  "[0,1,null,0,0,{'type':'JS allocation','size':24," BACKTRACE(0) "}]," \
  "[0,2,null,0,0,{'type':'Native allocation','size':64,'memoryAddress':8," BACKTRACE(1) "}]," \
  "[0,3,null,0,0,{'type':'Native allocation','size':-64,'memoryAddress':8}]")

// Each `meta` comes after the times that its startTime shifts.
#define GRANDCHILD "{" THREADS("'pid':3," SAMPLES("[0,1]")) "," META(1300) "}"
#define CHILD \
  "{'processes':[" GRANDCHILD "]," COUNTER "," \
  THREADS("'pid':2," SAMPLES("[1,1]") "," MARKERS("[0,1,2,1]")) "," META(1020) "}"
#define NESTED \
  "{'processes':[" CHILD "]," THREADS("'pid':1," SAMPLES("[2,1]") "," ALLOCATIONS) "," META(1000) "}"
// clang-format on

static const ReaderCase CASES[] = {
    {FILE_OF(SAMPLES("[1,1,0],[2,2],[null,3],[1,4]")), "samples", " 1, a;b 2, a;b;0x1010 1", NULL},
    {FILE_OF(SAMPLES("[0,1]")), "SELECT format, clock_base FROM sources", "['gecko',1000000000]",
     NULL},
    {FILE_OF("'samples':{'data':[[1.5,1],[2,0]],'schema':{'stack':1,'time':0}}"), "time",
     "a 1000000, a;b 1000000", NULL},
    {FILE_OF(SAMPLES("[0,1],7,[1,2]")), "samples", "a 1, a;b 1", "bad_record"},
    {FILE_OF(SAMPLES("[0,1]") ",'markers':{'data':[[0,1]]}"), "samples", "a 1", "bad_record"},
    {"{'libs':[{'name':'z','start':8192,'end':9000},{'name':'libc','start':4096,'end':8192}]"
     "," THREADS(SAMPLES("[0,1]")) ",'meta':{'categories':[{'name':'JS'}]}}",
     "SELECT name, file, module, line, category FROM frames",
     "['a',null,null,null,null],['b','app.js',null,12,'JS'],['0x1010',null,'libc',null,null]",
     NULL},

    {NESTED,
     "SELECT DISTINCT pid, ts FROM samples JOIN threads t ON t.id = thread_id JOIN processes p "
     "ON p.id = process_id ORDER BY pid",
     "[1,1000000],[2,21000000],[3,301000000]", NULL},
    {NESTED, "SELECT ts, dur FROM slices", "[21000000,1000000]", NULL},
    {NESTED,
     "SELECT pid, ts, value FROM counters JOIN tracks t ON t.id = track_id JOIN processes p "
     "ON p.id = process_id",
     "[2,21000000,5],[2,22000000,8]", NULL},
    {"{'processes':[{" THREADS(SAMPLES("[0,1]")) "}]," THREADS(SAMPLES("[0,1]")) "," META(5) "}",
     "SELECT pid FROM processes", "['#2'],[null]", "unknown_unit"},

    {FILE_OF(ALLOCATIONS), "alloc_bytes", "a 24, a;b 64", NULL},
    {FILE_OF(ALLOCATIONS), "live_bytes", "a 24", NULL},
    {FILE_OF(MARKERS("[0,1,null,0,0,{'type':'JS allocation'}]")), "SELECT name FROM slices",
     "['a']", "bad_allocation"},
    {FILE_OF(MARKERS("[0,1,null,0,0,{" BACKTRACE(1) "}]")), "marker_stacks", "a;b 1", NULL},
    {FILE_OF("'markers':{'data':[[0,1,{'type':'tracing','interval':'start'}],[0,2],[0,4,{'type':"
             "'tracing','interval':'end'}]],'schema':{'name':0,'time':1,'data':2}}"),
     "SELECT ts, dur FROM slices", "[1000000,3000000],[2000000,0]", NULL},
};

START_TEST(reads_a_case) { check_reader_case(&CASES[_i]); }
END_TEST

static const struct {
  const char *location;
  const char *frame;  // name, file, module, line, start line and start column
} LOCATIONS[] = {
    {"Startup::XRE_Main", "Startup::XRE_Main|||0|0|0"},
    {"f(int) (in libxul.so)", "f(int)||libxul.so|0|0|0"},
    {"f (in XUL) + 12", "f||XUL|0|0|0"},
    {"f (in XUL) (a.cpp:7)", "f|a.cpp|XUL|7|0|0"},
    {"get x (http://h:80/a.js:3)", "get x|http://h:80/a.js||0|3|0"},
    {"f (a.js:3:14)[2]", "f|a.js||0|3|14"},
    {"f (loader.js -> a.js:3:14)", "f|a.js||0|3|14"},
    {"http://h/a.js:1:2[0]", "http://h/a.js:1:2|http://h/a.js||0|1|2"},
    {"Load http://h:80", "Load http://h:80|||0|0|0"},
    {"(root)", "(root)|||0|0|0"},
    {"items[3]", "items[3]|||0|0|0"},
    {"", "|||0|0|0"},
};

static const char *string_of(Text text) {
  return text.size ? format("%.*s", (int)text.size, text.data) : "";
}

START_TEST(takes_a_location_apart) {
  Frame frame = gecko_location_frame(text_of(LOCATIONS[_i].location));
  ck_assert_str_eq(format("%s|%s|%s|%d|%d|%d", string_of(frame.name), string_of(frame.file),
                          string_of(frame.module), (int)frame.line, (int)frame.start_line,
                          (int)frame.start_column),
                   LOCATIONS[_i].frame);
}
END_TEST

START_TEST(is_robust) { check_reader_is_robust(json(NESTED), _i, NULL); }
END_TEST

START_TEST(reads_a_deep_stack_in_deeply_nested_processes) {
  enum { DEPTH = 50000 };
  Buffer *stacks = new_buffer();
  for (int row = 1; row < DEPTH; row++) buffer_printf(stacks, ",[%d,0]", row - 1);
  Text text = json(format(
      "%s{'threads':[{'stackTable':{'data':[[null,0]%s],'schema':{'prefix':0,'frame':1}},"
      "'frameTable':" TABLE("'location':0",
                            "[0]") ",'stringTable':['a']," SAMPLES("[49999,1]") "}]," META(3) "}%s",
      repeated("{'processes':[", DEPTH), stacks->data, repeated("]," META(1) "}", DEPTH)));
  Trace *trace = import_in_chunks(text, 1021);
  ck_assert_str_eq(
      rows(trace, "SELECT DISTINCT ts, depth FROM samples JOIN stacks s ON s.id = stack_id"),
      "[3000000,49999]");
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

// A space before a row's comma keeps the row off the fast path.
START_TEST(plain_rows_mean_what_others_do) {
  static const char *const CELLS[] = {
      "0",        "1",   "2",  " 2", "2 ",  "1.5", "-1",
      "null",     "1e0", "01", "-0", "'1'", "[]",  "0.123456789012345678",
      "2.0000005"};
  Buffer *lists[] = {new_buffer(), new_buffer()};
  for (int i = 0; i < 2000; i++) {
    const char *row = CELLS[random_below(3)];
    for (int64_t more = random_below(4); more; more--) {
      row = format("%s,%s", row, CELLS[random_below(COUNT_OF(CELLS))]);
    }
    buffer_printf(lists[0], ",[%s] ", row);
    buffer_printf(lists[1], ", [%s]", row);
  }
  const char *sql =
      "SELECT ts, stack_id, value FROM samples UNION ALL SELECT kind, count, 0 FROM warnings";
  const char *careful =
      rows(import(json(format(FILE_OF(SAMPLES("[0,0] %s")), lists[0]->data))), sql);
  const char *quick = rows(import(json(format(FILE_OF(SAMPLES("[0,0]%s")), lists[1]->data))), sql);
  ck_assert(strlen(careful) > 10000 && !strcmp(careful, quick));
}
END_TEST

// What precedes the profile in a recording of the developer tools. %s is a long list.
static const char *const RECORDING_STARTS[] = {
    "'label':'','duration':3,'markers':[%s],'frames':[]",
    "'label':'','duration':3,'markers':[],'frames':[],'memory':[],'ticks':[%s]",
    "'allocations':{'frames':[%s]},'duration':3",
};

START_TEST(reads_the_profile_of_a_devtools_recording) {
  for (int items = 0; items <= 600000; items += 600000) {
    const char *start = format(RECORDING_STARTS[_i], format("%s0", repeated("0,", items)));
    Trace *trace = import(json(format("{%s,'profile':" NESTED ",'version':2}", start)));
    const char *sql = "SELECT ts, stack_id, value, format, clock_base FROM samples, sources";
    ck_assert_str_eq(rows(trace, sql), rows(import(json(NESTED)), sql));
    ck_assert_str_eq(warning_kinds(trace), "");
  }
}
END_TEST

TEST_FILE(gecko) {
  ADD_EACH(tests, reads_the_profile_of_a_devtools_recording, RECORDING_STARTS);
  tcase_add_test(tests, plain_rows_mean_what_others_do);
  ADD_EACH(tests, reads_a_case, CASES);
  ADD_EACH(tests, takes_a_location_apart, LOCATIONS);
  tcase_add_loop_test(tests, is_robust, 0, 6);
  tcase_add_test(tests, reads_a_deep_stack_in_deeply_nested_processes);
}
