#include "support/readers.h"

static const ReaderCase CASES[] = {
    {"a;b 3\na;c d 2\na;b 4\n", "samples", "a;b 7, a;c d 2", NULL},
    {"a;b \t 3 \r\n\r\na 1", "samples", "a 1, a;b 3", NULL},
    {"a;bc;d 1\na;b;d 2\na;b 4\na;b;d;e 8\nab;b 16\n", "samples",
     "a;b 4, a;b;d 2, a;b;d;e 8, a;bc;d 1, ab;b 16", NULL},
    {"Attaching, press Ctrl-C\na 1\nb 2\n", "samples", "a 1, b 2", "bad_line"},
    {"render {\"id\": 1};b 2\nc 1\n", "samples", "c 1, render {\\'id\\': 1};b 2", NULL},
    {"a 1\nb 2\rc 4\n", "samples", "a 1", "bad_line"},
    {" 5\na 1\n", "samples", " 5, a 1", NULL},
    {"<main>;run 2\n", "samples", "<main>;run 2", NULL},
    {"[unknown];{closure} 2\n", "samples", "[unknown];{closure} 2", NULL},
    {"a 1.5\nb 2.0\nc 1e3\nd -4\n", "SELECT value FROM samples", "[1.5],[2],[1000],[-4]", NULL},
    {"Thread 1 5\nThread 2 6\n", "samples", "Thread 1 5, Thread 2 6", NULL},
    {"a 1 2\nb 3 4\nc 0 5\nd 6 0\n", "samples", "a 2, b 4, c 5", NULL},
    {"a 1 2\nb 3 4\nc 0 5\nd 6 0\n", "samples_before", "a 1, b 3, d 6", NULL},
    {"a 1\ncaf\xE9 2\n", "samples", "a 1, caf\xEF\xBF\xBD 2", "invalid_unicode"},
    {"a 1\n\xEF\xBB\xBF"
     "a 2\n",
     "samples", "a 3", NULL},
    {"a 1\nb 1\na;c", "samples", "a 1, b 1", "truncated"},
    {"a 1\n", "SELECT ts, tid, start_ts FROM samples, threads, trace_bounds", "[null,null,null]",
     NULL},
    {"@py-spy.folded.gz", "SELECT sum(value) FROM samples", "[388]", NULL},
};

START_TEST(reads_a_case) { check_reader_case(&CASES[_i]); }
END_TEST

// A count that has lost digits is still a count.
static bool ends_in_a_count(Text start) {
  return ends_a_line(start) || (start.size && is_digit(start.data[start.size - 1]));
}

START_TEST(is_robust) { check_reader_is_robust(fixture("py-spy.folded.gz"), _i, ends_in_a_count); }
END_TEST

START_TEST(reads_a_deep_stack) {
  Trace *trace = import(json(format("%sleaf 3\n", repeated("some_rather_long_function;", 49999))));
  ck_assert_str_eq(rows(trace, "SELECT depth, value FROM samples JOIN stacks s ON s.id = stack_id"),
                   "[49999,3]");
}
END_TEST

TEST_FILE(folded) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_loop_test(tests, is_robust, 0, 2);
  tcase_add_test(tests, reads_a_deep_stack);
}
