#include "support/readers.h"

#define START "v 10400 3\nX ./app 9\nI 1000 5\ns 8 /bin/app\ns 4 main\ns 1 f\ns 3 a.c\n"
// Trace 1 is main, and 2 is main;f. Kind 0 is 16 bytes in main, and 1 is 256 bytes in f.
#define KINDS START "i 10 1 2 4 7\nt 1 0\ni 20 1 3 4 9\nt 2 1\na 10 1\na 100 2\n"
#define END "\n# strings: 4\n# ips: 2\n"
#define EVENTS "SELECT ts, bytes, stack_id, origin_stack_id FROM allocations"
#define FRAMES                                                                              \
  "SELECT f.name, f.file, line, category, fn.module FROM stacks s JOIN frames f ON f.id = " \
  "frame_id JOIN functions fn ON fn.id = function_id ORDER BY s.id"

static const ReaderCase CASES[] = {
    {KINDS "+ 0\n+ 1\n+ 1\n- 1\n- 0\n" END, "alloc_bytes", "main 16, main;f 512", NULL},
    {KINDS "+ 0\n+ 1\n+ 1\n- 1\n- 0\n" END, "live_bytes", "main;f 256", NULL},
    {KINDS "+ 0\n+ 1\n+ 1\n- 1\n- 1\nc 1\n+ 1\n" END, "alloc_objects", "main 1, main;f 3", NULL},
    {KINDS "+ 0\n+ 1\n- 1\n- 0\n+ 1\nc 1\n- 1\n" END, "temporary_objects", "main;f 2", NULL},
    {KINDS "+ 0\n" END, "live_bytes", "main 16", NULL},
    {KINDS "+ 0\n+ 1\nc a\n- 0\nc 5\n- 1\n" END, EVENTS,
     "[0,16,1,null],[1,256,2,null],[10000000,-16,null,1],[10000001,-256,null,2]", NULL},
    {KINDS "a 0 0\n+ 2\n- 2\n" END, EVENTS, "[0,0,null,null],[1,0,null,null]", NULL},
    {KINDS "c a\nR 3\n" END,
     "SELECT name, ts, value FROM counters JOIN tracks t ON t.id = track_id",
     "['RSS',10000000,12288]", NULL},
    {KINDS "+ 0\r\n+ 0\n" END,
     "SELECT name, format FROM metrics, (SELECT format FROM sources) WHERE is_default",
     "['alloc_bytes','heaptrack']", NULL},

    // A free takes the newest block, so a range holds what was allocated in it and outlives it.
    {KINDS "+ 1\nc 1\n+ 1\n- 1\n+ 0\nc 2\n- 1\n" END,
     "SELECT sum(self) FROM top('metric=live_bytes', 'start=1000000')", "[16]", NULL},
    // The peak may lie between two readings of the clock.
    {KINDS "+ 1\n+ 1\n- 1\n- 1\nc 1\n+ 0\n" END, "SELECT sum(self) FROM top('at=peak')", "[512]",
     NULL},

    // Frames.
    {START "i 10 1 3 4 9 2 4 7\nt 1 0\na 1 1\n+ 0\n" END, FRAMES,
     "['main','a.c',7,null,'/bin/app'],['f','a.c',9,'inline','/bin/app']", NULL},
    {START "i 7f10 1\nt 1 0\ni 7f20 1 0 4 3\nt 2 1\ni 7f30 0\nt 3 2\na 1 3\n+ 0\n" END,
     "alloc_bytes", "app+0x7f10;app+0x7f20;[unknown]+0x7f30 1", NULL},
    {START "i 7f10 1 2\nt 1 0\na 1 1\n+ 0\n" END,
     "SELECT address, m.file FROM frames JOIN mappings m ON m.id = mapping_id",
     "[32528,'/bin/app']", NULL},
    {START "s b _ZN1a1bEiii\ni 10 1 5\nt 1 0\na 1 1\n+ 0\n" END, "alloc_bytes", "a::b 1", NULL},
    {KINDS "s 1b operator new(unsigned long)\ni 30 1 5\nt 3 2\na 8 3\n+ 2\n" END, "alloc_bytes",
     "main;f 8", NULL},
    {"v 10100 2\nX app\nI 1000 5\ns lib.so\ns a b\ni 1 1 2\nt 1 0\na 1 1\n+ 0\n" END, "alloc_bytes",
     "a b 1", NULL},

    {"v 10400 3\nX sh -c a\ni am\n\n+ 1\nI 1000 5\nS leak:x\na 1 0\n+ 0\n" END,
     "SELECT key, value, name FROM metadata, processes ORDER BY 1",
     "['command','sh -c a\\ni am\\n\\n+ 1','sh'],['suppression','leak:x','sh']", NULL},

    // Damage. A definition that is broken keeps its number.
    {KINDS "+ 0\n", "alloc_bytes", "main 16", "truncated"},
    {KINDS "+ 0\n+ 1", "alloc_bytes", "main 16", "truncated"},
    {KINDS "+ 0\n+ 2\n+ \n+ 0x\n- 1\n?\n+ 10000000000000000\n" END, "live_bytes", "main 16",
     "bad_line"},
    {KINDS "a zz\na 7 2\n+ 2\n+ 3\n" END, "alloc_bytes", "main;f 7", "bad_line"},
    {KINDS "a ffffffffffffffff 1\n+ 2\n+ 0\nc ffffffffffffffff\n" END, "alloc_bytes", "main 16",
     "bad_line"},
    {KINDS "t zz\nt 1 2\na 7 4\na 5 3\n+ 2\n+ 3\n" END, "alloc_bytes", "(unknown) 5, main;f;main 7",
     "bad_line missing_frame"},
    {KINDS "s 9 cut\ns 1 g\ni 30 1 5\ni 40 1 6\nt 3 0\nt 4 3\na 7 4\n+ 2\n" END, "alloc_bytes",
     "app+0x30;g 7", "bad_line missing_string"},
    {KINDS "+ 0\n" END KINDS "+ 1\n" END, "alloc_bytes", "main 16", "joined_profiles"},
};

