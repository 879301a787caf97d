// V8's profiles, alone and in Chrome traces, and the legacy samples there.
#include "formats/v8/timing.h"
#include "support/readers.h"

#define NODE(id, name, more) "{'id':" #id ",'callFrame':{'functionName':'" name "'}" more "}"
#define ROOT NODE(1, "(root)", "")
#define PARENT_OF_A NODE(1, "(root)", ",'children':[2]")
#define PARENT_OF_B NODE(2, "a", ",'children':[3],'hitCount':5")
#define NODES "'nodes':[" PARENT_OF_A "," PARENT_OF_B "," NODE(3, "b", "") "]"
#define PROFILE(samples, deltas) \
  "{" NODES ",'startTime':100,'endTime':200,'samples':[" samples "],'timeDeltas':[" deltas "]}"
#define WITH_NODES(nodes) "{'nodes':[" nodes "],'samples':[2]}"
#define OLD_HEAD                                                                   \
  "'head':{'children':[{'children':[],'columnNumber':4,'functionName':'a','id':2," \
  "'lineNumber':3,'url':'a.js'}],'functionName':'(root)','id':1}"

#define START(pid, start)                                                                       \
  "{'ph':'P','name':'Profile','id':'0x1','pid':" #pid ",'tid':5,'ts':99,'args':{'data':{" start \
  "}}}"
#define CHUNK(pid, ts, data)                                                    \
  "{'ph':'P','name':'ProfileChunk','id':'0x1','pid':" #pid ",'tid':6,'ts':" #ts \
  ",'args':{'data':{" data "}}}"
#define FIRST_DATA               \
  "'cpuProfile':{'nodes':[" ROOT \
  "," NODE(2, "a", ",'parent':1") "],'samples':[2]},'timeDeltas':[10]"
#define SECOND_DATA \
  "'timeDeltas':[5],'cpuProfile':{'samples':[3],'nodes':[" NODE(3, "b", ",'parent':2") "]}"
#define STARTED START(1, "'startTime':100") "," CHUNK(1, 120, FIRST_DATA)

#define STACK_FRAMES "'stackFrames':{'x':{'name':'b','parent':'1'},'1':{'name':'a','category':'c'}}"
#define LEGACY(samples) "{'traceEvents':[],'samples':[" samples "]," STACK_FRAMES "}"
#define IN_A "{'ts':1,'tid':5,'sf':1}"
#define IN_B "{'ts':'4','tid':'5','sf':'x','weight':'2.5'}"

#define TIMES                                                                                 \
  "SELECT tid, ts / 1000, value / 1000 FROM samples JOIN threads t ON t.id = thread_id JOIN " \
  "metrics m ON m.id = metric_id WHERE m.name = 'time'"
#define FUNCTIONS "SELECT name, file, start_line, start_column FROM functions"
#define TOTALS                                                                                  \
  "SELECT format, m.name, sum(value) FROM sources, samples JOIN metrics m ON m.id = metric_id " \
  "GROUP BY m.id"
#define SAMPLES_IN_FIB                                                                          \
  "SELECT sum(value), fn.file, start_line, start_column FROM samples JOIN metrics m ON m.id = " \
  "metric_id JOIN stacks s ON s.id = stack_id JOIN frames f ON f.id = frame_id JOIN functions " \
  "fn ON fn.id = function_id WHERE f.name = 'fib' AND m.name = 'samples'"

