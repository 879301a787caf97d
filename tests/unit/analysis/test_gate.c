#include "analysis/gate.h"
#include "support/analyses.h"

static const struct {
  const char *base;  // folded stacks
  const char *trace;
  const char *fail_above;
  const char *min_share;
  const char *options;
  const char *outcome;  // what fails, with * for the whole total; or a part of the error
} CASES[] = {
    {"a 100\nb 100", "a 110\nb 110", "10", NULL, "", ""},
    {"a 100\nb 100", "a 111\nb 109", "10%", NULL, "", "a"},
    {"a 100\nb 100", "a 111\nb 110", "10", NULL, "", "* a"},
    {"a 100\nb 100", "a 1\nb 100", "0", NULL, "", ""},
    // No double is 0.7, and these products need more than 64 bits.
    {"a 1000", "a 1007", "0.7", NULL, "", ""},
    {"a 1000", "a 1007", ".699999", NULL, "", "* a"},
    {"a 4000000000000000000", "a 4028000000000000000", "0.7", NULL, "", ""},
    {"a 4000000000000000000", "a 4028000000000000001", "0.7", NULL, "", "* a"},
    {"a 0.1\nb 0.3", "a 0.11\nb 0.33", "10", NULL, "", ""},
    {"a 0.1\nb 0.3", "a 0.1101\nb 0.3", "10", NULL, "", "a"},
    // A row's size is that of its larger side, against the larger whole.
    {"a 1000", "a 990\nnew 10", "500", NULL, "", "new"},
    {"a 1000", "a 500\nnew 9", "5", NULL, "", ""},
    {"a 1000", "a 500\nnew 9", "5", "0.9", "", "new"},
    {"a 1000", "a 999\nnew 1", "5", "0", "", "new"},
    // A row is judged by its total, whatever the order and the limit.
    {"m;a 50\nm;b 50\nc 900", "m;a 54\nm;b 57\nc 100", "10", NULL, "sort=name", "b m"},
    {"a 100\nb 900", "a 150\nb 100", "10", NULL, "limit=1", "a"},
    {"a -100\nb 500", "a -90\nb 500", "10", NULL, "", ""},
    {"a -100", "a -89", "10", NULL, "", "* a"},
    {"a -100", "a -200", "10", NULL, "", ""},
    {"a 5\nb -5", "a 6\nb -6", "10", NULL, "", "a"},
    {"a 3\nb 7\nc 11", "a 33\nb 77\nc 121", "0", NULL, "normalize", ""},
    {"a 50\nb 50", "a 385\nb 315", "10", NULL, "normalize", ""},
    {"a 50\nb 50", "a 386\nb 314", "10", NULL, "normalize", "a"},
    {"a 100\nb 100", "a 100\nb 900", "10", NULL, "search=^a", ""},
    {"a 100\nb 100", "a 100\nb 900", "10", NULL, "search=^b", "b"},
    {"a 100", "a 100\nb 900", "10", NULL, "search=^b", "b"},
    {"a 100\nb 100", "a 100", "10", NULL, "search=^b", ""},
    {"a 1", "a 1", "10", NULL, "search=z", "search matches nothing in the trace or its base"},
    {"a 1", "a 1", "10", NULL, "focus=z", "selection matches nothing in the trace or its base"},
    {"a 1\nz 1", "a 1", "10", NULL, "focus=z", "selection matches nothing in the trace"},
    {"a 1", "a 1\nz 1", "10", NULL, "focus=z", "selection matches nothing in the base"},
    {"a 1", "a 1", "-5", NULL, "", "fail-above must be a percentage"},
    {"a 1", "a 1", "nan", NULL, "", "fail-above must be a percentage"},
    {"a 1", "a 1", ".%", NULL, "", "fail-above must be a percentage"},
    {"a 1", "a 1", "0.0000001", NULL, "", "fail-above must be a percentage"},
    {"a 1", "a 1", "99999999999999999999", NULL, "", "fail-above must be a percentage"},
    {"a 1", "a 1", "5", "100.1", "", "min-share must be a percentage from 0 to 100"},
};

static const char *failures(const Gate *gate, const Top *top) {
  const char *names = gate->whole == GATE_FAILED ? " *" : "";
  for (size_t i = 0; i < gate->rows[GATE_FAILED]; i++) {
    REQUIRE(gate_row_status(gate, top, top_item(top, i)) == GATE_FAILED);
    Text name = item_name(&top->tree.items, top_item(top, i));
    names = format("%s %.*s", names, (int)name.size, name.data);
  }
  REQUIRE(gate_has_failed(gate) == (*names != '\0'));
  return *names ? names + 1 : "";
}

START_TEST(judges_growth) {
  Trace *base = import(text_of(format("%s\n", CASES[_i].base)));
  Trace *trace = import(text_of(format("%s\n", CASES[_i].trace)));
  Error error = {0};
  Gate gate;
  Top top = {0};
  if (gate_init(&gate, CASES[_i].fail_above, CASES[_i].min_share, true, &error) &&
      top_build(&top, analysis_of(trace, base, CASES[_i].options), &error) &&
      gate_judge(&gate, &top, NULL, &error)) {
    ck_assert_str_eq(failures(&gate, &top), CASES[_i].outcome);
  } else {
    ck_assert_msg(strlen(CASES[_i].outcome) > 20 && strstr(error.message, CASES[_i].outcome), "%s",
                  error.message);
  }
  top_free(&top);
}
END_TEST

TEST_FILE(gate) { ADD_EACH(tests, judges_growth, CASES); }
