#include "builder/records.h"
#include "formats/folded/folded.h"
#include "support/readers.h"

#define AUSTIN_FULL "P1;T7;f 10,0,4096\nP1;T7;f 20,1,0\nP1;T7;g 5,0,-64\n"
#define AUSTIN_2_FULL "P1;T7;f;L3 100 20 -4\nP1;T7;g;L4 120 0 0\n"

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
    {"pool;worker 1 30\npool;worker 2 25\npool;worker 3 40\npool;worker 4 0\n", "samples",
     "pool;worker 1 30, pool;worker 2 25, pool;worker 3 40", NULL},
    {"worker 1 30\n", "samples", "worker 1 30", "ambiguous_count"},
    {"a;job 1 3\nb;job 2 4\nc;job 3 5\nd;job 4 6\n", "samples",
     "a;job 1 3, b;job 2 4, c;job 3 5, d;job 4 6", "ambiguous_count"},
    {"a 1 2\nb 3 4\nc 5 6\nd 7 8\n", "samples", "a 2, b 4, c 6, d 8", "ambiguous_count"},
    {"a 1 2\nb 3 4\nc 5 6\nd 7 0\ne 9\n", "samples", "a 1 2, b 3 4, c 5 6, e 9", "ambiguous_count"},
    {"main;parse 10 4\nmain;emit 6 0\n", "samples_before", "main;emit 6, main;parse 10", NULL},
    {"main 1 2\nmain;job 7 3 4\n", "samples", "main 2, main;job 7 4", NULL},
    {"m;a 1 0\nm;b 3 4\nm;c 5", "samples", "m;b 4", "truncated"},
    {" 0 0\na 1 2\na 3 4\n", "samples_before", "a 4", NULL},
    {"pool;worker 1; 30\n", "samples", "pool;worker 1 30", NULL},
    {"# austin: 3.7.0\n# interval: 100\n\nP1;T0:7;a.py:f:3 150\n\n# duration: 640\n", "samples",
     "P1;T0:7;a.py:f:3 150", NULL},
    {"# mode: wall\nP1;T7 150\n# duration: 640\n", "SELECT key, value FROM metadata ORDER BY 1",
     "['duration','640'],['mode','wall']", NULL},
    {AUSTIN_FULL, "samples", "P1;T7;f 30, P1;T7;g 5", NULL},
    {AUSTIN_FULL, "samples_on_cpu", "P1;T7;f 10, P1;T7;g 5", NULL},
    {AUSTIN_FULL, "memory_delta", "P1;T7;f 4096, P1;T7;g -64", NULL},
    {"a;b 1\na;c 2\na;d 1,234,567\n", "samples", "a;b 1, a;c 2", "bad_line"},
    {"#<Class:A>#new 2\n# a;b 3\n# a comment\n", "samples", "# a;b 3, #<Class:A>#new 2", NULL},
    {"# samples 640\na;b 1\n", "samples", "a;b 1", "bad_line"},
    {"12:00:01 listening on 8080\na;b 1\na 2\nc 3\nTotal samples: 6\n", "samples",
     "a 2, a;b 1, c 3", "bad_line"},
    {"void f<int, char>(int, char const*) const 2\nblock (2 levels) in run 3\n0x7f10 1\n",
     "SELECT sum(value) FROM samples", "[6]", NULL},
    {"wait for the first batch 2\nwait for the first batch;read 3\nx = 1 y 4\n",
     "SELECT sum(value) FROM samples", "[9]", NULL},
    {"load the config from disk 3\ncompile part 12 of app 2\nwrite it to the disk 4\n",
     "SELECT sum(value) FROM samples", "[9]", NULL},
    {" 0 0\nrun part 1 of app 3 4\nrun part 2 of app 5 6\n", "samples_before",
     "run part 1 of app 3, run part 2 of app 5", NULL},
    {"worker 1; 30\nworker 2; 25\n", "samples", "worker 1 30, worker 2 25", NULL},
    {"all; main; run; load; parse 3\n", "SELECT depth FROM stacks ORDER BY 1 DESC LIMIT 1", "[4]",
     NULL},
    {"a;b\tc 3\na;d\te 4\n", "SELECT sum(value) FROM samples", "[7]", NULL},
    {"process 12:\"python a.py --at 12:00:00 -v\";f 3\n", "SELECT value FROM samples", "[3]", NULL},
    {"job at 12:00:01;f 3\n", "samples", "job at 12:00:01;f 3", NULL},
    {"t;m 1;a 2 9\nt;m 1;b 3 8\nt;m 1;c 4 7\nt;m 1;d 5 6\n", "samples",
     "t;m 1;a 2 9, t;m 1;b 3 8, t;m 1;c 4 7, t;m 1;d 5 6", "ambiguous_count"},
    {"t;m 1;a 2 9\nt;m 1;b 3 0\n", "samples_before", "t;m 1;a 2, t;m 1;b 3", NULL},
    {"t 1;a 2 9\nt 1;b 3 8\nt 1;c 4 7\nt 1;d 5 6\n", "samples_before",
     "t 1;a 2, t 1;b 3, t 1;c 4, t 1;d 5", "ambiguous_count"},
    {AUSTIN_2_FULL, "samples", "P1;T7;f;L3 100, P1;T7;g;L4 120", NULL},
    {AUSTIN_2_FULL, "memory_delta", "P1;T7;f;L3 16", NULL},
    {"P1;T7;f 10 4\nP1;T7;g 6 0\n", "samples_before", "P1;T7;f 10, P1;T7;g 6", NULL},
    {"a\t1\nb\t2\n", "samples", "a 1, b 2", NULL},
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

