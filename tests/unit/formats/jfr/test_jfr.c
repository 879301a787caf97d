#include "chunks.h"
#include "support/readers.h"

// A checkpoint. Its count of pools follows, and then each pool's type, count, keys and values.
#define POOLS "1 0 0 0 0 "
// Thread 1 is "main". Stack 1 is a.B.run, and 2 is a.B.run;a.B$C.get. Class 3 is an array.
#define CONSTANTS                                                                      \
  POOLS "5 20 1 1 'os' 7 'main' 1 21 5 1 'a/B' 2 'a/B$C' 3 'run' 4 'get' 5 '[[La/B;' " \
        "22 3 1 1 2 2 3 5 23 2 1 1 3 2 2 4 25 2 1 0 1 1 10 2 0 2 2 20 1 11"
#define REST ";" CONSTANTS ";M"
#define BOTH_STACKS "a.B.run 1, a.B.run;a.B$C.get 1"
#define SAMPLES "SELECT ts, tid, t.name FROM samples JOIN threads t ON t.id = thread_id ORDER BY ts"
#define TOTALS \
  "SELECT name, sum(value) FROM stack_totals JOIN metrics m ON m.id = metric_id GROUP BY 1"

static const ReaderCase CASES[] = {
    {"100 1000 1 1; 100 1002 1 2" REST, "samples", BOTH_STACKS, NULL},
    {"M;" CONSTANTS "; 100 1000 1 1; 100 1002 1 2", "samples", BOTH_STACKS, NULL},
    {"100 1000 1 2" REST, "SELECT name, file, line FROM frames ORDER BY line",
     "['a.B.run','a/B.java',11],['a.B$C.get','a/B.java',20]", NULL},
    {"100 1010 1 1; 100 990 1 0" REST "| 100 1004 1 1" REST, SAMPLES,
     "[-5,7,'main'],[5,7,'main'],[1000000002,7,'main']", NULL},
    {"100 1000 1 1" REST, "SELECT format, clock_base FROM sources", "['jfr',1700000000000000000]",
     NULL},
    {"100 1000 1 2;" POOLS "1 21 2 1 'a/B$$Lambda+0x7f/12' 2 'a/$Proxy1'" REST,
     "SELECT file FROM frames ORDER BY line", "['a/B.java'],['a/$Proxy1.java']", NULL},
    // Each chunk has its own keys.
    {"100 1000 1 1" REST "| 100 1000 1 1;" POOLS "1 25 1 1 0 1 2 5" REST, "samples",
     "a.B$C.get 1, a.B.run 1", NULL},
    {"100 1000 1 3;" POOLS "1 25 1 3 1 1 2 5" REST, "samples", "a.B$C.get 1", "cut_stack"},

    // Threads and processes.
    {"100 1000 1 1; 100 1002 2 1; 100 1004 3 1; 100 1006 4 1;" POOLS
     "1 20 3 2 0 7 'DestroyJavaVM' 9 3 0 0 'virtual' 30 4 'GC' 8 0 0" REST,
     SAMPLES, "[0,7,'main'],[1,'7#9','DestroyJavaVM'],[2,'#30','virtual'],[3,8,'GC']", NULL},
    {"100 1000 1 1; 106 1000 'App -v' 41" REST "| 100 1000 1 1" REST
     "| 100 1000 1 1; 106 1000 'b.jar' 42" REST,
     "SELECT pid, p.name, count(*) FROM samples JOIN threads t ON t.id = thread_id JOIN processes "
     "p "
     "ON p.id = process_id GROUP BY 1",
     "[41,'App',2],[42,'b.jar',1]", NULL},

    // Allocations.
    {"101 1000 1 2 3 500; 101 1002 1 0 2 7" REST, "SELECT heap, bytes, stack_id FROM allocations",
     "['a.B[][]',500,2],['a.B$C',7,null]", NULL},
    {"102 1000 1 1 1 16 4096" REST, TOTALS, "['alloc_bytes',4096]", NULL},
    {"102 1000 1 1 1 16 4096; 101 1000 1 1 1 500" REST, TOTALS,
     "['alloc_bytes',500],['tlab_bytes',4096]", NULL},
    {"108 1006 1 0 64; 107 1000 1 1 64 5; 107 1002 1 1 80 7; 108 1004 1 0 96; 108 1008 1 0 64" REST,
     "SELECT bytes, (SELECT sum(self) FROM top('metric=live_bytes')) FROM allocations",
     "[5,7],[7,7],[-5,7]", NULL},

    // Slices.
    {"103 1010 20 1 2; 103 1000 100 1 1; 103 1000 0 1 1; 103 1200 6 0 0" REST,
     "SELECT ts, dur, depth, kind FROM slices JOIN tracks t ON t.id = track_id ORDER BY ts, depth",
     "[0,50,0,'thread'],[0,0,1,'thread'],[5,10,1,'thread'],[100,3,0,'process']", NULL},
    {"103 1010 20 1 2; 103 1000 100 1 1" REST, "Wait", "a.B.run 50, a.B.run;a.B$C.get 10", NULL},
    {"103 1000 0 1 1" REST, "Wait/count", "a.B.run 1", NULL},
    {"103 1000 -4 1 0" REST, "SELECT dur FROM slices", "[0]", "bad_duration"},
    {"109 1002 77" REST, "SELECT name, ts, value FROM counters JOIN tracks t ON t.id = track_id",
     "['jdk.GCHeapSummary heapUsed',1,77]", NULL},
    {"105 1000 x3dcccccd 2 4294967295 7 10 3 0; 105 1002 x7fc00000 0 -9223372036854775808 "
     "9223372036854775807 0;M",
     "SELECT args ->> 'ratio', args ->> 'ints', args ->> 'ticks', args ->> 'ms' FROM slices",
     "[0.1,'[-1,7]',5,3000000],[null,'[]',null,9223372036854775807]", NULL},
    {"105 1000 x00000000 0 0 0 1;" POOLS "1 26 1 1 1 6;M",
     "SELECT args ->> '$.link.next.size', args ->> '$.link.next.next.next.next' FROM slices",
     "[6,null]", NULL},
    // Every encoding of a string, and the JVM's modified UTF-8.
    {"104 1000 0; 104 1002 1; 104 1004 2 9; 104 1006 4 3 233 55357 56832; 104 1008 5 1 xe9; 104 "
     "1010 3 6 xeda0bdedb880;" POOLS "1 12 1 9 'pooled';M",
     "SELECT args ->> 'text' FROM slices", "[null],[''],['pooled'],['é😀'],['é'],['😀']", NULL},
    {"104 1000 4 1 55357; 104 1002 3 1 xff;M", "SELECT DISTINCT args ->> 'text' FROM slices",
     "['" REPLACEMENT_CHARACTER "']", "invalid_unicode"},

    // Damage.
    {"104 1000 2 9;M", "SELECT args ->> 'text' FROM slices", "[null]", "missing_string"},
    {"100 1000 1 9; 100 1000 1 3;" POOLS "1 25 1 3 0 2 9 0 1 0" REST, "samples",
     "(unknown) 1, a.B.run;(unknown) 1", "missing_frame"},
    {"100 1000 1; 99 1000; 20 1; 110 1000 1; 104 1000 9; 101 1000 1 1 1 -1; 100 1000 1 1" REST,
     TOTALS, "['samples',1]", "bad_record"},
    {"100 1000 1 1;" POOLS "1 99 1 1 1" REST, "samples", "a.B.run 1", "damaged_chunk"},
    // Without metadata or constants, those of the chunk before give the types and the threads.
    {"100 1000 1 1" REST "| 100 1000 1 0", SAMPLES, "[0,7,'main'],[1000000000,7,'main']",
     "truncated"},
};

