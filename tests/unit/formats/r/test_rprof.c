// Rprof and Rprofmem.
#include "input/lines.h"
#include "support/readers.h"

#define PLAIN "sample.interval=2\n"
#define MEMORY "memory profiling: sample.interval=2\n"
#define LINES "GC profiling: line profiling: sample.interval=2\n"
#define GROWING MEMORY ":10:100:56:1:'f' \n:11:150:112:3:'g' \n:5:160:0:0:\n"
#define FRAMES                                                                               \
  "SELECT f.name, f.file, line, function_id FROM frames f JOIN stacks s ON f.id = frame_id " \
  "ORDER BY s.id"
// What summaryRprof calls the totals of a function.
#define TOTALS_OF(function)                                                                     \
  "WITH RECURSIVE under(id) AS (SELECT s.id FROM stacks s JOIN frames f ON f.id = frame_id"     \
  " WHERE name = '" function                                                                    \
  "' UNION SELECT s.id FROM stacks s JOIN under u ON u.id = parent_id) SELECT name, sum(value)" \
  " FROM stack_totals JOIN metrics m ON m.id = metric_id WHERE stack_id IN under"               \
  " AND name != 'duplications' GROUP BY m.id"

static const ReaderCase CASES[] = {
    {PLAIN "'f' 'main' \n'f' 'main' \n\n'main' \n", "samples", "main 1, main;f 2", NULL},
    {"\xEF\xBB\xBFsample.interval=2\r\n'f' 'main'\r\n'g' 'main'", "time",
     "main;f 2000, main;g 2000", NULL},
    {PLAIN "'f' \n'f' \nsample.interval=5\n'f' \n", "SELECT DISTINCT ts FROM samples",
     "[2000],[4000],[9000]", NULL},
    {PLAIN "'f' \n" MEMORY, "SELECT key, value, format FROM metadata, sources",
     "['run 1','sample.interval=2','rprof'],['run 2','memory profiling: "
     "sample.interval=2','rprof']",
     NULL},

    // Names.
    {PLAIN "'x[['k']]' 'fit a model' \n", "samples", "fit a model;x[[\\'k\\']] 1", NULL},
    {PLAIN "'a'b' 'c 'd' e' '1#2' \n", "samples", "1#2;c \\'d\\' e;a\\'b 1", NULL},
    {PLAIN "'f' 'g({\n\n  x == 'a'\n})' 'main' \n", "samples",
     "main;g({\\n\\n  x == \\'a\\'\\n});f 1", NULL},
    {PLAIN "'f\n' 'main' \n", "samples", "main;f\\n 1", NULL},
    {PLAIN "'caf\xE9' \n", "samples", "caf" REPLACEMENT_CHARACTER " 1", "invalid_unicode"},

    // Lines.
    {LINES "#File 1: a b.R\n'<GC>' 1#7 'f' 1#2 \n", FRAMES,
     "['<top level>','a b.R',2,3],['f','a b.R',7,2],['<GC>',null,null,1]", NULL},
    {LINES "'f' \n#File 1: a.R\n1#7 'f' \n", FRAMES, "['f','a.R',null,1],['f','a.R',7,1]", NULL},
    {LINES "#File 1: a.R\n1#7 'f' \n" LINES "#File 1: b.R\n1#7 'f' \n'f' \n", FRAMES,
     "['f','a.R',7,1],['f','b.R',7,1],['f',null,null,1]", NULL},
    {LINES "#File 1: \n1#7 'f' \n", FRAMES, "['f',null,7,1]", NULL},
    {LINES "#File 1: a.R\n" LINES "1#7 'f' \n", FRAMES, "['f',null,7,1]", "missing_frame"},
    {LINES "#File 99999999999: a.R\n99999999999#7 'f' \n", "samples", "f 1",
     "bad_line missing_frame"},

    // Memory.
    {GROWING, "SELECT ts, heap, bytes FROM allocations ORDER BY 1, 2",
     "[4000,'large vectors',400],[4000,'nodes',56],[4000,'small vectors',8],"
     "[6000,'large vectors',80]",
     NULL},
    {GROWING MEMORY ":900:900:900:0:'f' \n", "alloc_bytes", " 80, g 464", NULL},
    {GROWING, "duplications", "f 1, g 3", NULL},
    {GROWING,
     "SELECT name, min(ts), group_concat(value) FROM counters JOIN tracks t ON t.id = track_id "
     "GROUP BY t.id",
     "['small vectors',2000,'80,88,40'],['large vectors',2000,'800,1200,1280'],"
     "['nodes',2000,'56,112,0']",
     NULL},

    // Damage.
    {PLAIN "'f' \n'g' 'ma", "samples", "f 1", "truncated"},
    {MEMORY ":1:2:3:4:'f' \n:1:2", "samples", "f 1", "truncated"},
    {PLAIN "'g' 'ma\n'f' \n", "samples", "f 1", "bad_line"},
    {PLAIN "'g' 1#\nKilled\n'g' junk 'h' \n'f' \n", "samples", "f 1", "bad_line"},
    {PLAIN "'f' \n'g' 'masample.interval=5\n'f' \n", "time", "f 7000", "bad_line"},

    {"@memory-gc-line.Rprof.gz", TOTALS_OF("update_rows"),
     "['samples',163],['time',815000000],['alloc_bytes',400498248]", NULL},
    {"@memory-gc-line.Rprof.gz", TOTALS_OF("<GC>"),
     "['samples',17],['time',85000000],['alloc_bytes',55826480]", NULL},
    {"@memory-gc-line.Rprof.gz",
     "SELECT sum(value) FROM samples JOIN metrics m ON m.id = metric_id WHERE name = "
     "'duplications' UNION ALL SELECT max(value) FROM counters",
     "[279539],[64891144]", NULL},
    {"@append-memory-line.Rprof.gz", TOTALS_OF("fit one model"),
     "['samples',15],['time',150000000],['alloc_bytes',59471664]", NULL},

    // Rprofmem.
    {"80 :'f' 'main' \nnew page:'g' \n400 :\n", "alloc_bytes", " 400, main;f 80", NULL},
    {"new page:'g' \n80 :'f' \nnew page:'g' \n", "pages", "g 2", NULL},
    {"new page:'g' \n80 :'f' \n",
     "SELECT m.name, format, ts FROM metrics m, sources, allocations WHERE is_default",
     "['alloc_bytes','rprofmem',null]", NULL},
    {"16 :new page:32 :80 :'f' \n", "alloc_bytes", " 48, f 80", NULL},
    {"80 :'f' \nKilled\n8 :'g' \n8 :'g' 'ma", "alloc_bytes", "f 80, g 8", "bad_line truncated"},
    {"@alloc.Rprofmem.gz",
     "SELECT count(*), sum(bytes), (SELECT sum(value) FROM samples) FROM allocations",
     "[599,4471176,555]", NULL},
};