// The trace is not finished, since writing so many stacks would take long.
START_TEST(cuts_a_stack_at_the_depth_limit) {
  const char *at_limit = format("%sa 3\n", repeated("a;", MAX_STACK_FRAMES - 1));
  Error error = {0};
  Warnings warnings = WARNINGS_INIT;
  Progress progress = {0};
  Builder *builder = builder_create(new_path(), (SortSpace){scratch_directory(), 4096}, &warnings,
                                    &progress, &error);
  ASSERT_OK(&error);
  Window window =
      window_open(memory_stream(text_of(format("%sa;%s", at_limit, at_limit)), SIZE_MAX));
  folded_read(&(Reading){&window, builder, &warnings, &error, NULL});
  window_close(&window);
  builder_destroy(builder);
  ASSERT_OK(&error);
  WarningTally tally = warnings_tally(&warnings, WARNING_DEEP_STACK);
  ck_assert_int_eq(tally.count, 1);
  ck_assert_int_eq(tally.first_offset, (int64_t)strlen(at_limit));
}
END_TEST

static const char *const OTHER_TEXTS[] = {
    "2024-05-01 12:00:01 served 12\n2024-05-01 12:00:02 done;took 3\n",
    "::1 - - [01/May/2024:12:00:01 +0000] 'GET /' 200 2326\n",
    "INFO served 12\n[WARN] retry 3\n",
    "\x1b[0;32minfo\x1b[0m served 12\n",
    "the server listens on port 8080\nit has served this many requests; about 12\n",
    "epoch 1 loss 0.53\nepoch 2 loss 0.41\n",
    "step 1 took 30\nsaved 1 of 3 parts in 9\nstep 2 took 31\nsaved 2 of 3 parts in 8\n",
    "INFO listening on port 80\nWARN disk is low at 9\nERROR exited with the code 1\n",
    "cpu 10 20 30 40\nintr 1 2 3 4\nsoftirq 5 6 7 8\n",
    "starting\nstep 1\nstep 2\nstep 3\ndone\n",
    "name, count\nfoo, 3\nbar, 4\n",
    "name; count\nfoo; 3\nbar; 4\n",
    "name\tcount\nfoo\t3\nbar\t4\n",
    "foo\ta;b\t3\nbar\tc;d\t4\n",
    "2024-05-01 35\n2024-05-02 37\n",
    "1 2 3\n4 5 6\n",
    " 1 2\n 3 4\n",
    "cpu0 10 20 30 40\ncpu1 10 20 30 40\n",
    "up 1\nhits{code='200'} 1027\nhits{code='400'} 3\n",
    "@[bash]: 12\n@[sshd]: 3\n",
    "  bash          12\n  sshd           3\n",
    "\n   libc`read+0x7\n   12\n\n   libc`write+0x7\n   3\n",
    "total 8\n-rw-r--r-- 1 me me 40 May  1 12:00 1\n-rw-r--r-- 1 me me 40 May  1 12:00 2\n",
};

START_TEST(refuses_other_text_that_ends_in_numbers) {
  Error error = {0};
  ck_assert_ptr_null(try_import(json(OTHER_TEXTS[_i]), DEFAULT_RUN_SIZE, &error));
  ck_assert_msg(strstr(error.message, "plain text"), "%s", error.message);
}
END_TEST

START_TEST(doubts_a_difference_that_repeats_a_stack_late) {
  Buffer *text = new_buffer();
  for (int i = 0; text->size <= 1 << 20; i++) buffer_printf(text, "%0200d;f%d 1 2\n", 0, i);
  ck_assert_str_eq(warning_kinds(import(buffer_text(text))), "");
  buffer_printf(text, "%0200d;f0 2 2\n", 0);
  ck_assert_str_eq(warning_kinds(import(buffer_text(text))), "ambiguous_count");
}
END_TEST

TEST_FILE(folded) {
  ADD_EACH(tests, refuses_other_text_that_ends_in_numbers, OTHER_TEXTS);
  tcase_add_test(tests, doubts_a_difference_that_repeats_a_stack_late);
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_loop_test(tests, is_robust, 0, 2);
  tcase_add_test(tests, reads_a_deep_stack);
  tcase_add_test(tests, cuts_a_stack_at_the_depth_limit);
}
