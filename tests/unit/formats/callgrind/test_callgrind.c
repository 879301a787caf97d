#include "support/analyses.h"
#include "support/readers.h"

#define TOTALS(metric)                                                                     \
  "SELECT f.name, self, total FROM function_totals JOIN functions f ON f.id = function_id" \
  " JOIN metrics m ON m.id = metric_id WHERE m.name = '" metric "' ORDER BY 1"
#define IR TOTALS("Ir")
#define LINES                                                                                     \
  "SELECT file, line, self, in_calls FROM line_totals JOIN frames f ON f.id = frame_id ORDER BY " \
  "1, 2"
#define FUNCTIONS "SELECT name, file, module FROM functions ORDER BY 1, 2"
#define METRICS "SELECT name, unit, is_default FROM metrics"
#define START "events: Ir\n"
#define VALGRIND "# callgrind format\ncreator: callgrind-3.19.0\nevents: Ir\n"
#define CALL(name, cost) "cfn=" name "\ncalls=1 0\n1 " #cost "\n"

// main, even, odd, even, odd, each with a self cost of 1.
#define UNMARKED_CYCLE                                                                         \
  START "fn=main\n1 1\n" CALL("even", 4) "fn=even\n1 2\n" CALL("odd", 4) "fn=odd\n1 2\n" CALL( \
      "even", 2)
#define MARKED_CYCLE                                                                           \
  START "fn=main\n1 1\n" CALL("even", 4) "fn=even\n1 1\n" CALL("odd", 3) "fn=odd\n1 1\n" CALL( \
      "even'2", 2) "fn=even'2\n1 1\n" CALL("odd'2", 1) "fn=odd'2\n1 1\n"
#define SELF_CALLS START "fl=a.c\nfn=f\n1 4\ncfn=f\ncalls=3 1\n2 600\n"

static const struct {
  const char *input;
  const char *query;
  const char *answer;
  const char *warnings;
} CASES[] = {
    {START "fn=a\n1 2\n" CALL("b", 5) "fn=b\n7 5\n", IR, "['a',2,7],['b',5,5]", NULL},
    {START "fn=a\ncfn=b\ncalls=3 0\n1\ncalls=4 0\n2\n", TOTALS("calls"), "['b',7,null]", NULL},
    {"events: Ir Dr\r\nfn=a\r\n1 0x10\r\n2\t.  3 \r\n", TOTALS("Dr"), "['a',3,3]", NULL},
    {START "fn=_ZN1a1bEv'2\n1 2\nfn=(anonymous)\n1 1\n", IR, "['(anonymous)',1,1],['a::b',2,2]",
     NULL},

    // Each kind of name has its own numbers, and a jump may define one.
    {START "ob=(1) x\nfl=(1) a.c\nfn=(1) a\njfi=(2) b.c\njump=1 9\n1\nfl=(2)\nfn=(1)\n1 1\n",
     FUNCTIONS, "['a','b.c','x']", NULL},
    // A callee is in the line's file and object, unless they are given for that call.
    {START "ob=x\nfl=a.c\nfn=a\nfi=a.h\ncob=y\ncfl=???\n" CALL("b", 1) CALL("c", 1) "fn=d\n1 1\n",
     FUNCTIONS, "['a','a.c','x'],['b',null,'y'],['c','a.h','x'],['d','a.c','x']", NULL},

    {"positions: instr line\n" START
     "fl=a.c\nfn=a\n0x10 9 1\n+4 * 2\nfi=a.h\n-1 -6 4\nfe=a.c\n* +7 8\n",
     LINES, "['a.c',9,3,0],['a.c',10,8,0],['a.h',3,4,0]", NULL},
    {"positions: instr\n" START "fl=a.c\nfn=a\n0x10 1\n+4 2\n", LINES, "['a.c',null,3,0]", NULL},
    {START "fn=a\n1 1\ncfn=b\ncalls=1 +50\n+2 1\n+2 1\nfn=b\n* 1\n", LINES,
     "[null,1,1,0],[null,3,0,1],[null,5,1,0],[null,5,1,0]", NULL},
    {VALGRIND "fn=a\n1 1\ncfn=b\ncalls=0 +50\n+2 1\n+2 1\nfn=b\n9 1\ntotals: 3\n", LINES,
     "[null,1,1,0],[null,3,1,1],[null,9,1,0]", NULL},

    {MARKED_CYCLE, IR, "['even',2,4],['main',1,5],['odd',2,3]", NULL},
    {UNMARKED_CYCLE, IR, "['even',2,4],['main',1,5],['odd',2,4]", NULL},
    {SELF_CALLS, IR, "['f',4,4]", NULL},
    {SELF_CALLS, LINES, "['a.c',1,4,0],['a.c',2,0,4]", NULL},
    {SELF_CALLS, "SELECT value FROM call_edges", "[4],[3]", NULL},

    {"events: Ir Dr\nfn=(1) a\n1 1 2\ntotals: 1 2\npart: 2\nevents: Dw Ir\nfn=(1)\n1 4 8\n",
     "SELECT metric_id, self FROM function_totals", "[1,9],[2,2],[3,4]", NULL},
    {"event: T : T (elapsed ms)\nevents: B T\nfn=a\n1 1 2\n", METRICS,
     "['B','count',1],['T','ns',0]", NULL},
    {"event: T : T (elapsed ms)\nevents: T\nfn=a\n1 2\n", TOTALS("T"), "['a',2000000,2000000]",
     NULL},
    {"creator: xdebug 2.6\nevents: Time Memory\nfn=a\n1 3 -8\nsummary: 9 9\n",
     "SELECT self, total FROM function_totals", "[3000,3000],[-8,-8]", NULL},
    {"desc: I1 cache: 32 B\ncmd: a\n" START "fl=a.c\nfn=a\n1 2\nsummary: 2\n",
     "SELECT key, value FROM metadata", "['I1 cache','32 B'],['cmd','a'],['parts',1]", NULL},

    {VALGRIND "fn=a\n1 2\n2 34", IR, "['a',2,2]", "truncated"},
    {VALGRIND "fn=a\n1 2\n" CALL("b", 90), IR, "['a',2,2]", "truncated"},
    {START "fn=a\n1 2\n2 34", IR, "['a',36,36]", "truncated"},
    {START "fn=a\n1 2\ntotals: 3\n", IR, "['a',2,2]", "totals_differ"},
    {START "1 9\nfn=a\n1 2 3\n1 2x\n1 99999999999999999999\n1 4\n", IR, "['a',4,4]", "bad_line"},
    {START "fn=a\n1 2\ncfn=b\ncalls=x\n1 50\n", IR, "['a',2,2]", "bad_line"},
    {START "fn=a\ncfn=b\ncalls=1 0\nfn=b\n1 5\n", IR, "['b',5,5]", "bad_record"},
    {START "fn=(7)\n1 2\n", IR, "['(unknown)',2,2]", "missing_string"},
};