static const ReaderCase CASES[] = {
    // CPU profiles.
    {PROFILE("2,3,3,1", "10,20,30,1"), "samples", " 1, a 1, a;b 2", NULL},
    {PROFILE("2,3,2,3", "10,30,-20,40"), TIMES,
     "[null,110,10],[null,120,20],[null,140,20],[null,160,40]", NULL},
    {PROFILE("2,3", "10,100"), "time", "a 100000", NULL},
    {"{'timeDeltas':[1.5, 2],'title':'run','startTime':0,'samples':[3, 2]," NODES ",'endTime':4}",
     "SELECT ts, s.value, key FROM samples s, metadata WHERE s.value > 1",
     "[1500,2000,'title'],[3500,500,'title']", NULL},
    {"{'profile':" PROFILE("2,3", "10,20") "}", "time", "a 20000, a;b 70000", NULL},
    {"{" NODES "}", "samples", "a 5", NULL},
    {WITH_NODES(NODE(2, "", ",'parent':7") "," NODE(7, "(program)", ",'parent':1") "," ROOT),
     "samples", "(program);(anonymous) 1", NULL},
    {WITH_NODES("{'id':2,'callFrame':{'functionName':'f','url':'a.js','lineNumber':0,"
                "'columnNumber':9}},{'id':3,'callFrame':{'functionName':'f','url':'',"
                "'lineNumber':-1,'columnNumber':-1}}"),
     FUNCTIONS, "['f','a.js',1,10],['f',null,null,null]", NULL},

    // The old form.
    {"{'startTime':1.5,'endTime':1.5001,'samples':[2,2],'timestamps':[1500020,1500010]," OLD_HEAD
     "}",
     TIMES, "[null,1500010,10],[null,1500020,80]", NULL},
    {"{" OLD_HEAD ",'startTime':1700000000,'endTime':1700000001,'samples':[2],'timestamps':[7]}",
     TIMES, "[null,7,0]", NULL},
    {"{" OLD_HEAD ",'samples':[2]}", FUNCTIONS, "['a','a.js',3,4]", NULL},

    // Heap profiles.
    {"{'samples':[{'size':8,'nodeId':2,'ordinal':1}],'head':{'selfSize':0,'children':["
     "{'id':2,'callFrame':{'functionName':'a'},'children':[{'callFrame':{'functionName':'b'},"
     "'selfSize':64}],'selfSize':8}],'callFrame':{'functionName':'(root)'}}}",
     "live_bytes", "a 8, a;b 64", NULL},
    {"{'head':{'callFrame':{'functionName':'a'},'selfSize':8,'children':[{'selfSize':4,'callF",
     "live_bytes", "a 8, a;(unknown) 4", "missing_frame truncated"},

    // Damage.
    {PROFILE("2,9,null", "1,1,1"), "samples", "(unknown) 2, a 1", "missing_frame"},
    {PROFILE("2,3,3", "10"), "samples", "a 1, a;b 2", "unequal_columns"},
    {PROFILE("2", "10,20"), "samples", "a 1", "unequal_columns"},
    {"{" NODES ",'samples':[2,3],'timeDeltas':[1,2]}", TIMES, "[null,1,2],[null,3,0]",
     "missing_start"},
    {"{" NODES ",'startTime':1,'samples':[2,3,2", "samples", "a 1, a;b 1", "truncated"},
    {WITH_NODES(NODE(2, "a", ",'parent':9")), "samples", "(unknown);a 1", "missing_frame"},
    {WITH_NODES(NODE(2, "a", ",'children':[3]") "," NODE(3, "b", ",'children':[2]")), "samples",
     "(unknown);b;a 1", "missing_frame"},
    {WITH_NODES(NODE(2, "a", "") "," NODE(2, "b", "") ",7"), "samples", "a 1", "bad_record"},

    // In Chrome traces.
    {"[" CHUNK(1, 140, "'endTime':135") "," CHUNK(1, 130, SECOND_DATA) "," CHUNK(
         1, 120, FIRST_DATA) "," START(1, "'startTime':100") "]",
     TIMES, "[5,110,5],[5,115,20]", NULL},
    {"[" STARTED "," START(2, "") "," CHUNK(2, 120, FIRST_DATA) "," CHUNK(1, 130, SECOND_DATA) "]",
     TIMES, "[5,110,5],[5,115,0],[5,109,0]", NULL},
    {"[" STARTED "," START(1, "'startTime':200") "," CHUNK(1, 220, FIRST_DATA) "]", TIMES,
     "[5,110,0],[5,210,0]", NULL},
    {"[" STARTED "," CHUNK(1, 130, "'cpuProfile':{'endTime':9000}") "]", TIMES, "[5,110,0]", NULL},
    {"[" STARTED "," CHUNK(1, 130, SECOND_DATA ",'lines':[7]") "]",
     "SELECT DISTINCT name, line, depth FROM samples JOIN stacks s ON s.id = stack_id JOIN frames "
     "f ON f.id = frame_id",
     "['a',null,0],['b',7,1]", NULL},
    {"[" CHUNK(1, 120, FIRST_DATA) "]", TIMES, "[6,130,0]", "missing_start"},
    {"[" STARTED ",{'ph':'P','name':'ProfileChunk','ts':1},{'ph':'P','name':'other','ts':1}]",
     "samples", "a 1", "bad_record unsupported_event"},
    {"[{'ph':'I','name':'CpuProfile','tid':5,'ts':1,'args':{'data':{'cpuProfile':" PROFILE(
         "2,3", "10,20") "}}}]",
     TIMES, "[5,110,20],[5,130,70]", NULL},
    {"[{'ph':'I','name':'CpuProfile','ts':1}]", "SELECT name FROM slices", "['CpuProfile']", NULL},

    // Legacy samples.
    {LEGACY(IN_B "," IN_A), "samples", "a 1, a;b 2.5", NULL},
    {LEGACY(IN_B ",{'ts':2,'pid':1,'tid':6,'sf':1.0}," IN_A), TIMES, "[6,2,0],[5,1,3],[5,4,0]",
     NULL},
    {"{'samples':[" IN_A "]," STACK_FRAMES
     ",'traceEvents':[{'ph':'X','pid':3,'tid':5,'ts':1,'dur':0}]}",
     "SELECT DISTINCT pid, m.name FROM samples JOIN threads t ON t.id = thread_id JOIN processes p "
     "ON p.id = process_id, metrics m WHERE is_default",
     "[3,'time']", NULL},
    {"{" STACK_FRAMES ",'traceEvents':[{'ph':'P','name':'cpu','ts':1,'sf':'x'}]}", "samples",
     "a;b 1", NULL},
    {LEGACY(IN_A ",{'sf':1},{'ts':2},7,{'ts' 2},{'ts':3,'sf':9}"), "samples", "(unknown) 1, a 1",
     "bad_record bad_timestamp broken_json missing_frame"},
    {"{'stackFrames':{'1':{'name' 'a'}},'traceEvents':[{'ph':'X','name':'x','ts':1,'dur':1}]}",
     "duration", "x 1000", "broken_rest"},
    {"{" STACK_FRAMES ",'samples':[" IN_A ",{'ts':", "SELECT kind, count FROM warnings",
     "['truncated',1]", "truncated"},

    {"@app.cpuprofile.gz", TOTALS, "['cpuprofile','samples',274],['cpuprofile','time',848550000]",
     NULL},
    {"@app.cpuprofile.gz", SAMPLES_IN_FIB, "[46,'file:///srv/x/a/app.js',3,13]", NULL},
    {"@app.heapprofile.gz", TOTALS, "['heapprofile','live_bytes',5270296]", NULL},
    {"@node-profile.json.gz", TOTALS, "['chrome','samples',440],['chrome','time',162274000]", NULL},
    {"@node-profile.json.gz", SAMPLES_IN_FIB, "[346,'/srv/x/a/p.js',1,13]", NULL},
};

