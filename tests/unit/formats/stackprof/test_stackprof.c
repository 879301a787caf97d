#include "support/readers.h"

#define FRAMES                                                                                   \
  "'frames':{'1':{'name':'a','file':'x.rb','line':3,'total_samples':3,'samples':1,'edges':{'2':" \
  "2}},'2':{'name':'b','line':null,'total_samples':2,'samples':2}}"
#define FILE_OF(mode, more) "{'mode':'" mode "','interval':10," FRAMES more "}"
#define RAW ",'raw':[2,1,2,2, 1,1,1]"
#define DELTAS ",'raw_timestamp_deltas':[5,30,7]"
#define TIMESTAMPS ",'raw_sample_timestamps':[105,135,142]"

#define METRICS "SELECT name, unit, is_default FROM metrics"
#define SAMPLES "SELECT ts, value FROM samples WHERE metric_id = 1"
#define SPANS "SELECT ts / 1000, value / 1000 FROM samples WHERE metric_id = 2 ORDER BY ts, value"
#define WALL(count, timestamps, deltas)                                          \
  FILE_OF("wall", ",'raw':[1,1," #count "],'raw_sample_timestamps':[" timestamps \
                  "],'raw_timestamp_deltas':[" deltas "]")
#define LINES "SELECT line, depth FROM stacks JOIN frames f ON f.id = frame_id ORDER BY stacks.id"
#define TOTALS                                                                             \
  "SELECT f.name, self, total FROM function_totals JOIN functions f ON f.id = function_id" \
  " JOIN metrics m ON m.id = metric_id WHERE "
#define EDGES                                                                      \
  "SELECT b.name, value FROM call_edges JOIN functions a ON a.id = caller_id JOIN" \
  " functions b ON b.id = callee_id WHERE "
#define SUMS "SELECT sum(value) FROM samples GROUP BY metric_id"
#define METADATA "SELECT value FROM metadata WHERE key = 'metadata'"