START_TEST(reads_a_case) {
  Trace *trace = import(text_of(format("%s", CASES[_i].input)));
  ck_assert_str_eq(rows(trace, CASES[_i].query), CASES[_i].answer);
  ck_assert_str_eq(warning_kinds(trace), CASES[_i].warnings ? CASES[_i].warnings : "");
}
END_TEST

// The figures are those of callgrind_annotate.
START_TEST(agrees_with_callgrind_annotate) {
  Trace *trace = import(fixture("words.callgrind.gz"));
  ck_assert_str_eq(warning_kinds(trace), "");
  ck_assert_str_eq(top_of(trace, "search=^(count_words|main)$"),
                   "count_words 896994 3414174, main 19 9323710");
  ck_assert_str_eq(top_of(trace, "search=^main$ metric=D1mw"), "main 0 27365");
  ck_assert_str_eq(rows(trace, "SELECT sum(self) FROM line_totals WHERE metric_id = 1"),
                   "[9429182]");
}
END_TEST

START_TEST(adds_up_the_calls_that_xdebug_lists) {
  Trace *trace = import(fixture("xdebug.callgrind.gz"));
  ck_assert_str_eq(warning_kinds(trace), "");
  ck_assert_str_eq(rows(trace, METRICS),
                   "['time','ns',1],['memory','bytes',0],['calls','count',0]");
  ck_assert_str_eq(top_of(trace, "search=^fib$"), "fib 4220 4220");
  ck_assert_str_eq(top_of(trace, "search=^fib$ metric=calls"), "fib 5 null");
}
END_TEST

START_TEST(gives_top_its_lines) {
  Trace *lines = import(TEXT(START "fl=a.c\nfn=a\n1 2\n2 3\n" CALL("b", 7) "fn=b\n9 7\n"));
  ck_assert_str_eq(top_of(lines, "by=line"), "b 7 7, a 3 3, a 2 9");
  ck_assert_str_eq(top_of(MERGE(lines, lines), "by=line"), "b 14 14, a 6 6, a 4 18");
}
END_TEST

START_TEST(is_robust) {
  check_reader_is_robust(
      _i ? fixture("xdebug.callgrind.gz") : read_source_file("tests/fuzz/seeds/callgrind.txt"), _i,
      NULL);
}
END_TEST

TEST_FILE(callgrind) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_test(tests, agrees_with_callgrind_annotate);
  tcase_add_test(tests, adds_up_the_calls_that_xdebug_lists);
  tcase_add_test(tests, gives_top_its_lines);
  tcase_add_loop_test(tests, is_robust, 0, 2);
}
