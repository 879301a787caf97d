#include "support/readers.h"

#define HEADING "app 7 1.5: 10 cpu-clock: \n"
#define F "\t  1a f+0x1 (/app)\n"
#define MAIN "\t  2b main+0x2 (/app)\n"
#define RECORD HEADING F MAIN "\n"
#define OWN_F "     55763ba363b5 f+0x85 (/app)"
#define FLAT "             app     7     1.500000:         10 cpu-clock: " OWN_F
#define TASKS                                                                                  \
  "SELECT DISTINCT t.name, pid, tid, ts, s.labels ->> 'cpu' FROM samples s JOIN threads t ON " \
  "t.id "                                                                                      \
  "= thread_id JOIN processes p ON p.id = process_id"
#define FRAMES \
  "SELECT name, module, file, line FROM stacks s JOIN frames f ON f.id = frame_id ORDER BY s.id"
#define METRICS                                                                                \
  "SELECT name, unit, sum(value), is_default FROM samples JOIN metrics m ON m.id = metric_id " \
  "GROUP BY m.id"
#define PAYLOADS                                                                          \
  "SELECT DISTINCT labels ->> 'payload', name FROM samples LEFT JOIN stacks s ON s.id = " \
  "stack_id LEFT JOIN frames f ON f.id = frame_id"
#define SELF_OF_FIB                                                                          \
  "SELECT sum(value) FROM samples JOIN stacks s ON s.id = stack_id JOIN frames f ON f.id = " \
  "frame_id WHERE name = 'fib' GROUP BY metric_id"

static const ReaderCase CASES[] = {
    {RECORD RECORD HEADING "\n" HEADING MAIN, "time", " 10, main 10, main;f 20", NULL},
    {"\xEF\xBB\xBF"
     "app 7 1.5: 10 cpu-clock:\r\n        1a f (/app)\r\n        2b main (/app)",
     "samples", "main;f 1", NULL},
    {FLAT "\n" FLAT " ilen: 2 insn: 48 98\n" FLAT, "time", "f 30", NULL},
    {"app 7 1.5: 10 cpu-clock: 1a f+0x1 (/app)\n", "samples", "f 1", NULL},
    {"# ========\n# os release : 6.1: x\n#\n" RECORD "|4   return 0;\n",
     "SELECT key, value, format FROM metadata, sources", "['os release','6.1: x','perf']", NULL},

    // Headings.
    {"pool 3 worker 41/42 [001] 1700000000.000000001: 5 cycles: \n" F, TASKS,
     "['pool 3 worker',41,42,1700000000000000001,1]", NULL},
    {"a: 2 42 [003] K   1.5: cycles: \n" F, TASKS, "['a: 2',null,42,1500000000,3]", NULL},
    {":-1 -1/-1 1.5: cycles: \n" F, TASKS, "[':-1',-1,-1,1500000000,null]", NULL},
    {"pool 3    42         10 cycles: \n" F "\npool 4    43 cycles: \n" F, TASKS,
     "['pool 3',null,42,null,null],['pool 4',null,43,null,null]", NULL},
    {"S 1.5: \n" F "\n42 2.5: \n" F, TASKS,
     "['S',null,'S',1500000000,null],[null,null,42,2500000000,null]", NULL},
    {"sh 7/7 1.5: cycles: \napp 7/7 2.5: cycles: \npool 7/8 3.5: cycles: \n",
     "SELECT p.name, t.name FROM threads t, processes p", "['app','app'],['app','pool']", NULL},

    // Events.
    {"a 1 1.5: 3 cycles:u: \na 1 1.5: 4 cycles:k: \na 1 2.5: 5 cycles:u: \n", METRICS,
     "['samples','count',3,0],['cycles:u','count',8,1],['cycles:k','count',4,0]", NULL},
    {"a 1 1.5: 3 cs: \na 1 1.5: 4 task-clock:ppp: \na 1 1.5: 5 cpu-clock/freq=9/: \n", METRICS,
     "['samples','count',3,0],['cs','count',3,0],['time','ns',4,1],['cpu-clock/freq=9/','ns',5,0]",
     NULL},
    {"a 1 1.5: cpu-clock: \n", METRICS, "['samples','count',1,0],['cpu-clock','count',1,1]", NULL},
    {"a 1 1.5:         12 " OWN_F "\na 1 1.5:            401136 f (/app)\n", "period", "f 12",
     NULL},
    {"a 1 [0] 1.5: sys:enter: NR 9 (0, ffffffffffffff80)\na 1 [0] 2.5: sys:exit: add 5\n", PAYLOADS,
     "['NR 9 (0, ffffffffffffff80)',null],['add 5',null]", NULL},
    {"a 1 1.5: sched:wakeup: comm=b pid=2\n" F "\na 1 2.5: sched:wakeup: pid=3" OWN_F, PAYLOADS,
     "['comm=b pid=2','f'],['pid=3','f']", NULL},
    {"a 1 1.5: 1 faults:     7fc204fd4000 [unknown] (//anon)" OWN_F, PAYLOADS,
     "['7fc204fd4000 [unknown] (//anon)','f']", NULL},

    // Frames.
    {HEADING "\t1 map<int, int>::at(int const&)+0x1c (/my app/a.so (deleted))\n"
             "\t2 (anonymous namespace)::run(int)\n\t3 JS:*f /a.js:1:2 (/a(b.map)\n\t4\n",
     FRAMES,
     "['4',null,null,null],['JS:*f /a.js:1:2','/a(b.map',null,null],"
     "['(anonymous namespace)::run(int)',null,null,null],"
     "['map<int, int>::at(int const&)','/my app/a.so (deleted)',null,null]",
     NULL},
    {HEADING
     "\t1 [unknown] (/a)\n\t2 [unknown] (/b)\n\t3 [unknown] (/b)\n\t0 [unknown] ([unknown])\n",
     "SELECT module FROM functions", "['/a'],['/b'],[null]", NULL},
    {HEADING "\t1 g+0x1\n  g.h:3 (inlined)\n" F "  a b.c:7\n" MAIN "  ??:0\n", FRAMES,
     "['main','/app',null,null],['f','/app','a b.c',7],['g',null,'g.h',3]", NULL},
    {FLAT "\n  a.c:7\n" FLAT "\n  app[63b5]\n" FLAT "\n  a.h:2\n",
     "SELECT file, line, function_id FROM frames", "[null,null,1],['a.c',7,1],['a.h',2,1]", NULL},

    // Damage.
    {RECORD HEADING F "\t  2b mai", "samples", "main;f 1", "truncated"},
    {RECORD HEADING F "\t  ", "samples", "main;f 1", "truncated"},
    {FLAT "\n             app     7     2.500000:         1", "time", "f 10", "truncated"},
    {"Warning: lost 3 chunks!\n" RECORD F "\n" RECORD, "samples", "main;f 2", "bad_line"},
    {FLAT "\n             app     7     2.5#0000:\n", "samples", "f 1", "bad_line"},
    {"app 7 1.0: PERF_RECORD_COMM: app:7/7\n" RECORD "PERF_RECORD_FINISHED_ROUND\n", "samples",
     "main;f 1", "unsupported_event"},

    {"@callgraph-pid.perf.txt.gz", SELF_OF_FIB, "[67],[134268536]", NULL},
    {"@flat.perf.txt.gz", SELF_OF_FIB, "[73],[146292584]", NULL},
    {"@inlined.perf.txt.gz",
     "SELECT file, line, count(DISTINCT ts) FROM samples JOIN stacks s ON s.id = stack_id JOIN "
     "frames f ON f.id = frame_id GROUP BY 1, 2",
     "['w.c',4,6],['w.c',7,1]", NULL},
    {"@tracepoints.perf.txt.gz",
     "SELECT name, sum(value) FROM samples JOIN metrics m ON m.id = metric_id GROUP BY 1",
     "['kmem:kmalloc',17],['raw_syscalls:sys_enter',34],['samples',53],['sched:sched_switch',2]",
     NULL},
};

