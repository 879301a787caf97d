#include "http/header_values.h"
#include "support/support.h"

START_TEST(parameters_are_read_in_every_form) {
  static const char *const CASES[][2] = {
      {"form-data; filename=t.json", "t.json"},
      {"form-data;FileName = \"a; b\" ; x=y", "a; b"},
      {"form-data; name=\"x; filename=no\"; filename=\"a\\\"b\\c\"", "a\"b\\c"},
      {"form-data; filename=plain; filename*=utf-8'en'%C3%A9%20100%", "é 100%"},
      {"form-data; filename*=ISO-8859-1''%E9; filename=plain", "é"},
      {"form-data; filename*=KOI8-R''%E9; filename=plain", "plain"},
      {"form-data; filename=\"\"", ""},
      {"form-data; myfilename=a", NULL},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    Buffer value = {0};
    bool is_found = header_parameter(text_of(CASES[i][0]), "filename", &value);
    ck_assert(buffer_pad(&value));
    ck_assert_pstr_eq(is_found ? value.data : NULL, CASES[i][1]);
    buffer_free(&value);
  }
}
END_TEST

START_TEST(gzip_is_chosen_by_weight) {
  static const char *const YES[] = {
      "gzip", "br, GZIP;q=0.001", "*", "x-gzip", "gzip;q=1.0, identity; q=0.5", "*;q=0, gzip"};
  static const char *const NO[] = {
      NULL, "", "br", "gzip;q=0", "gzip; Q=0.000, *", "*;q=0", "gzip;q=0.5, identity", "notgzip"};
  for (size_t i = 0; i < COUNT_OF(YES); i++)
    ck_assert_msg(header_accepts_gzip(text_of(YES[i])), "%s", YES[i]);
  for (size_t i = 0; i < COUNT_OF(NO); i++)
    ck_assert_msg(!header_accepts_gzip(text_of(NO[i])), "case %zu", i);
}
END_TEST

START_TEST(tags_match_weakly) {
  ck_assert(header_has_tag(TEXT("\"x\", W/\"a\""), "\"a\""));
  ck_assert(header_has_tag(TEXT("\"a\""), "W/\"a\""));
  ck_assert(header_has_tag(TEXT("*"), "\"a\""));
  ck_assert(!header_has_tag(TEXT("\"ab\", a"), "\"a\""));
  ck_assert(!header_has_tag(NO_TEXT, "\"a\""));
}
END_TEST

START_TEST(ranges_are_clipped_refused_or_ignored) {
  static const struct {
    const char *header;
    ByteRange range;
  } CASES[] = {
      {"bytes=0-0", {RANGE_PART, 0, 1}},
      {"Bytes=90-", {RANGE_PART, 90, 10}},
      {"bytes=90-99999999999999999999", {RANGE_PART, 90, 10}},
      {"bytes=-7", {RANGE_PART, 93, 7}},
      {"bytes=-700", {RANGE_PART, 0, 100}},
      {"bytes=100-", {RANGE_UNSATISFIABLE, 0, 0}},
      {"bytes=-0", {RANGE_UNSATISFIABLE, 0, 0}},
      {"bytes=5-4", {RANGE_WHOLE, 0, 100}},
      {"bytes=5", {RANGE_WHOLE, 0, 100}},
      {"bytes=-", {RANGE_WHOLE, 0, 100}},
      {"bytes=0-1,5-6", {RANGE_WHOLE, 0, 100}},
      {"items=0-1", {RANGE_WHOLE, 0, 100}},
      {NULL, {RANGE_WHOLE, 0, 100}},
  };
  for (size_t i = 0; i < COUNT_OF(CASES); i++) {
    ByteRange range = header_range(text_of(CASES[i].header), 100);
    const ByteRange *right = &CASES[i].range;
    ck_assert_msg(
        range.kind == right->kind && range.start == right->start && range.size == right->size,
        "case %zu", i);
  }
}
END_TEST

TEST_FILE(header_values) {
  tcase_add_test(tests, parameters_are_read_in_every_form);
  tcase_add_test(tests, gzip_is_chosen_by_weight);
  tcase_add_test(tests, tags_match_weakly);
  tcase_add_test(tests, ranges_are_clipped_refused_or_ignored);
}
