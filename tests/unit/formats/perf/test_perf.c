#include "support/readers.h"

#define HEADING "app 7 1.5: 10 cpu-clock: \n"
#define F "\t  1a f+0x1 (/app)\n"
#define MAIN "\t  2b main+0x2 (/app)\n"
#define RECORD HEADING F MAIN "\n"
#define OWN_F "     55763ba363b5 f+0x85 (/app)"
#define FLAT "             app     7     1.500000:         10 cpu-clock: " OWN_F
#define G_TARGET "     55763ba363c0 g+0x0 (/lib)"
#define BRANCH(fields) "app 7 1.5: 1 branches:u: " fields "\n"
#define JIT(symbol) HEADING "\t7f02 " symbol "+0x0 (/tmp/perf-7.map)\n"
#define TASKS                                                                                  \
  "SELECT DISTINCT t.name, pid, tid, ts, s.labels ->> 'cpu' FROM samples s JOIN threads t ON " \
  "t.id "                                                                                      \
  "= thread_id JOIN processes p ON p.id = process_id"
#define FRAMES \
  "SELECT name, module, file, line FROM stacks s JOIN frames f ON f.id = frame_id ORDER BY s.id"
#define METRICS                                                                                \
  "SELECT name, unit, sum(value), is_default FROM samples JOIN metrics m ON m.id = metric_id " \
  "GROUP BY m.id"
#define DEFAULT_METRIC METRICS " HAVING is_default"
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
    {"w 1.5: [2] 3 42 [001] 7.000001: 5 cycles: \n" F, TASKS,
     "['w 1.5: [2] 3',null,42,7000001000,1]", NULL},
    {"w 1.5: [2] 3    42          5 cycles: \n" F "\na: 7 b:    43 cycles: \n" F, TASKS,
     "['w 1.5: [2] 3',null,42,null,null],['a: 7 b:',null,43,null,null]", NULL},
    {"app 7 [001] U     2026-01-02 03:04:05.001000 1.5: cycles: \n"
     "app 7 [001] K     2026-01-02 03:04:05.002000 2.5: cycles: \n",
     TASKS, "['app',null,7,1500000000,1],['app',null,7,2500000000,1]", NULL},
    {"app 7 1970-01-02 00:01:05.000000002          5 cycles: \n" F, TASKS,
     "['app',null,7,86465000000002,null]", NULL},

    // Records without an event, and without a time too.
    {"app 7 1.5:      55763ba363b5 f\napp 7 2.5:            401136 f\n", "samples", "f 2", NULL},
    {"app     7 \n" F MAIN "\napp     7 \n\npool \n" MAIN, "samples", " 1, main 1, main;f 1", NULL},
    {"a: 7 b:    41/42            10 \n" F "\npool 3    41/43            10 \n" F, TASKS,
     "['a: 7 b:',41,42,null,null],['pool 3',41,43,null,null]", NULL},
    {"              dd     7         10 " OWN_F
     "\n  a.c:7\n             cc1     8          2 " OWN_F "\n",
     "period", "f 12", NULL},
    {"\n" F MAIN "\n\n" MAIN "\n", "samples", "main 1, main;f 1", NULL},
    {OWN_F "\n" OWN_F "\n", "samples", "f 2", NULL},
    {"cycles: \n" F MAIN "\n", "cycles", "main;f 1", NULL},

    // Hybrid processors.
    {"a 1 1.5: 3 cpu_atom/cycles/P: \na 1 2.5: 40 cpu_core/cycles/P: \n", METRICS,
     "['samples','count',2,0],['cpu_atom/cycles/P','count',3,0],['all/cycles/','count',43,1],"
     "['cpu_core/cycles/P','count',40,0]",
     NULL},
    {"a 1 1.5: 1 cpu_atom/cycles:upp/: \na 1 1.5: 2 cpu_core/cycles,period=2/uppp: \n"
     "a 1 1.5: 4 cpu_core/cycles/k: \na 1 1.5: 8 cpu_core/instructions/u: \n"
     "a 1 1.5: 16 cpu_lowpower/cycles/:u: \na 1 1.5: 32 cycles:u: \n",
     METRICS " HAVING name LIKE 'all/%'",
     "['all/cycles/u','count',19,1],['all/cycles/k','count',4,0],"
     "['all/instructions/u','count',8,0]",
     NULL},
    {"a 1 1.5: armv8_cortex_a53/cycles/: \na 1 2.5: armv8_cortex_a72/cycles/: \n", DEFAULT_METRIC,
     "['all/cycles/','count',2,1]", NULL},
    {"a 1 1.5: 3 cpu_core/cycles/: \n", DEFAULT_METRIC, "['cpu_core/cycles/','count',3,1]", NULL},
    {"a 1 1.5: 3 ibs_op/x/: \na 1 1.5: 4 ibs_fetch/x/: \n", DEFAULT_METRIC,
     "['ibs_op/x/','count',3,1]", NULL},
    {"a 1 1.5: 3 cpu_atom/cycles/: \n" HEADING "a 1 2.5: 4 cpu_core/cycles/: \n", DEFAULT_METRIC,
     "['time','ns',10,1]", NULL},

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
     "['4',null,null,null],['JS:*f /a.js:1:2','/a(b.map','/a.js',1],"
     "['(anonymous namespace)::run(int)',null,null,null],"
     "['map<int, int>::at(int const&)','/my app/a.so (deleted)',null,null]",
     NULL},
    {HEADING
     "\t1 [unknown] (/a)\n\t2 [unknown] (/b)\n\t3 [unknown] (/b)\n\t0 [unknown] ([unknown])\n",
     "SELECT name, module FROM functions",
     "['a+0x1','/a'],['b+0x2','/b'],['b+0x3','/b'],['[unknown]',null]", NULL},
    {HEADING "\t1 g+0x1\n  g.h:3 (inlined)\n" F "  a b.c:7\n" MAIN "  ??:0\n", FRAMES,
     "['main','/app',null,null],['f','/app','a b.c',7],['g',null,'g.h',3]", NULL},
    {FLAT "\n  a.c:7\n" FLAT "\n  app[63b5]\n" FLAT "\n  a.h:2\n",
     "SELECT file, line, function_id FROM frames", "[null,null,1],['a.c',7,1],['a.h',2,1]", NULL},
    {"app 7 cycles:\nffffffff81000010 g ([kernel.kallsyms])\n1a f (/app)\n2b main\n\n"
     "dd 7 cycles:\n2b main (/app)\n",
     "samples", "main 1, main;f;g 1", NULL},
    {BRANCH("  tr strt  " OWN_F " => " G_TARGET), PAYLOADS, "['tr strt','f']", NULL},
    {BRANCH("call 7f10 f+0x1 (/app) => 7f20 g+0x0 (/lib)"), FRAMES, "['f','/app',null,null]", NULL},
    {BRANCH("  call       55763ba363b5 f =>      55763ba363c0 g"), "samples", "f 1", NULL},
    {BRANCH("           401136 =>            401150"), "samples", "401136 1", NULL},
    {"a 1 1.5: x:y: 5 => 6" OWN_F "\n", PAYLOADS, "['5 => 6','f']", NULL},
    {"a 1 1.5: 1 loads:                0 1e05080021 |OP N/A|LVL N/A or N/A|BLK  N/A               "
     "0" OWN_F "\n",
     "samples", "f 1", NULL},

    // Java's inlined methods, and other arrows.
    {JIT("La/B;::c->La/D;::<init>->La/E;::f") MAIN, "samples",
     "main;La/B;::c;La/D;::<init>;La/E;::f 1", NULL},
    {JIT("a.B.operator(I)V->a.C.d(C.java:3)") "\n" JIT("a.B.operator(I)V"),
     "SELECT name FROM functions ORDER BY 1", "['a.B.operator(I)V'],['a.C.d(C.java:3)']", NULL},
    {JIT("P::operator->"), "samples", "P::operator-> 1", NULL},
    {JIT("P::operator->*(a->b)"), "samples", "P::operator->*(a->b) 1", NULL},
    {JIT("<fn(A) -> B as T>::call"), "samples", "<fn(A) -> B as T>::call 1", NULL},
    {JIT("RegExp:a->b"), "samples", "RegExp:a->b 1", NULL},
    {HEADING "\t1 f<p->x> (/app)\n", "samples", "f<p->x> 1", NULL},

    // Damage.
    {"result 42\n" RECORD, "samples", "main;f 1", "bad_line"},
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

