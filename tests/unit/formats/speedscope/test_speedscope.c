#include "builder/call_window.h"
#include "support/readers.h"

#define FRAMES "'shared':{'frames':[{'name':'a'},{'name':'b'}]}"
#define FILE_OF(profiles) "{'profiles':[" profiles "]," FRAMES "}"
#define EVENTED(unit, events) "{'events':[" events "],'type':'evented','unit':'" unit "'}"
#define SAMPLED(unit, weights) \
  "{'type':'sampled','weights':[" weights "],'samples':[[0,1],[0],[]],'unit':'" unit "'}"
#define OPEN(frame, at) "{'type':'O','frame':" #frame ",'at':" #at "}"
#define CLOSE(frame, at) "{'type':'C','frame':" #frame ",'at':" #at "}"
#define NESTED OPEN(0, 1) "," OPEN(1, 2) "," CLOSE(1, 4) "," CLOSE(0, 8)
#define SLICES "SELECT name, ts, dur, depth FROM slices"

static const ReaderCase CASES[] = {
    {"rows 10\ntotal "
     "55\n{'shared':{'frames':[{'name':'a'}]},'profiles':[{'unit':'none','samples':[[0]],'weights':"
     "[3]}]}\n",
     "SELECT format, value FROM sources, samples", "['speedscope',3]", "bad_line"},
    {FILE_OF(EVENTED("nanoseconds", NESTED)), "duration", "a 5, a;b 2", NULL},
    {FILE_OF(EVENTED("microseconds", NESTED) "," EVENTED("seconds", NESTED)), "duration",
     "a 5000005000, a;b 2000002000", NULL},
    {FILE_OF(
         EVENTED("milliseconds", OPEN(0, 1700000000000.000001) "," CLOSE(0, 1.7000000000005e12))),
     SLICES, "['a',1700000000000000001,499999,0]", NULL},
    {FILE_OF(EVENTED("nanoseconds", "{ 'at': 1, 'frame': 1, 'type': 'O' } , " CLOSE(1, 3))), SLICES,
     "['b',1,2,0]", NULL},
    // When times are equal, the order of the events decides the nesting.
    {FILE_OF(EVENTED("nanoseconds", OPEN(1, 1) "," CLOSE(1, 1) "," OPEN(0, 1) "," OPEN(
                                        1, 1) "," CLOSE(1, 1) "," CLOSE(0, 1))),
     SLICES, "['b',1,0,0],['a',1,0,0],['b',1,0,1]", NULL},
    {FILE_OF(EVENTED("nanoseconds", OPEN(0, 0) "," OPEN(1, 1) "," CLOSE(0, 4))), "duration",
     "a 1, a;b 3", "unclosed_child"},
    {FILE_OF(EVENTED("nanoseconds", CLOSE(1, 0) "," NESTED)), "duration", "a 5, a;b 2",
     "unmatched_end"},
    {FILE_OF(EVENTED("nanoseconds", OPEN(0, 5) "," OPEN(1, 3) "," CLOSE(1, 6) "," CLOSE(0, 9))),
     SLICES, "['a',5,4,0],['b',5,1,1]", "time_went_back"},
    {FILE_OF("{'unit':'nanoseconds','events':[" OPEN(0, 1) "],'endValue':7}"),
     "SELECT dur, unfinished FROM slices", "[6,1]", "unfinished_slice"},
    {FILE_OF(EVENTED("nanoseconds", "{'type':'O','frame:1}," NESTED)), "duration", "a 5, a;b 2",
     "broken_json"},
    {FILE_OF(EVENTED("nanoseconds", "{'type':'X','frame':1,'at':0}," NESTED)), "duration",
     "a 5, a;b 2", "bad_record"},
    {FILE_OF(EVENTED("none", NESTED)), "duration", "a 5, a;b 2", "unknown_unit"},
    {FILE_OF(EVENTED("bytes", NESTED)), "bytes", "a 5, a;b 2", NULL},
    {"{'profiles':[" EVENTED("nanoseconds", NESTED) "],'shared':{'frames':[{'name':'a'},{'na",
     "duration", "a 5, a;(frame 1) 2", "missing_frame truncated"},
    {FILE_OF(EVENTED("nanoseconds", NESTED)) "\n{}", "duration", "a 5, a;b 2", "trailing_data"},

    {FILE_OF(SAMPLED("none", "2,0.5,1.0")), "samples", " 1, a 0.5, a;b 2", NULL},
    {FILE_OF(SAMPLED("bytes", "64,8,0")), "bytes", "a 8, a;b 64", NULL},
    {FILE_OF(SAMPLED("milliseconds", "2,0.5,1")), "samples", " 1, a 1, a;b 1", NULL},
    {FILE_OF(SAMPLED("milliseconds", "2,0.5,1")),
     "SELECT ts, value FROM samples JOIN metrics m ON m.id = metric_id WHERE is_default",
     "[0,2000000],[2000000,500000],[2500000,1000000]", NULL},
    {FILE_OF(SAMPLED("none", "2")), "samples", " 1, a 1, a;b 2", "unequal_columns"},
    {"{'name':'run','shared':{'frames':[{'name':'f','file':'x.py','line':3},{'name':'f','file':"
     "'x.py','line':4},{'name':'f','file':'y.py','line':null}]},'profiles':[{'name':'main','unit':"
     "'none','samples':[[0,1,2]],'weights':[1]}]}",
     "SELECT (SELECT count(*) FROM frames), (SELECT count(*) FROM functions), name, value FROM "
     "threads, metadata",
     "[3,2,'main','run']", NULL},

    {"@py-spy.speedscope.json.gz",
     "SELECT sum(value) FROM samples JOIN metrics m ON m.id = metric_id WHERE name = 'samples'",
     "[95]", NULL},
    {"@pyinstrument.speedscope.json.gz", "SELECT count(*) FROM slices", "[418]", NULL},
};