START_TEST(reads_a_case) {
  check_reader_case_on(buffer_text(jfr_chunks(CASES[_i].input)), &CASES[_i]);
}
END_TEST

static void check_samples(const Buffer *file, const char *stacks, const char *warnings) {
  check_reader_case_on(buffer_text(file), &(ReaderCase){NULL, "samples", stacks, warnings});
}

START_TEST(reads_past_the_last_flush_of_a_killed_jvm) {
  Buffer *file = jfr_chunks("100 1000 1 1" REST);
  file->data[AT_STATE] = 3;
  buffer_add(file, text_after(buffer_text(jfr_chunks("100 1002 1 2")), CHUNK_HEADER_SIZE));
  check_samples(file, BOTH_STACKS, "truncated");
  buffer_add(file, buffer_text(jfr_chunks("100 1000 1 1" REST)));
  check_samples(file, "a.B.run 2, a.B.run;a.B$C.get 1", "truncated");
}
END_TEST

START_TEST(keeps_the_whole_constants_of_a_cut_checkpoint) {
  Buffer *file = jfr_chunks("M; 100 1000 1 1; 100 1002 1 2;" CONSTANTS);
  file->size--;
  check_samples(file, "(unknown) 1, a.B.run 1", "missing_frame truncated");
}
END_TEST