// What perf can print after a record's frames.
static const char *const TRAILERS[] = {
    " =>      55763ba363c0 g+0x0 (/lib)",
    " 0x401136/0x401150/P/-/-/0  0x401158/0x40113b/M/X/A/12 ",
    " 0x401136(/app)/0x401150(/lib)/P/-/-/0/COND/- ",
    " f+0x1(/app)/g+0x0(/lib)/P/-/-/3/ ",
    " ABI:2    AX:0x5d433    BX:0x7fa0825116c0 ",
    " ilen: 3 insn: 8b 45 fc",
    "\t IPC: 0.52 (52/100) ",
    "       1074b6f48 4K 2M",
    " N/A 4K",
    "\n\tf+12:\n\t0000000000401136\tinsn: 48 98\t# PRED 3 cycles",
};

START_TEST(a_trailer_changes_no_frame) {
  const char *trailer = TRAILERS[_i];
  const ReaderCase cases[] = {
      {format(FLAT "%s\n", trailer), FRAMES, "['f','/app',null,null]", NULL},
      {format("app 7 1.5: cycles:      55763ba363b5 f%s\n", trailer), FRAMES,
       "['f',null,null,null]", NULL},
      {format(FLAT "\n  a.c:7%s\n", trailer), FRAMES, "['f','/app','a.c',7]", NULL},
      {format(HEADING F MAIN "%s\n" RECORD, trailer), "samples", "main;f 2", NULL},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) check_reader_case(&cases[i]);
}
END_TEST

static const char *const OTHER_TEXTS[] = {
    "worker 3 error: disk full\n2024 was when it filled\n",
    "apples                 1250000 sold\npears                    34000 sold\n",
    "Version 3\nabc1234 Fix a crash\ndef5678 Add a flag\n",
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
  ADD_EACH(tests, a_trailer_changes_no_frame, TRAILERS);
  ADD_EACH(tests, similar_text_is_refused, OTHER_TEXTS);
  tcase_add_loop_test(tests, is_robust, 0, 2);
  tcase_add_test(tests, reads_a_deep_stack_in_any_chunks);
}
