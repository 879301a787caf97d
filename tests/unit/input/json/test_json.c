#include <inttypes.h>

#include "input/json/number.h"
#include "input/json/repair.h"
#include "input/json/scan.h"
#include "input/json/shapes.h"
#include "input/json/window.h"
#include "support/oracle.h"
#include "support/support.h"

START_TEST(every_vector_version_finds_what_the_portable_one_does) {
  JsonFindSpecial version = json_simd_version((SimdLevel)_i);
  if (!version) return;
  enum { LENGTH = 70 };
  char text[LENGTH + BUFFER_PADDING] = {0};
  for (int byte = 0; byte < 256; byte++) {
    bool is_special = byte < ' ' || byte > 0x7F || byte == '"' || byte == '\\';
    for (size_t place = 0; place < LENGTH; place++) {
      memset(text, 'a', LENGTH);
      text[place] = (char)byte;
      REQUIRE(version(text) == text + (is_special ? place : LENGTH));
      REQUIRE(version(text) == json_find_near_special(text));
      REQUIRE(version(text + place / 2) == json_simd_version(SIMD_NONE)(text + place / 2));
    }
  }
}
END_TEST

static Text mutate(Text original) {
  static const char BYTES[] = "{}[]\",:\\ \n\t019.eE+-utfnd\x01\x80\xC3\xA9\xED\xFF";
  Buffer *text = new_buffer();
  buffer_add(text, original);
  for (int64_t changes = 1 + random_below(2); changes; changes--) {
    size_t place = (size_t)random_below((int64_t)text->size);
    if (random_below(3)) {
      text->data[place] = BYTES[random_below(sizeof BYTES - 1)];
    } else {
      memmove(text->data + place, text->data + place + 1, --text->size - place);
    }
  }
  buffer_pad(text);
  return buffer_text(text);
}

START_TEST(scanner_and_repairs_agree_with_jansson_on_mutated_text) {
  if (!json_simd_version((SimdLevel)_i)) return;
  json_find_special = json_simd_version((SimdLevel)_i);
  random_seed(_i);
  Text original = json(
      "{'a': [1, -0.5, 2e10, 1.5E-3, true, false, null, [], {}], 'caf\xC3\xA9': {'b': [[['x']]]},"
      " 'c': 'tab\\t quote\\' \\u00e9 \\ud83d\\ude00 \xF0\x9F\x98\x80 a string past 32 bytes'}");
  Buffer *repaired = new_buffer();
  int accepted = 0;
  for (int i = 0; i < 20000; i++) {
    Text text = mutate(original);
    Text value = text_between(json_skip_space(text.data), text.data + text.size);
    const char *end = json_skip_value(value.data);
    bool is_strict = end && json_skip_space(end) == text.data + text.size;
    if (is_strict != oracle_accepts(text)) ck_abort_msg("they differ on %s", text.data);
    accepted += is_strict;

    JsonRepair repair = json_repair(value, repaired);
    REQUIRE(!repair.repaired || json_skip_value(repaired->data) == repaired->data + repaired->size);
    REQUIRE(!is_strict || (!repair.repairs && oracle_finds_equal(text, buffer_text(repaired))));
  }
  ck_assert_int_gt(accepted, 1000);
}
END_TEST

static const struct {
  const char *text;
  int64_t nanoseconds;  // NO_TIME if it is refused
} TIMES[] = {
    {"0", 0},
    {"-1.5", -1500},
    {"0.19", 190},
    {"1712345678901234.567", 1712345678901234567},
    {"'1712345678901235.001'", 1712345678901235001},
    {"1.7123456789012405e+15", 1712345678901240500},
    {"1712345678901234567E-3", 1712345678901234567},
    {"2.9999999999999996", 3000},
    {"0.0005", 1},
    {"-0.0005", -1},
    {"0.00049", 0},
    {"5e-4", 1},
    {"1e-999999999999", 0},
    {"0e999999999999", 0},
    {"'000000000000000000000012'", 12000},
    {"9223372036854775.807", INT64_MAX},
    {"9223372036854775.808", NO_TIME},
    {"9223372036854775.8075", NO_TIME},
    {"18446744073709551617", NO_TIME},
    {"1e16", NO_TIME},
    {"null", NO_TIME},
    {"''", NO_TIME},
    {"'.'", NO_TIME},
    {"'12 ms'", NO_TIME},
    {"'1e'", NO_TIME},
};