START_TEST(reads_a_case) { check_reader_case(&CASES[_i]); }
END_TEST

static const char *const OTHER_TEXTS[] = {
    "# tracer: nop\n  bash-123 [001] d... 12.500000: sched_switch: prev_comm=bash\n",
    "worker 3 error: disk full\nworker 4 error: disk full\n",
    "app 7 1.5: 10 cpu-clock: \r\t1a f (/app)\r\r",
};

START_TEST(similar_text_is_refused) {
  Error error = {0};
  ck_assert_ptr_null(try_import(json(OTHER_TEXTS[_i]), DEFAULT_RUN_SIZE, &error));
  ck_assert_msg(strstr(error.message, "plain text"), "%s", error.message);
}
END_TEST

static bool ends_a_frame(Text start) {
  return ends_a_line(start) || start.data[start.size - 1] == ')';
}

START_TEST(is_robust) {
  const char *name = _i % 2 ? "callgraph-pid.perf.txt.gz" : "flat.perf.txt.gz";
  check_reader_is_robust(fixture(name), _i, ends_a_frame);
}
END_TEST

START_TEST(reads_a_deep_stack_in_any_chunks) {
  Trace *trace = import_in_chunks(json(format(HEADING "%s\n", repeated(MAIN, 50000))), 1021);
  ck_assert_str_eq(
      rows(trace, "SELECT DISTINCT depth FROM samples JOIN stacks s ON s.id = stack_id"),
      "[49999]");
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

TEST_FILE(perf) {
  ADD_EACH(tests, reads_a_case, CASES);
  ADD_EACH(tests, similar_text_is_refused, OTHER_TEXTS);
  tcase_add_loop_test(tests, is_robust, 0, 2);
  tcase_add_test(tests, reads_a_deep_stack_in_any_chunks);
}