START_TEST(reads_a_case) { check_reader_case(&CASES[_i]); }
END_TEST

START_TEST(is_robust) {
  static const char *const NAMES[] = {"app.cpuprofile.gz", "app.heapprofile.gz",
                                      "node-profile.json.gz"};
  Text bytes = _i < (int)COUNT_OF(NAMES) ? fixture(NAMES[_i]) : json(LEGACY(IN_A "," IN_B));
  check_reader_is_robust(bytes, _i, NULL);
}
END_TEST

START_TEST(finds_nodes_behind_a_long_column) {
  Text text = json(format("{'timeDeltas':[%s1],'startTime':0,'samples':[%s3]," NODES "}",
                          repeated("1,                    ", 50000), repeated("2,", 50000)));
  check_reader_case_on(text, &(ReaderCase){.query = "samples", .answer = "a 50000, a;b 1"});
}
END_TEST

enum { DEPTH = 50000 };

static const char *deep_nested_profile(void) {
  return format("{'head':%s{'selfSize':1,'functionName':'f'}%s}",
                repeated("{'children':[", DEPTH - 1), repeated("],'functionName':'f'}", DEPTH - 1));
}

// The leaf comes first.
static const char *deep_flat_profile(void) {
  Buffer *nodes = new_buffer();
  for (int id = DEPTH; id; id--) {
    buffer_printf(nodes, "{'id':%d,'parent':%d,'callFrame':{'functionName':'f'}},", id + 1, id);
  }
  return format("{'nodes':[%s" ROOT "],'samples':[%d]}", nodes->data, DEPTH + 1);
}

