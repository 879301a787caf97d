// Files that are odd, damaged or no trace at all.
#include "support/readers.h"

#define A "{'ph':'X','name':'a','ts':1,'dur':1}"
#define B "{'ph':'X','name':'b','ts':3,'dur':1}"
#define NAMES "SELECT group_concat(name, ' ') FROM slices"
#define KINDS "SELECT coalesce(group_concat(kind, ' '), '') FROM warnings"

// Each has the events a and b, and no other that can be trusted.
static const struct {
  const char *text;
  const char *warnings;
} FILES[] = {
    {"[" A "," B, ""},
    {"\xEF\xBB\xBF\r\n[,," A ",\r\n,{}," B ",]\r\n", ""},
    {A "\n" B "\n", ""},
    {"{'displayTimeUnit':'ns'}\n" A ",\n" B ",\n", ""},
    {"[" A ",\n[" B ",\n", ""},
    {"{'traceEvents':[" A "]}\xEF\xBB\xBF{'x':1,'traceEvents':[" B "],}", ""},
    {"{'pid':1,'ts':2,'traceEvents':[" A "," B "]}", ""},
    {"[{'traceEvents':[" A "]},{'traceEvents':[" B "]}]", ""},
    {"[" A ",{'ph':'X','name':'b','ts':3,'dur':1,}]", ""},
    {"{'traceEvents':[" A "," B, "truncated"},
    {"{'traceEvents':[" A "," B "],'traceName':'cu", "truncated"},
    {"[" A "," B ",{'ph':'X','name':'c','ts':5,'dur':1", "truncated"},
    {"{'traceEvents':[" A ",{'traceEvents':[" B "]}", "truncated"},
    {"[" A ",{'ph':'X','name':'cu\n" B "]", "broken_json"},
    {"[" A ",{'ph':'X','name':'c','ts':5" B "]", "broken_json"},
    {"[" A ",{'ph':'X','name':'c','ts':5,'dur':1,\n" B "]", "broken_json"},
    {"[" A ",{'ph':'X','ts':5,'args':{'dims':[[1,\n" B ",\n", "broken_json"},
    {"[" A ",{'ph':'X' 'args':{'ph':'i','name':'inner','ts':2}}," B "]", "broken_json"},
    {"[" A ",\nSegmentation fault\n" B "]", "broken_json"},
    {"[" A ", null, 5, 'text', " B "]", "not_an_event"},
    {"[" A "," B "] trailing words", "broken_json"},
    {"Starting up\n{'traceEvents':[" A "," B "]}", "broken_json"},
    {"[INFO] profiling\n[" A "," B "]", "broken_json"},
    {"ts':0,'dur':1}," A "," B "]}", "broken_json"},
    {"{'ph':'X','name':'cu\n" A "\n" B, "broken_json"},
    {"{'traceEvents':[" A "]," B "]}", "broken_json"},
    {"{'info':{'a' 1},'traceEvents':[" A "," B "]}", "broken_json"},
    {"{'path':'C:\\Users','rank':nan,'traceEvents':[" A "," B "]}", "invalid_escape bare_word"},
    {"{'traceEvents':[" A "," B "],'systemTraceEvents':'# tracer'}", "unsupported_section"},
};

START_TEST(what_can_be_trusted_is_kept) {
  Trace *trace = import(json(FILES[_i].text));
  ck_assert_str_eq(rows(trace, NAMES), "['a b']");
  ck_assert_str_eq(rows(trace, KINDS), format("['%s']", FILES[_i].warnings));
}
END_TEST

START_TEST(chunks_change_nothing) {
  static const char EVERYTHING[] =
      "SELECT name, ts, length(args), args ->> 'n' FROM slices"
      " UNION ALL SELECT kind, count, first_offset, message FROM warnings";
  random_seed(_i);
  Buffer *text = new_buffer();
  buffer_add(text, json("[" A "]"));
  for (int i = 0; i < 200; i++) {
    buffer_add(text, json(FILES[random_below(COUNT_OF(FILES))].text));
    buffer_add(text, json(format("\n[{'ph':'i','ts':9,'args':{'s':'%*s','n':%s}}]\n",
                                 (int)random_below(9000), "", i % 2 ? "NaN" : "7")));
  }
  const char *whole = rows(import_in_chunks(buffer_text(text), SIZE_MAX), EVERYTHING);
  size_t chunk_size = (size_t)(1 + random_below(_i ? 5000 : 7));
  ck_assert(!strcmp(rows(import_in_chunks(buffer_text(text), chunk_size), EVERYTHING), whole));
}
END_TEST

START_TEST(a_cut_anywhere_keeps_exactly_the_complete_events) {
  static const char LAST[] =
      "{'ph':'X','name':'caf\xC3\xA9\\n','args':{'a':[1,{}]},'ts':5,'dur':12}";
  Text text = json(format("{'traceEvents':[" A ",%s]}", LAST));
  size_t first_end = strlen("{'traceEvents':[" A);
  for (size_t size = 1; size < text.size; size++) {
    Error error = {0};
    Trace *trace = try_import((Text){text.data, size}, DEFAULT_RUN_SIZE, &error);
    REQUIRE(size < first_end ? error.code == ERROR_BAD_INPUT && strstr(error.message, "byte")
                             : trace != NULL);
    if (!trace) continue;
    ck_assert_str_eq(rows(trace, "SELECT sum(dur) FROM slices"),
                     size < text.size - 2 ? "[1000]" : "[13000]");
    ck_assert_str_eq(rows(trace, KINDS), "['truncated']");
  }
}
END_TEST