static const ReaderCase CASES[] = {
    {FILE_OF("cpu", RAW), "samples", "a 1, a;b 2", NULL},
    {FILE_OF("cpu", RAW DELTAS), "time", "a 10000, a;b 20000", NULL},
    {FILE_OF("wall", RAW DELTAS), "time", "a 7000, a;b 35000", NULL},
    {FILE_OF("wall", RAW), "time", "a 10000, a;b 20000", NULL},
    {FILE_OF("object", RAW DELTAS), "objects", "a 10, a;b 20", NULL},
    {FILE_OF("object", RAW), METRICS, "['samples','count',0],['objects','count',1]", NULL},
    {FILE_OF("custom", RAW DELTAS), METRICS, "['samples','count',1]", NULL},
    {FILE_OF("other", RAW), METRICS, "['samples','count',1]", "unknown_unit"},
    {"{'mode':'cpu'," FRAMES RAW "}", METRICS, "['samples','count',1]", "unknown_unit"},
    {"{'raw_timestamp_deltas':[5,30,7]" RAW ",'mode':'wall','interval':10," FRAMES "}", "time",
     "a 7000, a;b 35000", NULL},

    {FILE_OF("cpu", RAW), SAMPLES, "[null,2],[null,1]", NULL},
    {FILE_OF("cpu", RAW TIMESTAMPS DELTAS), SAMPLES, "[105000,1],[135000,1],[142000,1]", NULL},
    {FILE_OF("cpu", RAW DELTAS), SAMPLES, "[5000,1],[35000,1],[42000,1]", NULL},

    // A wall sample stands for the time before it, and a long one is stored in pieces.
    {FILE_OF("wall", RAW TIMESTAMPS DELTAS), SPANS, "[100,5],[105,10],[115,10],[125,10],[135,7]",
     NULL},
    {FILE_OF("wall", RAW TIMESTAMPS DELTAS), SAMPLES, "[100000,1],[125000,1],[135000,1]", NULL},
    {FILE_OF("wall", RAW DELTAS), SPANS, "[0,5],[5,10],[15,10],[25,10],[35,7]", NULL},
    {FILE_OF("wall", RAW ",'raw_sample_timestamps':[110,120,130]"), SPANS,
     "[100,10],[110,10],[120,10]", NULL},
    {WALL(1, "9000000000", "9000000000"),
     "SELECT count(*), sum(value) FROM samples GROUP BY metric_id", "[1,1],[256,9000000000000]",
     NULL},
    // A garbage collection, stamped at its end; stamped at its start; and listed too early.
    {WALL(4, "110,145,145,145", "10,13,10,10"), SPANS, "[100,10],[112,13],[125,10],[135,10]", NULL},
    {WALL(5, "110,120,120,120,150", "10,0,10,10,5"), SPANS,
     "[100,10],[110,0],[110,10],[120,10],[145,5]", NULL},
    {WALL(4, "110,140,135,150", "10,30,25,10"), SPANS,
     "[100,10],[110,10],[110,25],[120,10],[130,10],[140,10]", NULL},

    {FILE_OF("wall", RAW ",'raw_timestamp_deltas':[5]"), "time", "a 10000, a;b 15000",
     "unequal_columns"},
    {FILE_OF("wall", RAW ",'raw_timestamp_deltas':[5,6,7,8]"), "time", "a 7000, a;b 11000",
     "unequal_columns"},
    {FILE_OF("wall", RAW ",'raw_timestamp_deltas':[5,null,7]"), "time", "a 7000, a;b 15000",
     "bad_record"},
    {FILE_OF("cpu", ",'raw':[1,1,9000000000000]" DELTAS), "samples", "a 9000000000000",
     "unequal_columns"},

    {FILE_OF("cpu", RAW ",'raw_lines':[2,4,0,2, 1,5,1]"), LINES, "[4,0],[null,1],[5,0]", NULL},
    {FILE_OF("cpu", RAW ",'raw_lines':[2,4,9,2, 3,5,1]"), LINES, "[4,0],[9,1],[null,0]",
     "unequal_columns"},
    {FILE_OF("cpu", RAW), "SELECT name, file, start_line FROM functions",
     "['a','x.rb',3],['b',null,null]", NULL},
    {"{'mode':'custom','frames':{'1':{'name':null}},'raw':[1,1,4, 0,2]}", "samples",
     " 2, (unknown) 4", NULL},
    {FILE_OF("cpu", ",'raw':[2,1,7,1]"), "samples", "a;(unknown) 1", "missing_frame"},
    {FILE_OF("cpu", ",'raw':[1,1,1, 70000000000001,1,1]"), "samples", "a 1", "broken_rest"},
    {FILE_OF("cpu", ",'raw':[1,1,1, 2,1,2]"), "samples", "a 1", "bad_record"},
    {"{'mode':'cpu','interval':10," FRAMES ",'raw':[1,1,1, 1,2,1", "samples", "a 1",
     "bad_record truncated"},

    {FILE_OF("cpu", ""), TOTALS "m.name = 'time'", "['a',10000,30000],['b',20000,20000]", NULL},
    {FILE_OF("object", ""), EDGES "a.name = 'a'", "['b',2],['b',20]", NULL},
    {FILE_OF("cpu", ",'raw':[]"), "SELECT has_stacks FROM sources", "[0]", NULL},
    {"{'mode':'custom','frames':{'1':{'name':'a','samples':1,'total_samples':1},'1':{},'2':{}}}",
     TOTALS "1", "['a',1,1]", "bad_record"},
    {FILE_OF("cpu", ",'metadata':{'k': [1]}"), METADATA, "['{\\'k\\':[1]}']", NULL},

    {"@stackprof-wall.dump.gz", SUMS, "[300],[1095590000]", NULL},
    {"@stackprof-wall.json.gz", SUMS, "[300],[1095590000]", NULL},
    {"@stackprof-graph.dump.gz", TOTALS "f.name = 'Ledger::Book#export'",
     "['Ledger::Book#export',0,16],['Ledger::Book#export',0,16000000]", NULL},
    {"@stackprof-graph.dump.gz", EDGES "a.name = 'Ledger::Book#export' AND metric_id = 1",
     "['Array#map',4],['JSON.parse',7],['JSON.generate',4],['(garbage collection)',1]", NULL},
    {"@stackprof-merged.dump.gz", "SELECT count(*), sum(value) FROM call_edges WHERE metric_id = 1",
     "[31,878]", NULL},
    {"@stackprof-custom.dump.gz",
     "SELECT name, file, line FROM samples JOIN stacks s ON s.id = stack_id JOIN stacks caller ON"
     " caller.id = s.parent_id JOIN frames f ON f.id = caller.frame_id ORDER BY ts",
     "['Object#leaf','-',7],['Object#leaf','-',8],['Object#leaf','-',8],['Object#branch','-',12]",
     NULL},
    {"@stackprof-custom.dump.gz",
     "SELECT replace(value, '\"', '') FROM metadata WHERE key = 'metadata'",
     "['{at:2024-05-06T07:08:09.000010Z,again:2024-05-06T07:08:09.000010Z,"
     "zoned:2020-01-02T00:00:00.000000Z,tags:[a,b],same:[a,b],file:-,point:{class:Point,x:1,y:1.2},"
     "größe:{class:Größe,@n:1,@me:#<cycle>},ratio:{class:Rational,value:[1,3]},money:#<BigDecimal>,"
     "range:{class:Range,excl:false,begin:1,end:2},pattern:a+,kind:String,mod:Kernel,name:n,"
     "counts:{1:-300,null:true,#<Array>:false},numbers:[0,122,123,-123,-124,65536,-1073741824,"
     "1073741824,-4611686018427387904,1.8446744073709552e+19,1e+30,null],ascii:x,after:-}']",
     NULL},
};

START_TEST(reads_a_case) { check_reader_case(&CASES[_i]); }
END_TEST

// In a dump, small numbers and lengths are written 5 higher. Objects 0 to 3 are the three hashes
// and the name.
#define DUMP_START(name) \
  "\4\10{\11:\11mode:\13custom:\13frames{\6i\6{\6:\11name" name ":\10raw[\10i\6i\6i\7"