START_TEST(reads_a_deep_stack_in_any_chunks) {
  Trace *trace = import_in_chunks(json(_i ? deep_flat_profile() : deep_nested_profile()), 1021);
  ck_assert_str_eq(rows(trace, "SELECT depth FROM samples JOIN stacks s ON s.id = stack_id"),
                   "[49999]");
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

// Samples are 10 µs apart, and the one in `b` is listed late.
START_TEST(puts_a_late_sample_in_its_place) {
  static const int DISPLACEMENTS[] = {1, V8_MAX_DISPLACEMENT - 1, V8_MAX_DISPLACEMENT,
                                      V8_MAX_DISPLACEMENT + 1, 500};
  int displacement = DISPLACEMENTS[_i];
  Trace *trace = import(
      json(format(PROFILE("2,%s3,2", "10,%s%d,%d"), repeated("2,", displacement),
                  repeated("10,", displacement), 3 - 10 * displacement, 7 + 10 * displacement)));
  ck_assert_str_eq(rows(trace, "SELECT ts, value FROM samples WHERE metric_id = 2 LIMIT 3"),
                   "[110000,3000],[113000,7000],[120000,10000]");
  ck_assert_str_eq(folded(trace, "samples"), format("a %d, a;b 1", displacement + 2));
  ck_assert_ptr_nonnull(strstr(folded(trace, "time"), "a;b 7000"));
}
END_TEST

// Each run of samples is listed backwards, so that every slot of the window gets a late sample.
START_TEST(puts_late_samples_in_order_across_windows) {
  enum { RUN = V8_MAX_DISPLACEMENT - 1, COUNT = 90 * RUN };
  Buffer *nodes = new_buffer();
  Buffer *deltas = new_buffer();
  for (int i = 0, now = 0; i < COUNT; i++) {
    int ts = i / RUN * RUN + RUN - i % RUN;
    buffer_printf(nodes, "%s%d", i ? "," : "", 2 + ts % 2);
    buffer_printf(deltas, "%s%d", i ? "," : "", ts - now);
    now = ts;
  }
  Trace *trace = import(json(format(PROFILE("%s", "%s"), nodes->data, deltas->data)));
  ck_assert_str_eq(rows(trace, "SELECT count(*), sum(value), sum(ts = 100000 + id * 500),"
                               " sum(stack_text(stack_id) = iif(id % 4, 'a;b', 'a'))"
                               " FROM samples WHERE metric_id = 2"),
                   format("[%d,%d,%d,%d]", COUNT, 1000 * (COUNT - 1), COUNT, COUNT));
}
END_TEST

START_TEST(lists_what_has_no_time_first) {
  static const char *const FILES[] = {
      PROFILE("2,3", "10"), PROFILE("2,3", "10,null"),
      "{'nodes':[" NODE(2, "a",
                        ",'selfSize':8") "],'startTime':100,'samples':[2],'timeDeltas':[10]}"};
  ck_assert_str_eq(rows(import(json(FILES[_i])), "SELECT ts FROM samples"),
                   "[null],[110000],[110000]");
}
END_TEST

START_TEST(takes_ids_of_any_size) {
  static const char NODES_OF_ANY_ID[] =
      "{'nodes':[" NODE(0, "a", ",'children':[4194304]") "," NODE(4194304, "b", "") "," NODE(
          4194303, "c", ",'parent':-5") "," NODE(-5, "d",
                                                 ",'parent':4194304") "],'samples':[0,4194303]}";
  check_reader_case(&(ReaderCase){NODES_OF_ANY_ID, "samples", "a 1, a;b;d;c 1", NULL});
}
END_TEST

TEST_FILE(v8) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_loop_test(tests, is_robust, 0, 4);
  tcase_add_test(tests, finds_nodes_behind_a_long_column);
  tcase_add_loop_test(tests, reads_a_deep_stack_in_any_chunks, 0, 2);
  tcase_add_loop_test(tests, puts_a_late_sample_in_its_place, 0, 5);
  tcase_add_test(tests, puts_late_samples_in_order_across_windows);
  tcase_add_loop_test(tests, lists_what_has_no_time_first, 0, 3);
  tcase_add_test(tests, takes_ids_of_any_size);
}