START_TEST(a_hole_anywhere_never_makes_up_an_event) {
  Text text = json("[" A ",{'ph':'X','name':'lost','ts':100,'dur':200},"
                   "{'ph':'X','name':'gone','ts':300,'dur':400}," B "]");
  size_t first = strlen("[" A ",") + 1;
  size_t event_size = strlen("{'ph':'X','name':'lost','ts':100,'dur':200},");
  for (size_t start = first; start < first + event_size - 2; start++) {
    Buffer *holed = new_buffer();
    buffer_add(holed, text);
    memset(holed->data + start, 0, event_size);
    Trace *trace = import(buffer_text(holed));
    ck_assert_str_eq(rows(trace, NAMES), "['a b']");
    ck_assert_str_eq(rows(trace, KINDS), "['broken_json']");
  }
}
END_TEST

START_TEST(random_damage_gives_a_trace_or_a_refusal) {
  random_seed(_i);
  Text text = json(
      "{'traceEvents':[{'ph':'B','name':'a','ts':1,'args':{'x':[1,'y']}},{'ph':'E','ts':9,'args':"
      "{'z':1.5}},{'ph':'C','name':'c','ts':2,'args':{'v':1}},{'ph':'b','id':1,'ts':3},{'ph':'s',"
      "'id':1,'ts':4},{'ph':'M','name':'thread_name','args':{'name':'t'}},{'ph':'i','name':"
      "'[memory]','ts':5,'args':{'Bytes':8,'Addr':16}}],'info':{'a':'b'}}");
  for (int round = 0; round < 60; round++) {
    Buffer *damaged = new_buffer();
    buffer_add(damaged, text);
    for (int changes = 0; changes < 4; changes++) {
      damaged->data[random_below((int64_t)text.size)] =
          random_below(4) ? text.data[random_below((int64_t)text.size)] : (char)random_bits();
    }
    Error error = {0};
    Trace *trace = try_import(buffer_text(damaged), DEFAULT_RUN_SIZE, &error);
    REQUIRE(trace || error.code == ERROR_BAD_INPUT);
    REQUIRE(!trace || !*rows(trace, "SELECT id FROM slices WHERE NOT json_valid(args)"));
  }
}
END_TEST

START_TEST(a_broken_last_event_spares_the_metadata_after_it) {
  Trace *trace = import(json("{'traceEvents':[" A ",{'ph' 'X','args':{'a':[1]}}],'base':7}"));
  ck_assert_str_eq(rows(trace, "SELECT key, value FROM metadata"), "['base',7]");
  ck_assert_str_eq(rows(trace, "SELECT kind, count, first_offset FROM warnings"),
                   "['broken_json',1,53]");
}
END_TEST

START_TEST(large_values_are_kept_and_huge_ones_skipped) {
  Trace *trace = import(json(format(
      "{'huge':{'a':'%*s'},'traceEvents':[{'ph':'i','name':'large','ts':0,'args':{'a':'%*s'}}," A
      ",{'ph':'i','ts':2,'args':{'a':'%*s'}}," B "],'small':1}",
      17 << 20, "}", 5 << 20, "", 65 << 20, "")));
  ck_assert_str_eq(rows(trace, "SELECT name, length(args ->> 'a') FROM slices"),
                   "['large',5242880],['a',null],['b',null]");
  ck_assert_str_eq(rows(trace, "SELECT kind, count, key FROM warnings, metadata"),
                   "['too_large',2,'small']");
}
END_TEST

static const struct {
  const char *text;
  const char *message;
} REFUSED[] = {
    {"", "the file is empty"},
    {"\xEF\xBB\xBF \r\n", "the file is empty"},
    {"\n<!doctype html><script>{'traceEvents':[]}</script>", "is HTML"},
    {"<?xml version='1.0'?><Error/>", "is XML"},
    {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
    {"{'name':'app','dependencies':{}}", "is JSON, but not a trace"},
    {"[1, 2, 3]", "is JSON, but not a trace"},
    {"[{'name':'a'}]", "is JSON, but not a trace"},
    {"[INFO] server started\n[WARN] disk\n", "is plain text"},
    {"{'traceEvents':[]}", "no usable events"},
    {"[{'ph':'X','dur':1}]", "at byte 1, an event was dropped: its \"ts\" is missing"},
    {"{'name': 'app', 'size': 12", "no trace events"},
    {"Killed\n", "is plain text"},
    {"\x01\x02\x03", "is binary data"},
    {"\x1f\x8b\x08", "at byte 3, the compressed data is cut short"},
    {"2ELIFREP", "big-endian"},
};

START_TEST(a_file_with_nothing_usable_is_named) {
  Error error = {0};
  ck_assert_ptr_null(try_import(json(REFUSED[_i].text), DEFAULT_RUN_SIZE, &error));
  ck_assert_int_eq(error.code, ERROR_BAD_INPUT);
  ck_assert_msg(strstr(error.message, REFUSED[_i].message), "%s", error.message);
}
END_TEST

TEST_FILE(damage) {
  ADD_EACH(tests, what_can_be_trusted_is_kept, FILES);
  tcase_add_loop_test(tests, chunks_change_nothing, 0, 4);
  tcase_add_test(tests, a_cut_anywhere_keeps_exactly_the_complete_events);
  tcase_add_test(tests, a_hole_anywhere_never_makes_up_an_event);
  tcase_add_loop_test(tests, random_damage_gives_a_trace_or_a_refusal, 0, 4);
  tcase_add_test(tests, a_broken_last_event_spares_the_metadata_after_it);
  tcase_add_test(tests, large_values_are_kept_and_huge_ones_skipped);
  ADD_EACH(tests, a_file_with_nothing_usable_is_named, REFUSED);
}