START_TEST(reads_a_case) { check_reader_case(&CASES[_i]); }
END_TEST

START_TEST(warns_of_a_stack_that_filled_the_buffer_of_r) {
  Trace *trace = import(json(format(PLAIN "%s\n", repeated("'f' ", 2500))));
  ck_assert_str_eq(rows(trace, "SELECT count(*), kind FROM stacks, warnings"),
                   "[2500,'cut_stack']");
}
END_TEST

// A last line needs no line break, so a file may end after any part of one.
static bool ends_a_part(Text start) {
  Text line = start;
  for (Text rest = start; rest.size;) line = take_line(&rest);
  char last = start.data[start.size - 1];
  return strchr("\n \":", last) || is_digit(last) || *line.data == '#';
}

START_TEST(is_robust) {
  const char *name = _i % 2 ? "append-memory-line.Rprof.gz" : "alloc.Rprofmem.gz";
  check_reader_is_robust(fixture(name), _i, ends_a_part);
}
END_TEST

START_TEST(reads_a_deep_stack_in_any_chunks) {
  Text text = json(format("%s%s\n", _i ? PLAIN : "new page:", repeated("'f' ", 50000)));
  Trace *trace = import_in_chunks(text, 1021);
  ck_assert_str_eq(
      rows(trace, "SELECT DISTINCT depth FROM samples JOIN stacks s ON s.id = stack_id"),
      "[49999]");
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

TEST_FILE(rprof) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_test(tests, warns_of_a_stack_that_filled_the_buffer_of_r);
  tcase_add_loop_test(tests, is_robust, 0, 2);
  tcase_add_loop_test(tests, reads_a_deep_stack_in_any_chunks, 0, 2);
}