START_TEST(microseconds_become_exact_nanoseconds) {
  int64_t result;
  if (!json_scaled_integer(json(TIMES[_i].text), 3, &result)) result = NO_TIME;
  ck_assert_int_eq(result, TIMES[_i].nanoseconds);
}
END_TEST

START_TEST(any_time_survives_being_written_as_microseconds) {
  for (int i = 0; i < 5000; i++) {
    int64_t time = (int64_t)(random_bits() >> (1 + random_below(63)));
    int64_t plain;
    int64_t exponent;
    REQUIRE(json_scaled_integer(json(format("%" PRId64 ".%03" PRId64, time / 1000, time % 1000)), 3,
                                &plain));
    REQUIRE(json_scaled_integer(json(format("%" PRId64 "e-3", time)), 3, &exponent));
    REQUIRE(plain == time && exponent == time);
  }
}
END_TEST

#define BIT(kind) (1U << WARNING_##kind)

static const struct {
  const char *damaged;
  const char *repaired;  // NULL if it is beyond repair
  uint32_t repairs;
} REPAIRS[] = {
    {"{,'a': [1,, 2,], }", "{'a':[1,2]}", 0},
    {"{'a': NaN, 'b': -Infinity, 'c': N/A, 'd': , 'e': 1e999}",
     "{'a':null,'b':null,'c':null,'d':null,'e':null}", BIT(BARE_WORD)},
    {"[0x1F, not a number, 012, 7 ]", "[null,null,null,7]", BIT(BARE_WORD)},
    {"{'a': 'x\ty\n'}", "{'a':'x\\u0009y\\u000a'}", BIT(CONTROL_CHARACTER)},
    {"{'a': '\xFF \xE2\x82 \xED\xA0\x80'}", "{'a':'\uFFFD \uFFFD \uFFFD\uFFFD\uFFFD'}",
     BIT(INVALID_UNICODE)},
    {"{'a': '\\ud800x\\udc00'}", "{'a':'\uFFFDx\uFFFD'}", BIT(INVALID_UNICODE)},
    {"{'a': 'C:\\new\\users', 'b': '\\n'}", "{'a':'C:\\\\new\\\\users','b':'\\n'}",
     BIT(INVALID_ESCAPE)},
    {"{'a': 'C:\\temp\\', 'b': 1}", "{'a':'C:\\\\temp\\\\','b':1}", BIT(INVALID_ESCAPE)},
    {"{'a': 'f('x', 'y')', 'b': 1}", "{'a':'f(\\'x\\', \\'y\\')','b':1}", BIT(UNESCAPED_QUOTE)},
    {"{'a': ['say 'hi'!', 'b']}", "{'a':['say \\'hi\\'!','b']}", BIT(UNESCAPED_QUOTE)},
    {"{'a': 10,5,'b':-0,25 , 'c': 1,5e-07, 'd': [1,5,{'e':2,50}], 'f': 3,0}",
     "{'a':10.5,'b':-0.25,'c':1.5e-07,'d':[1,5,{'e':2.50}],'f':3.0}", BIT(DECIMAL_COMMA)},
    {"{'a': 1,234,567}", NULL, 0},
    {"{'a': 1,234.5}", NULL, 0},
    {"{'a': 1.234,5}", NULL, 0},
    {"{'a': 1, 5}", NULL, 0},
    {"{'a': ,5}", NULL, 0},
    {"{'a': 1,5e}", NULL, 0},
    {"{'a': 'cut{'ph': 'X', 'b': 1}", NULL, 0},
    {"{'a': 12{'ph': 'X'}", NULL, 0},
    {"{'a': 1 'b': 2}", NULL, 0},
    {"{'a': [1}", NULL, 0},
    {"{a: 1}", NULL, 0},
};

