#include "export/export.h"
#include "support/analyses.h"
#include "support/readers.h"

static const char AFTER[] = "main;parse 4\nmain;worker 1 30\nmain;v1.5 2\n";
static const char BEFORE[] = "main;parse 10\nmain;worker 1 7\nmain;gone 1\n";

static const struct {
  const char *format;
  bool has_base;
  const char *text;
  const char *note;
  const char *samples;  // after importing the export
} CASES[] = {
    {"folded", false, "main;parse 4\nmain;worker 1 30\nmain;v1.5 2\n",
     "ends in a number (1), so give it --format flamegraph",
     "main;parse 4, main;v1.5 2, main;worker 1 30"},
    {"folded", true, "main;parse -6\nmain;worker 1 23\nmain;v1.5 2\nmain;gone -1\n",
     "negative value (2), so give it --format flamegraph",
     "main;gone -1, main;parse -6, main;v1.5 2, main;worker 1 23"},
    {"flamegraph", false, "main;parse 4\nmain;worker 1; 30\nmain;v1.5 2\n", NULL,
     "main;parse 4, main;v1.5 2, main;worker 1 30"},
    {"flamegraph", true,
     " 0 0\nmain;parse 10 4\nmain;worker 1 7 30\nmain;v1.5 0 2\nmain;gone 1 0\n", NULL,
     "main;parse 4, main;v1.5 2, main;worker 1 30"},
};

static bool collect(void *out, Text bytes, Error *error) {
  return buffer_add(out, bytes) || FAIL_MEMORY(error);
}

START_TEST(both_forms_import_back) {
  Trace *base = CASES[_i].has_base ? import(text_of(BEFORE)) : NULL;
  Buffer *text = new_buffer();
  Buffer *note = new_buffer();
  Error error = {0};
  Output output = {collect, .context = text};
  Export export = {analysis_of(import(text_of(AFTER)), base, ""),
                   "",
                   scratch_directory(),
                   &output,
                   note,
                   .error = &error};
  export_run(export_format_named(CASES[_i].format), &export);
  output_free(&output);
  ASSERT_OK(&error);
  REQUIRE(buffer_pad(text) && buffer_pad(note));
  ck_assert_str_eq(text->data, CASES[_i].text);
  ck_assert_msg(
      CASES[_i].note ? strstr(note->data, CASES[_i].note) != NULL : !strchr(note->data, ';'), "%s",
      note->data);

  Trace *again = import(buffer_text(text));
  ck_assert_str_eq(folded(again, "samples"), CASES[_i].samples);
  ck_assert_str_eq(warning_kinds(again), "");
  if (base && !CASES[_i].note)
    ck_assert_str_eq(folded(again, "samples_before"), folded(base, "samples"));
}
END_TEST

TEST_FILE(folded_export) { ADD_EACH(tests, both_forms_import_back, CASES); }