START_TEST(reads_a_case) { check_reader_case(&CASES[_i]); }
END_TEST

static const char *const REFUSED[][2] = {
    {"v 10400 3\nx 3 app\nX app\nI 1000 5\nm 1 -\n", "raw heaptrack recording"},
    {"v 20000 4\nX app\n", "file version 4"},
};

START_TEST(refuses_by_name) {
  Error error = {0};
  ck_assert_ptr_null(try_import(json(REFUSED[_i][0]), DEFAULT_RUN_SIZE, &error));
  ck_assert_msg(strstr(error.message, REFUSED[_i][1]) && !strstr(error.message, "cut short"), "%s",
                error.message);
}
END_TEST

START_TEST(agrees_with_heaptrack_print) {
  Trace *trace = import(fixture("cache.heaptrack.gz"));
  // heaptrack_print counts one more temporary: it takes any free of kind 0 after a free for one.
  ck_assert_str_eq(rows(trace, "SELECT name, sum(value) FROM stack_totals JOIN metrics m ON m.id = "
                               "metric_id GROUP BY 1"),
                   "['alloc_bytes',1343230],['alloc_objects',3358],['live_bytes',102333],"
                   "['temporary_objects',1840]");
  ck_assert_str_eq(rows(trace, "SELECT (sum(self) + 5) / 10 FROM top('at=peak')"), "[17909]");
  ck_assert_str_eq(
      rows(trace, "SELECT name, self, total FROM top('metric=live_bytes') WHERE name IN "
                  "('load_pages', 'new_tag') ORDER BY 1"),
      "['load_pages',0,88672],['new_tag',1921,1921]");
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

START_TEST(shares_entries_among_many_live_blocks) {
  enum { BLOCKS = 1100000 };
  Trace *trace = import(
      json(format(KINDS "%sc 10\n+ 0\n+ 0\n+ 1\n- 0\n- 0\n- 0\n" END, repeated("+ 0\n", BLOCKS))));
  ck_assert_str_eq(folded(trace, "live_bytes"), format("main %d, main;f 256", 16 * (BLOCKS - 1)));
  ck_assert_str_eq(rows(trace, "SELECT sum(self) FROM top('metric=live_bytes', 'start=16000000')"),
                   "[256]");
}
END_TEST

// Lines that end in CRLF take the general path.
START_TEST(has_one_result_on_both_paths) {
  random_seed(_i);
  Buffer *plain = new_buffer();
  Buffer *crlf = new_buffer();
  for (int i = 0; i < 1000; i++) {
    const char *line = format("%c %x", "++-c"[random_below(4)], (unsigned)random_below(3));
    buffer_printf(plain, "%s\n", line);
    buffer_printf(crlf, "%s\r\n", line);
  }
  buffer_pad(plain);
  buffer_pad(crlf);
  ck_assert(!strcmp(rows(import(json(format(KINDS "%s" END, plain->data))), EVENTS),
                    rows(import(json(format(KINDS "%s" END, crlf->data))), EVENTS)));
}
END_TEST

START_TEST(is_robust) { check_reader_is_robust(fixture("cache.heaptrack.gz"), _i, NULL); }
END_TEST

TEST_FILE(heaptrack) {
  ADD_EACH(tests, reads_a_case, CASES);
  ADD_EACH(tests, refuses_by_name, REFUSED);
  tcase_add_test(tests, agrees_with_heaptrack_print);
  tcase_add_test(tests, shares_entries_among_many_live_blocks);
  tcase_add_test(tests, has_one_result_on_both_paths);
  tcase_add_test(tests, is_robust);
}
