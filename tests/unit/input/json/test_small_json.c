#include <jansson.h>

#include "base/buffer.h"
#include "input/json/small_json.h"
#include "support/main.h"

// Clients were written against releases that parsed request bodies with jansson.
static void expect_verdict(Buffer *text, bool is_accepted) {
  ck_assert(buffer_pad(text));
  json_t *expected = json_loadb(text->data, text->size, 0, NULL);
  ck_assert_msg(json_is_object(expected) == is_accepted, "jansson differs on %.80s", text->data);
  ck_assert_msg((small_json_parse(buffer_text(text)).data != NULL) == is_accepted, "%.80s",
                text->data);
  json_decref(expected);
  buffer_free(text);
}

static const struct {
  const char *text;
  bool is_accepted;
} DOCUMENTS[] = {
    {"{}", true},
    {" \n{ \"a\" : [ 1 , true ] }\r\n", true},
    {"{\"a\":1,\"a\":2}", true},
    {"{\"a\":\"\\\\u0000 \\ud83d\\ude00 \xC3\xA9\"}", true},
    {"{\"a\":[9223372036854775807,-9223372036854775808,99999999999999999999.0,1e-999]}", true},
    {"", false},
    {"7", false},
    {"[{}]", false},
    {"{} {}", false},
    {"{\"a\":1,}", false},
    {"{\"a\":\"cut", false},
    {"\xEF\xBB\xBF{}", false},
    {"{\"a\":\"\xFF\"}", false},
    {"{\"a\":\"\\ud83d\"}", false},
    {"{\"a\":\"x\\u0000\"}", false},
    {"{\"\\u0000\":1}", false},
    {"{\"a\":9223372036854775808}", false},
    {"{\"a\":1e999}", false},
};

START_TEST(accepts_what_jansson_does) {
  Buffer text = {0};
  buffer_add(&text, text_of(DOCUMENTS[_i].text));
  expect_verdict(&text, DOCUMENTS[_i].is_accepted);
}
END_TEST

static void expect_nesting(size_t arrays, Text innermost, bool is_accepted) {
  Buffer text = {0};
  buffer_add(&text, TEXT("{\"a\":"));
  for (size_t i = 0; i < arrays; i++) buffer_add_char(&text, '[');
  buffer_add(&text, innermost);
  for (size_t i = 0; i < arrays; i++) buffer_add_char(&text, ']');
  buffer_add_char(&text, '}');
  expect_verdict(&text, is_accepted);
}

START_TEST(nests_as_deep_as_jansson_does) {
  expect_nesting(2046, TEXT("1"), true);
  expect_nesting(2047, TEXT(" "), true);
  expect_nesting(2047, TEXT("1"), false);
  expect_nesting(2048, TEXT(""), false);
  expect_nesting(100000, TEXT(""), false);
}
END_TEST

START_TEST(reads_members) {
  Buffer text = {0};
  buffer_add(&text, TEXT("{\"name\":1,\"n\\u0061me\":\"a\\n\\u00e9\",\"n\":-7,\"real\":1.5}"));
  ck_assert(buffer_pad(&text));
  Text object = small_json_parse(buffer_text(&text));
  char out[5];
  ck_assert_uint_eq(small_json_string(small_json_get(object, "name"), out, sizeof out).size, 4);
  ck_assert_str_eq(out, "a\n\xC3\xA9");
  small_json_string(small_json_get(object, "name"), out, sizeof out - 1);
  ck_assert_str_eq(out, "a\n");
  ck_assert_ptr_null(small_json_string(small_json_get(object, "n"), out, sizeof out).data);
  ck_assert_str_eq(out, "");
  ck_assert_int_eq(small_json_get_integer(object, "n"), -7);
  ck_assert_int_eq(small_json_get_integer(object, "real"), 0);
  ck_assert_ptr_null(small_json_get_array(object, "n").data);
  ck_assert_ptr_null(small_json_get(small_json_get(object, "absent"), "n").data);
  buffer_free(&text);
}
END_TEST

TEST_FILE(small_json) {
  tcase_add_loop_test(tests, accepts_what_jansson_does, 0, COUNT_OF(DOCUMENTS));
  tcase_add_test(tests, nests_as_deep_as_jansson_does);
  tcase_add_test(tests, reads_members);
}
