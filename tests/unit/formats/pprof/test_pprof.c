#include "formats/pprof/pprof.h"
#include "input/protobuf.h"
#include "support/protobuf_text.h"
#include "support/readers.h"

// Strings 1 to 8. A test's own follow, from 9.
#define STRINGS "6'' 6'samples' 6'count' 6'a' 6'b' 6'x.go' 6'/lib/c.so' 6'cpu' 6'Milliseconds' "
#define COUNTED "1{1:1 2:2} "
#define TIMED "1{1:7 2:8} "
// Location 1 is in a, 2 in b, 3 in b inlined into a, and 4 somewhere in the mapping.
#define TABLES                                                                               \
  "3{1:1 2:4096 3:-1 5:6} 4{1:1 4{1:1 2:7}} 4{1:2 4{1:2}} 4{1:3 2:1 4{1:2 2:9} 4{1:1 2:8}} " \
  "4{1:4 2:1 3:4100} 5{1:1 2:3 4:5 5:6} 5{1:2 2:4} "
#define SAMPLE "2{1{2 1} 2{5}} "
#define FILE_OF(samples) COUNTED samples " " TABLES STRINGS

// Other orders of the fields.
#define FILE_START COUNTED SAMPLE STRINGS
#define SAMPLES_FIRST SAMPLE COUNTED TABLES STRINGS
#define TYPES_LAST STRINGS TABLES SAMPLE COUNTED
#define DROPPING(stack, pattern) FILE_OF("2{1{" stack "} 2:1} 7:9") "6'" pattern "' "
// The stack a;NAME, where function 9 has the given fields.
#define DROPPING_NAME(fields, name, pattern) \
  DROPPING("9 1", pattern) "6'" name "' 4{1:9 4{1:9}} 5{1:9 " fields "}"

#define METRICS "SELECT name, unit, is_default FROM metrics"
#define LABELS "SELECT replace(labels, '\"', '') FROM samples"
#define LEAVES                                                                             \
  "SELECT f.name, line, sum(value) FROM samples JOIN stacks s ON s.id = stack_id JOIN"     \
  " frames f ON f.id = frame_id JOIN metrics m ON m.id = metric_id WHERE is_default GROUP" \
  " BY 1, 2 ORDER BY 3 DESC LIMIT "