#define DUMP(name, metadata) DUMP_START(name) ":\15metadata" metadata
#define NAME "\"\6a"
#define BYTES(literal) \
  { literal, sizeof(literal) - 1 }

static const struct {
  Text bytes;
  ReaderCase test;
} DUMPS[] = {
    {BYTES(DUMP(NAME, "0") "\r\n"), {"", "samples", "a 2", NULL}},
    {BYTES(DUMP("I\"\6\xFF\6:\6EF", "0")),
     {"", "samples", REPLACEMENT_CHARACTER " 2", "invalid_unicode"}},
    {BYTES(DUMP("[\6[\0", "0")), {"", "samples", "(unknown) 2", "bad_record"}},
    {BYTES(DUMP(NAME, "[\7@\10;\0")), {"", METADATA, "['[\\'a\\',\\'mode\\']']", NULL}},
    {BYTES(DUMP(NAME, "[\7f\0061"
                      "0")),
     {"", METADATA, "['[1,null]']", NULL}},
    {BYTES(DUMP(NAME, "@\177")), {"", METADATA, "", "broken_rest"}},
    {BYTES(DUMP(NAME, ";\177")), {"", METADATA, "", "broken_rest"}},
    {BYTES(DUMP(NAME, "?")), {"", "samples", "a 2", "broken_rest"}},
    {BYTES(DUMP(NAME, "[\xFA")), {"", "samples", "a 2", "broken_rest"}},
    {BYTES(DUMP(NAME, "\"\4\xFF\xFF\xFF\x3F")), {"", "samples", "a 2", "broken_rest"}},
    {BYTES(DUMP(NAME, "[\4\xFF\xFF\xFF\x3F")), {"", "samples", "a 2", "truncated"}},
    {BYTES(DUMP(NAME, "0") DUMP(NAME, "0")), {"", "samples", "a 2", "trailing_data"}},
};

START_TEST(reads_a_dump) { check_reader_case_on(DUMPS[_i].bytes, &DUMPS[_i].test); }
END_TEST

START_TEST(skips_metadata_that_is_too_deep) {
  Text dump = text_of(format(DUMP(NAME, "%s0"), repeated("[\6", 50000)));
  check_reader_case_on(dump, &(ReaderCase){"", METADATA, "", "too_deep too_large"});
}
END_TEST

// Each array holds the one before twice.
START_TEST(skips_metadata_that_links_make_too_large) {
  Buffer *dump = new_buffer();
  buffer_add(dump, TEXT(DUMP(NAME, "[\77[\0")));
  for (int before = 6; before < 6 + 57; before++) {
    buffer_printf(dump, "[\7@%c@%c", before + 5, before + 5);
  }
  check_reader_case_on(buffer_text(dump), &(ReaderCase){"", METADATA, "", "too_large"});
}
END_TEST

START_TEST(leaves_other_dumps_alone) {
  Error error = {0};
  ck_assert_ptr_null(try_import(TEXT("\4\10{\6:\6ai\6"), DEFAULT_RUN_SIZE, &error));
  ck_assert_ptr_nonnull(strstr(error.message, "no format"));
}
END_TEST

START_TEST(finds_the_format_behind_a_long_list) {
  Text text =
      json(format("{'raw':[%s1,2,1],'mode':'custom'," FRAMES "}", repeated("2,1,2,1,\n", 120000)));
  check_reader_case_on(text, &(ReaderCase){"", "samples", "a;b 120000, b 1", NULL});
}
END_TEST

static const char *const RECORDINGS[] = {"stackprof-wall.dump.gz", "stackprof-wall.json.gz",
                                         "stackprof-graph.dump.gz", "stackprof-custom.dump.gz"};

START_TEST(is_robust) { check_reader_is_robust(fixture(RECORDINGS[_i]), _i, NULL); }
END_TEST

START_TEST(reads_a_deep_stack_in_any_chunks) {
  const char *ids = repeated(_i ? "i\6" : "1,", 50000);
  Text text = _i ? text_of(format("\4\10{\10:\11mode:\13custom:\13frames{\6i\6{\6:\11name" NAME
                                  ":\10raw[\2\x52\xC3i\2\x50\xC3%si\6",
                                  ids))
                 : json(format(FILE_OF("custom", ",'raw':[50000,%s1]"), ids));
  Trace *trace = import_in_chunks(text, 1021);
  ck_assert_str_eq(rows(trace, "SELECT depth FROM samples JOIN stacks s ON s.id = stack_id"),
                   "[49999]");
  ck_assert_str_eq(warning_kinds(trace), "");
}
END_TEST

TEST_FILE(stackprof) {
  ADD_EACH(tests, reads_a_case, CASES);
  ADD_EACH(tests, reads_a_dump, DUMPS);
  tcase_add_test(tests, skips_metadata_that_is_too_deep);
  tcase_add_test(tests, skips_metadata_that_links_make_too_large);
  tcase_add_test(tests, leaves_other_dumps_alone);
  tcase_add_test(tests, finds_the_format_behind_a_long_list);
  ADD_EACH(tests, is_robust, RECORDINGS);
  tcase_add_loop_test(tests, reads_a_deep_stack_in_any_chunks, 0, 2);
}
