#include <math.h>
#include <stdlib.h>

#include "harness.h"
#include "input/json/number.h"
#include "input/json/repair.h"
#include "input/json/window.h"
#include "support/oracle.h"
#include "targets.h"

// jansson rejects a NUL in a key, and overlooks one after a number or a literal.
static bool oracle_can_judge(Text text) {
  return !text_find(text, TEXT("\0")) && !text_find(text, TEXT("\\u0000"));
}

static void require_same_at_every_simd_level(Text input) {
  JsonFindSpecial best = json_find_special;
  const char *end = json_skip_value(input.data);
  for (SimdLevel level = SIMD_NONE; level < SIMD_LEVEL_COUNT; level++) {
    if (!(json_find_special = json_simd_version(level))) continue;
    REQUIRE(json_skip_value(input.data) == end);
    for (const char *at = input.data; at < input.data + input.size; at = best(at) + 1) {
      REQUIRE(json_find_special(at) == best(at));
    }
  }
  json_find_special = best;
}

// Compares within the precision of a double.
static void require_numbers_as_strtod(Text value) {
  enum { SCALE = 3 };
  Value number = json_number(value);
  int64_t scaled;
  bool fits = json_scaled_integer(value, SCALE, &scaled);
  if (!is_digit(*value.data) && *value.data != '-') return;
  double expected = strtod(value.data, NULL);
  REQUIRE(number.type == VALUE_INTEGER ? (double)number.integer == expected
                                       : number.type == VALUE_REAL && number.real == expected);
  expected *= (double)JSON_POWERS_OF_TEN[SCALE];
  REQUIRE(fits ? fabs((double)scaled - expected) <= 0.5 + fabs(expected) * 1e-15
               : fabs(expected) > 9.2e18);
}

static void require_strict(Text value) {
  REQUIRE(json_skip_value(value.data) == value.data + value.size);
  Buffer scratch = {0};
  json_minify(value, &scratch);
  REQUIRE(!oracle_can_judge(value) || oracle_finds_equal(value, buffer_text(&scratch)));
  require_numbers_as_strtod(value);
  for (JsonItems items = json_items(value); json_next_item(&items);) {
    require_numbers_as_strtod(items.value);
    require_valid_utf8(json_text(items.value, &scratch));
  }
  buffer_free(&scratch);
}

static bool may_be_too_deep(Text text) {
  enum { SURELY_ALLOWED = 500 };
  size_t openers = 0;
  for (size_t i = 0; i < text.size; i++) openers += text.data[i] == '[' || text.data[i] == '{';
  return openers > SURELY_ALLOWED;
}

static void require_scanner_and_repairs_as_oracle(Text input) {
  const char *end = json_skip_value(input.data);
  bool is_strict = end && json_skip_space(end) == input.data + input.size;
  bool can_judge = oracle_can_judge(input) && !may_be_too_deep(input);
  REQUIRE(!can_judge || is_strict == oracle_accepts(input));

  Buffer repaired = {0};
  JsonRepair repair = json_repair(input, &repaired);
  if (repair.repaired) {
    REQUIRE(repair.size <= input.size);
    require_strict(buffer_text(&repaired));
  }
  if (is_strict) {
    REQUIRE(repair.repaired && !repair.repairs);
    REQUIRE(!can_judge || oracle_finds_equal(input, buffer_text(&repaired)));
  }
  buffer_free(&repaired);
}

// Copies the value to `value`.
static JsonPeek peek_and_close(Window window, bool is_element, Buffer *value) {
  Error error = {0};
  Buffer scratch = {0};
  JsonPeek peek;
  (is_element ? json_peek_element : json_peek)(&window, INT32_MAX, &scratch, &peek, &error);
  REQUIRE_OK(&error);
  buffer_add(value, peek.value);
  buffer_pad(value);
  buffer_free(&scratch);
  window_close(&window);
  return peek;
}

static void require_same_in_chunks(Text input) {
  Buffer expected = {0};
  Buffer actual = {0};
  bool is_element = choose(input, "element", 2);
  Stream *chunks = memory_stream(input, 1 + choose(input, "chunk", input.size + 1));
  JsonPeek whole = peek_and_close(whole_window(input), is_element, &expected);
  JsonPeek pieces = peek_and_close(window_open(chunks), is_element, &actual);
  REQUIRE(whole.outcome == pieces.outcome && whole.repairs == pieces.repairs);
  REQUIRE(text_equal(buffer_text(&actual), buffer_text(&expected)));
  if (whole.outcome == JSON_FOUND) require_strict(buffer_text(&expected));
  BUFFERS_FREE(&expected, &actual);
}

void fuzz_json(Text input) {
  enum { WINDOW_ODDS = 8 };  // allocating a window takes longer than all the other checks
  input = text_between(json_skip_space(input.data), input.data + input.size);
  require_same_at_every_simd_level(input);
  require_scanner_and_repairs_as_oracle(input);
  if (should_run_slow_check(input, "window", WINDOW_ODDS)) require_same_in_chunks(input);
}