static const ReaderCase CASES[] = {
    {FILE_OF(SAMPLE "2{1:1 2:-3} 2{1{2} 1:2 1{1} 2:1} 2{2:4}"), "samples",
     " 4, a -3, a;b 5, a;b;b 1", NULL},
    {STRINGS TABLES SAMPLE COUNTED, "samples", "a;b 5", NULL},
    {FILE_OF("2{1{4 3} 2:1}"),
     "SELECT f.name, f.file, line, f.module, start_line FROM stacks JOIN frames f ON f.id ="
     " frame_id JOIN functions g ON g.id = function_id ORDER BY depth",
     "['a','x.go',8,'/lib/c.so',6],['b',null,9,'/lib/c.so',null],['c.so+0x4',null,null,'/lib/c.so',"
     "null]",
     NULL},
    {FILE_OF("2{1{-1 6 7} 2:1} 4{1:-1 4{1:90}} 5{1:90 3:4} 4{1:6} 4{1:7 2:1 4{1:91}} 5{1:91}"),
     "samples", "[c.so];<unknown>;b 1", NULL},
    {FILE_OF("99'new' 2{1:1 2:5 9:9 x55 1 2 3 4} x99 x06 1 2 3 4 5 6 7 8") "0 0 0", "samples",
     "a 5", NULL},

    {FILE_OF(TIMED "2{1:1 2{2 30}}"), METRICS,
     "['samples','count',0],['cpu','ns',1],['time','ns',0]", NULL},
    {FILE_OF(TIMED "2{1:1 2{2 30}} 14:1"), "SELECT name FROM metrics WHERE is_default",
     "['samples']", NULL},
    {FILE_OF(TIMED "2{1:1 2{2 30}}"), "time", "a 30000000", NULL},
    {FILE_OF(TIMED "1{1:9 2:8} 2{1:1 2{2 30 40}} 14:9") "6'wall'", "time", "a 40000000", NULL},
    {FILE_OF(TIMED "1{1:9 2:8} 2{1:1 2{2 30 40}}") "6'time'", "time", "a 40000000", NULL},
    {FILE_OF(SAMPLE "11{1:7 2:8} 12:10"), "time", "a;b 50000000", NULL},
    {FILE_OF("1{1:9 2:8} 2{1:1 2{2 30}}") "6'delay'", METRICS,
     "['samples','count',0],['delay','ns',1]", NULL},
    {FILE_OF("1{1:9 2:10} 2{1:1 2{2 3}}") "6'space' 6'kB'", "space", "a 3072", NULL},
    {FILE_OF("1{1:1} 1{1:9 2:9} 2{1:1 2{2 3 4}}") "6'joules'", METRICS,
     "['samples','count',0],['samples#2','count',0],['joules','joules',1]", NULL},

    {FILE_OF("2{2:1 3{1:3 2:4} 3{1:4 3:-2} 3{1:3 2:5}} 2{2:1} 2{2:1 3{1:3 4:8} 3{1:4}}"), LABELS,
     "['{a:[b,x.go],b:-2}'],['{}'],['{a:0,b:null,a_unit:Milliseconds}']", NULL},
    {FILE_OF(SAMPLE "7:3 8:4 9:1700000000000000001 10:5 13{3 4} 13:5"),
     "SELECT key, value FROM metadata WHERE key != 'mapping' UNION ALL SELECT 0, clock_base FROM"
     " sources",
     "['time_nanos',1700000000000000001],['duration_nanos',5],['drop_frames','a'],['keep_frames',"
     "'b'],['comment','a'],['comment','b'],['comment','x.go'],[0,1700000000000000001]",
     NULL},
    {FILE_OF(SAMPLE), "SELECT value ->> 'file', value ->> 'limit' FROM metadata",
     "['/lib/c.so','0xffffffffffffffff']", NULL},

    {FILE_OF("2{1{3 2} 2:1}"),
     "SELECT name, category FROM stacks JOIN frames f ON f.id = frame_id ORDER BY depth",
     "['b',null],['a',null],['b','inline']", NULL},
    {FILE_OF(TIMED "2{1:1 2{2 30}}"),
     "SELECT value ->> 'unit', value ->> 'factor' FROM metadata WHERE key = 'sample_type'",
     "['Milliseconds',1000000]", NULL},

    {DROPPING("1 2 1 2 1", "b"), "samples", "a 1", NULL},
    {DROPPING("2 1 2 2", "b"), "samples", "b;b;a 1", NULL},
    {DROPPING("2 1", "a|b"), "samples", "a;b 1", NULL},
    {DROPPING("1 3 1", "b"), "samples", "a;a 1", NULL},
    {DROPPING("2 3 2", "a"), "samples", "b 1", NULL},
    {DROPPING("1 3", "b"), "samples", "a;a 1", NULL},
    {DROPPING("2 3", "a"), "samples", "a;b;b 1", NULL},
    {DROPPING("2 4 1", "[^a]+"), "samples", "a;c.so+0x4 1", NULL},
    {DROPPING("2 1 1", ".") "8:3", "samples", "a;a 1", NULL},
    {DROPPING("", "b"), "samples", " 1", NULL},
    {DROPPING_NAME("2:10", "new2", "x|new"), "samples", "a;new2 1", NULL},
    {DROPPING_NAME("2:10", ".new(int)", "new"), "samples", "a 1", NULL},
    {DROPPING_NAME("2:10", "(anonymous namespace)::operator()(int)", ".+::operator.."), "samples",
     "a 1", NULL},
    {DROPPING_NAME("2:10", "main.(*T).Run", ".*Run"), "samples", "a;main.(*T).Run 1", NULL},
    {DROPPING_NAME("2:10", "V<int>::add", "V::add"), "samples", "a;V<int>::add 1", NULL},
    {DROPPING_NAME("2:10 3:10", "V<W<int>>::add", "V::add"), "samples", "a 1", NULL},
    {DROPPING("2 1", "(?i)[*+(?=]|\\++|\\Q(*\\E|B"), "samples", "a 1", NULL},
    {DROPPING("2 1", "b|["), "samples", "a;b 1", "unusable_pattern"},
    {DROPPING("2 1", "(?!a)."), "samples", "a;b 1", "unusable_pattern"},
    {DROPPING("2 1", "b") "6'*+' 8:10", "samples", "a;b 1", "unusable_pattern"},
    {DROPPING("2 1",
              "b|(c|cc)+") "6'cccccccccccccccccccccccccccccccccccccccccccccccccd' 5{1:9 2:10}",
     "samples", "a;b 1", "unusable_pattern"},

    {FILE_OF("2{1{9 1} 2:1}"), "samples", "a;(unknown) 1", "missing_frame"},
    {FILE_OF("2{1:9 2:1} 4{1:9 4{1:9}}"), "samples", "(unknown) 1", "missing_frame"},
    {FILE_OF("2{1:9 2:1} 4{1:9 4{1:9}} 5{1:9 2:-1}"), "samples", "(string 18446744073709551615) 1",
     "missing_string"},
    {FILE_OF("2{1:9 2:1} 4{1:9 4{1:9}} 5{1:9 2:9}") "6{xFF}", "samples", REPLACEMENT_CHARACTER " 1",
     "invalid_unicode"},
    {FILE_OF(SAMPLE) "4{1:1 4{1:2}}", "samples", "a;b 5", "bad_record"},
    {FILE_OF(SAMPLE) "2{1:1 2{x80}} 2{1:1 2:1 x07} 2:1 5{x80}", "samples", "a;b 5", "bad_record"},
    {FILE_OF(SAMPLE "2{1:1} 2{1:2 2{1 2}}"), "samples", "a;b 5, b 1", "unequal_columns"},
    {FILE_OF(SAMPLE) "x12 9 1:1", "samples", "a;b 5", "truncated"},
    {FILE_OF(SAMPLE) "x12 -1 1:1", "samples", "a;b 5", "broken_rest"},
    {FILE_OF(SAMPLE) "x17 " SAMPLE, "samples", "a;b 5", "broken_rest"},
    {FILE_OF(SAMPLE) FILE_OF(SAMPLE), "samples", "a;b 5", "joined_profiles"},
    {"9:1 " FILE_OF(SAMPLE) "9:2 " SAMPLE, "samples", "a;b 5", "joined_profiles"},
    {FILE_OF(SAMPLE) SAMPLES_FIRST, "samples", "a;b 5", "joined_profiles"},
    {SAMPLES_FIRST SAMPLES_FIRST SAMPLES_FIRST, "samples", "a;b 5", "joined_profiles"},
    {TYPES_LAST TYPES_LAST, "samples", "a;b 5", "joined_profiles"},
    {TABLES FILE_START TABLES FILE_START, "samples", "a;b 5", "joined_profiles"},
    {COUNTED "2{2:5} " STRINGS COUNTED "2{2:5} " STRINGS, "samples", " 5", "joined_profiles"},
    {FILE_OF(SAMPLE) "6'' " SAMPLE, "samples", "a;b 10", NULL},
    {FILE_OF(SAMPLE) SAMPLE "6'more' " SAMPLE FILE_OF(SAMPLE), "samples", "a;b 15",
     "joined_profiles"},
    {COUNTED SAMPLE TABLES "6'' 6'samples' 6'count' 6'a'", "samples", "a;(string 4) 5",
     "missing_string"},

    {"@go-cpu.pb.gz", LEAVES "3",
     "['main.mix',23,370000000],['runtime.asyncPreempt',9,270000000],['main.mix2',24,80000000]",
     NULL},
    {"@go-cpu.pb.gz",
     "SELECT labels ->> 'tenant', sum(value) FROM samples JOIN metrics m ON m.id = metric_id WHERE"
     " name = 'time' GROUP BY 1",
     "['blue',380000000],['green',310000000],['red',340000000]", NULL},
    {"@go-heap.pb.gz",
     "SELECT name, sum(value), sum(value) FILTER (WHERE labels ->> 'bytes' = 65536) FROM samples"
     " JOIN metrics m ON m.id = metric_id WHERE is_default",
     "['inuse_space',3441088,3337936]", NULL},
};