START_TEST(reads_a_case) { check_reader_case(&CASES[_i]); }
END_TEST

START_TEST(is_robust) {
  const char *name = _i % 2 ? "py-spy.speedscope.json.gz" : "pyinstrument.speedscope.json.gz";
  check_reader_is_robust(fixture(name), _i, NULL);
}
END_TEST

START_TEST(reads_a_deep_stack_in_any_chunks) {
  Text text = json(format(FILE_OF(EVENTED("nanoseconds", "%s%s") ",{'unit':'none','weights':[1],"
                                                                 "'samples':[[%s1]]}"),
                          repeated(OPEN(0, 1) ",", 50000), repeated(CLOSE(0, 2) ",", 50000),
                          repeated("1,", 49999)));
  Trace *trace = import_in_chunks(text, 1021);
  ck_assert_str_eq(rows(trace, "SELECT count(*), max(depth), sum(self_dur) FROM slices"),
                   "[50000,49999,1]");
  ck_assert_str_eq(rows(trace, "SELECT depth FROM samples JOIN stacks s ON s.id = stack_id"),
                   "[49999]");
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

// Sizes around CALLS_IN_WINDOW, beyond which a call's end has to come from the first pass.
START_TEST(gives_long_calls_their_durations) {
  int children = CALLS_IN_WINDOW - 3 + _i;
  Buffer *events = new_buffer();
  int now = 0;
  for (int parent = 0; parent < 3; parent++) {
    buffer_printf(events, ",{'type':'O','frame':0,'at':%d}", now);
    for (int i = 0; i < children; i++, now += 1 + parent) {
      buffer_printf(events, ",{'type':'O','frame':1,'at':%d},{'type':'C','frame':1,'at':%d}", now,
                    now + 1);
    }
    if (parent < 2) buffer_printf(events, ",{'type':'C','frame':0,'at':%d}", now);
  }
  Trace *trace =
      import(json(format(FILE_OF(EVENTED("nanoseconds", OPEN(0, 0) "%s")), events->data)));
  ck_assert_str_eq(rows(trace, "SELECT ts, dur, depth, unfinished FROM slices WHERE name = 'a'"),
                   format("[0,%d,0,1],[0,%d,1,0],[%d,%d,1,0],[%d,%d,1,1]", 6 * children - 2,
                          children, children, 2 * children, 3 * children, 3 * children - 2));
  ck_assert_str_eq(
      rows(trace, "SELECT count(*), sum(dur), min(depth) FROM slices WHERE name = 'b'"),
      format("[%d,%d,2]", 3 * children, 3 * children));
  ck_assert_str_eq(rows(trace, "SELECT kind, count FROM warnings"), "['unfinished_slice',2]");
}
END_TEST

TEST_FILE(speedscope) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_loop_test(tests, is_robust, 0, 4);
  tcase_add_test(tests, reads_a_deep_stack_in_any_chunks);
  tcase_add_loop_test(tests, gives_long_calls_their_durations, 0, 6);
}