START_TEST(repairs_what_can_be_repaired) {
  Buffer *out = new_buffer();
  JsonRepair repair = json_repair(json(REPAIRS[_i].damaged), out);
  ck_assert_int_eq(repair.repaired, REPAIRS[_i].repaired != NULL);
  if (!repair.repaired) return;
  ck_assert_str_eq(out->data, json(REPAIRS[_i].repaired).data);
  ck_assert_uint_eq(repair.repairs, REPAIRS[_i].repairs);
  ck_assert_uint_eq(repair.size, strlen(REPAIRS[_i].damaged));
}
END_TEST

START_TEST(a_repair_does_not_depend_on_where_the_window_ends) {
  Text text = json(REPAIRS[_i].damaged);
  for (size_t chunk_size = 1; chunk_size <= text.size; chunk_size++) {
    Window window = window_open(memory_stream(text, chunk_size));
    JsonPeek peek;
    ck_assert(json_peek(&window, 1000, new_buffer(), &peek, &(Error){0}));
    ck_assert_int_eq(peek.outcome, REPAIRS[_i].repaired ? JSON_FOUND : JSON_BROKEN);
    REQUIRE(!REPAIRS[_i].repaired || text_equal(peek.value, json(REPAIRS[_i].repaired)));
    window_close(&window);
  }
}
END_TEST

START_TEST(depth_is_bounded_without_recursion) {
  Buffer *text = new_buffer();
  for (int i = 0; i < 1000000; i++) buffer_add_char(text, '[');
  buffer_pad(text);
  ck_assert_ptr_null(json_skip_value(text->data));
  ck_assert(!json_repair(buffer_text(text), new_buffer()).repaired);
}
END_TEST

START_TEST(a_known_shape_is_accepted_only_where_the_scanner_agrees) {
  static const char *const ORIGINALS[] = {
      "{'id': 120, 'dims': [[10, 0], []], 'ratio': -0.50, 'name': 'op 007'}, 1",
      "{'small': 1.0e-100, 'large': 1.5e300, 'fits': 2e08, 'a': true}",
      "{'pair': '\\ud83d\\ude00', 'other': '\\u00e9', 'number': 100}",
      "{'first': 1000000, 'second': 10, 'inner': {'a': 10}, 'b': '}'}"};
  random_seed(_i);
  JsonShapes shapes = {0};
  int refused = 0;
  for (int i = 0; i < 20000; i++) {
    Text text = json(ORIGINALS[_i]);
    if (!random_below(4)) text = mutate(text);
    for (char *at = (char *)text.data; *at; at++) {
      if (is_digit(*at) && !random_below(9)) *at = "0179"[random_below(4)];
    }
    shapes.backoff = (Backoff){0};
    REQUIRE(json_skip_by_shape(&shapes, text.data) == json_skip_value(text.data));
    refused += !json_skip_value(text.data);
  }
  ck_assert(refused > 1000 && refused < 19000 && (_i || interner_count(&shapes.strict)));
  json_shapes_free(&shapes);
}
END_TEST

TEST_FILE(json) {
  tcase_add_loop_test(tests, a_known_shape_is_accepted_only_where_the_scanner_agrees, 0, 4);
  tcase_add_loop_test(tests, every_vector_version_finds_what_the_portable_one_does, 0,
                      SIMD_LEVEL_COUNT);
  tcase_add_loop_test(tests, scanner_and_repairs_agree_with_jansson_on_mutated_text, 0,
                      SIMD_LEVEL_COUNT);
  ADD_EACH(tests, microseconds_become_exact_nanoseconds, TIMES);
  tcase_add_test(tests, any_time_survives_being_written_as_microseconds);
  ADD_EACH(tests, repairs_what_can_be_repaired, REPAIRS);
  ADD_EACH(tests, a_repair_does_not_depend_on_where_the_window_ends, REPAIRS);
  tcase_add_test(tests, depth_is_bounded_without_recursion);
}