START_TEST(reads_a_case) {
  const char *input = CASES[_i].input;
  check_reader_case_on(*input == '@' ? fixture(input + 1) : protobuf(input), &CASES[_i]);
}
END_TEST

static bool is_claimed(Text bytes) {
  return pprof_recognise(&(Head){.bytes = bytes, .is_whole = true});
}

START_TEST(leaves_other_protobuf_alone) {
  static const char *const OTHERS[] = {
      "1{8:5 10:1 11{9:1 23'a'}} 1{8:6 10:1} 1{8:7 10:1} 1{8:8 10:1} 1{8:9 10:1}",  // Perfetto
      "1{1:1 2'/host:CPU'} 2'error' 4'host'",                                       // XSpace
      "1:7 2'pytorch' 3'2.1' 7{1{1'x'}}",                                           // ONNX
  };
  for (size_t i = 0; i < COUNT_OF(OTHERS); i++) ck_assert(!is_claimed(protobuf(OTHERS[i])));
}
END_TEST

// Many printable characters are valid tags of pprof's fields.
START_TEST(leaves_text_alone) {
  static const char CHARACTERS[] = "\n\n\t\r \"*2HPZ`hjpx;1";
  random_seed(1);
  char text[200];
  for (int round = 0; round < 100000; round++) {
    for (size_t i = 0; i < sizeof text; i++) {
      text[i] = CHARACTERS[random_below(sizeof CHARACTERS - 1)];
    }
    REQUIRE(!is_claimed((Text){text, (size_t)random_below(sizeof text)}));
  }
}
END_TEST

START_TEST(is_robust) {
  check_reader_is_robust(fixture(_i % 2 ? "go-cpu.pb.gz" : "go-heap.pb.gz"), _i, NULL);
}
END_TEST

START_TEST(reads_a_deep_stack_in_any_chunks) {
  Trace *trace =
      import_in_chunks(protobuf(format(FILE_OF("2{1{%s} 2:1}"), repeated("3 ", 25000))), 1021);
  ck_assert_str_eq(rows(trace, "SELECT depth FROM samples JOIN stacks s ON s.id = stack_id"),
                   "[49999]");
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

TEST_FILE(pprof) {
  ADD_EACH(tests, reads_a_case, CASES);
  tcase_add_test(tests, leaves_other_protobuf_alone);
  tcase_add_test(tests, leaves_text_alone);
  tcase_add_loop_test(tests, is_robust, 0, 4);
  tcase_add_test(tests, reads_a_deep_stack_in_any_chunks);
}