START_TEST(finds_the_constants_after_a_damaged_event) {
  enum { EVENT_SIZE = 9 };
  Buffer *file = jfr_chunks("100 1000 1 1; 100 1002 1 1; 100 1004 1 1" REST "| 100 1000 1 2" REST);
  file->data[CHUNK_HEADER_SIZE + EVENT_SIZE] = _i ? 0 : 0x7F;
  check_samples(file, BOTH_STACKS, "damaged_chunk");
}
END_TEST

START_TEST(finds_a_chunk_after_junk) {
  Buffer *file = jfr_chunks("100 1000 1 1" REST);
  buffer_add(file, TEXT("FLR junk"));
  buffer_add(file, buffer_text(jfr_chunks("100 1000 1 2" REST)));
  check_samples(file, BOTH_STACKS, "damaged_chunk");
}
END_TEST

START_TEST(says_why_it_refuses) {
  Buffer *file = jfr_chunks("100 1000 1 1");
  if (_i) file->data[AT_MAJOR] = 0;
  Error error = {0};
  ck_assert_ptr_null(try_import(buffer_text(file), DEFAULT_RUN_SIZE, &error));
  ck_assert_msg(strstr(error.message, _i ? "Oracle's JDK" : "before the metadata"), "%s",
                error.message);
}
END_TEST

START_TEST(reads_a_chunk_that_spills) {
  Buffer *file = jfr_chunks(
      format("%s104 1000 '%s'" REST, repeated("100 1000 1 1;", 40000), repeated("a", 300000)));
  Trace *trace = import_in_chunks(buffer_text(file), 4099);
  ck_assert_str_eq(folded(trace, "samples"), "a.B.run 40000");
  ck_assert_str_eq(rows(trace, "SELECT length(args ->> 'text') FROM slices"), "[300000]");
}
END_TEST

// The expected values are from `jfr print`.
static const ReaderCase RECORDINGS[] = {
    {"@jdk-17.jfr.gz",
     "SELECT name, self, total, (SELECT count(*) FROM slices WHERE name = 'jdk.GarbageCollection') "
     "FROM top WHERE name IN ('shop.Shop.größe', 'shop.Shop.restock') ORDER BY 1",
     "['shop.Shop.größe',9,9,81],['shop.Shop.restock',23,32,81]", NULL},
    {"@jdk-25.jfr.gz", TOTALS,
     "['alloc_bytes',51814032],['cpu_samples',7],['cpu_time',140000000],['desk.Bell/count',8],"
     "['desk.Order',5585685977],['jdk.JavaMonitorEnter',4184477159],['samples',27]",
     NULL},
    {"@jdk-25.jfr.gz",
     "SELECT category, replace(args, '\"', '') FROM slices WHERE args ->> 'count' = -2 AND args "
     "->> 'clerk' = 'main'",
     "['Desk / Orders','{customer:Zoë 😀 the customer with a long name,count:-2,small:-2,tiny:-3,"
     "letter:é,paid:true,ratio:0.1,price:9.5,kind:int[],clerk:main,wait:7000000,due:1700000000000,"
     "size:4294967295}']",
     NULL},
    {"@async-profiler.jfr.gz", TOTALS,
     "['alloc_bytes',46137344],['samples',51],['wall_samples',505]", NULL},
    {"@async-profiler.jfr.gz",
     "SELECT name, module, file FROM functions WHERE name IN ('start_thread', 'Desk.𝔰pin') ORDER "
     "BY 1",
     "['Desk.𝔰pin',null,'Desk.java'],['start_thread','libc.so.6',null]", NULL},
    {"@async-profiler.jfr.gz", "SELECT DISTINCT labels ->> 'state' FROM samples ORDER BY 1",
     "['STATE_DEFAULT'],['STATE_RUNNABLE'],['STATE_SLEEPING']", NULL},
};

START_TEST(reads_a_recording) { check_reader_case(&RECORDINGS[_i]); }
END_TEST

START_TEST(is_robust) { check_reader_is_robust(fixture("async-profiler.jfr.gz"), _i, NULL); }
END_TEST

TEST_FILE(jfr) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_test(tests, reads_past_the_last_flush_of_a_killed_jvm);
  tcase_add_test(tests, keeps_the_whole_constants_of_a_cut_checkpoint);
  tcase_add_loop_test(tests, finds_the_constants_after_a_damaged_event, 0, 2);
  tcase_add_test(tests, finds_a_chunk_after_junk);
  tcase_add_loop_test(tests, says_why_it_refuses, 0, 2);
  tcase_add_test(tests, reads_a_chunk_that_spills);
  ADD_EACH(tests, reads_a_recording, RECORDINGS);
  tcase_add_test(tests, is_robust);
}
