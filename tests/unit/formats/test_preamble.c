// Byte-order marks and a program's output before a JSON profile.
#include "support/readers.h"

#define MARK "\xEF\xBB\xBF"
#define EVENT "{'ph':'X','name':'a','ts':1,'dur':1}"

static const char *const PROFILES[] = {
    "{'name':'p','shared':{'frames':[{'name':'a'}]},'profiles':[{'unit':'none','samples':[[0]],'"
    "weights':[3]}]}",
    "{\n 'nodes': [\n{'id':1,'callFrame':{'functionName':'a'}}],\n 'samples': [1], 'timeDeltas': "
    "[1], 'startTime': 0, 'endTime': 2\n}\n",
    "{'pid':1,'traceEvents':[" EVENT "]}",
    "[\n" EVENT ",\n" EVENT "\n]\n",
    "[{},\n" EVENT "]",
    EVENT "\n" EVENT "\n",
    "{'displayTimeUnit':'ns'}\n" EVENT "\n",
    "@stackprof-wall.json.gz",
    "@app.heapprofile.gz",
};

static const char *const OUTPUT[] = {
    "Starting up\n",
    "rows 10\r\n",
    "a;b 1\n",
    "[INFO] ready\n",
    "<Response [200]>\n",
    "{ port: 80 }\n",
    "{}\n",
    "[{'id':1}]\n",
    "{'level':'info'}\n",
    "{'name':'app','pid':7,'ts':1.5}\n",
    "{'level':'warn','ph':7,'stackFrames':[],'metadata':{}}\n",
    "{'level':'info','msg':'cut sh\n",
    "{'samples':[1,2]}\n",
    "{\n  'event': 'start }'\n}\n",
};

static Text profile(int index) {
  return *PROFILES[index] == '@' ? fixture(PROFILES[index] + 1) : json(PROFILES[index]);
}

static Trace *import_after(const char *preamble, int index) {
  Buffer *text = new_buffer();
  buffer_add(text, json(preamble));
  buffer_add(text, profile(index));
  return import(buffer_text(text));
}

static const char *summary(Trace *trace) {
  return rows(trace,
              "SELECT format, (SELECT count(*) FROM slices), (SELECT sum(value) FROM samples),"
              " (SELECT count(*) FROM metadata) FROM sources");
}

static void check_skipped(const char *output, int index, const char *expected) {
  Trace *trace = import_after(output, index);
  ck_assert_msg(!strcmp(summary(trace), expected), "%s after %.300s", summary(trace), output);
  ck_assert_str_eq(warning_kinds(trace), strstr(expected, "chrome") ? "broken_json" : "bad_line");
}

START_TEST(marks_are_no_warning) {
  const char *expected = summary(import(profile(_i)));
  const char *marks[] = {MARK MARK, MARK "\r\n" MARK " " MARK, repeated(MARK, 1 << 20)};
  for (size_t i = 0; i < COUNT_OF(marks); i++) {
    Trace *trace = import_after(marks[i], _i);
    ck_assert_str_eq(summary(trace), expected);
    ck_assert_str_eq(warning_kinds(trace), "");
  }
}
END_TEST

START_TEST(any_mix_of_output_is_skipped) {
  random_seed(_i);
  const char *expected = summary(import(profile(_i)));
  for (size_t i = 0; i < COUNT_OF(OUTPUT); i++) {
    const char *output = format("%s%s", repeated(MARK, (int)random_below(3)), OUTPUT[i]);
    for (int64_t more = random_below(4); more > 0; more--) {
      output = format("%s%s%s", output, OUTPUT[random_below(COUNT_OF(OUTPUT))],
                      random_below(4) ? "" : MARK);
    }
    check_skipped(output, _i, expected);
  }
}
END_TEST

START_TEST(output_may_be_longer_than_the_head) {
  const char *lines = format("{'level':'info','msg':'%300s'}\nStarting up\n", "");
  check_skipped(repeated(lines, 5000), _i, summary(import(profile(_i))));
}
END_TEST

TEST_FILE(preamble) {
  ADD_EACH(tests, marks_are_no_warning, PROFILES);
  ADD_EACH(tests, any_mix_of_output_is_skipped, PROFILES);
  ADD_EACH(tests, output_may_be_longer_than_the_head, PROFILES);
}
