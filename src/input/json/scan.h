// Scans strict JSON in memory, without copying or allocating.
//
// The text must be followed by BUFFER_PADDING zero bytes, as in a Window or after buffer_pad. They
// stop every scan, so no function needs to know where the text ends.
#ifndef TRACED_INPUT_JSON_SCAN_H
#define TRACED_INPUT_JSON_SCAN_H

#include "base/buffer.h"
#include "base/limits.h"
#include "base/numbers.h"
#include "input/json/simd.h"

static inline bool json_is_space(char c) {
  return (unsigned char)c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t');
}

static inline const char *json_skip_space(const char *at) {
  while (json_is_space(*at)) at++;
  return at;
}

// How many of the eight bytes in `word`, from the first in memory, are digits.
static inline unsigned json_count_digits(uint64_t word) {
  uint64_t values = word ^ 0x3030303030303030;
  uint64_t others = ((values + 0x7676767676767676) | values) & 0x8080808080808080;
  return others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
}

static inline const char *json_skip_digits(const char *at) {
  unsigned count;
  do {
    count = json_count_digits(load_le64(at));
    at += count;
  } while (count == 8);
  return at;
}

// The length of the valid escape at a backslash, or 0. It may stand for a lone surrogate.
size_t json_read_escape(const char *at, uint32_t *code_point);

// Each json_skip function starts at a value's first byte and returns the byte after its last, or
// NULL if the value is not strict JSON. Invalid Unicode, numbers too large for a double, and
// nesting beyond the limit all count as not strict.

const char *json_skip_string_rest(const char *at);
const char *json_skip_number_rest(const char *start, const char *at);
const char *json_skip_other(const char *at);

static inline const char *json_skip_string(const char *at) {
  at = json_find_near_special(at + 1);
  return *at == '"' ? at + 1 : json_skip_string_rest(at);
}

static inline const char *json_skip_number(const char *start) {
  const char *digits = start + (*start == '-');
  const char *at = json_skip_digits(digits);
  if (at == digits || (*digits == '0' && at > digits + 1)) return NULL;
  if (*at == '.') {
    if (!is_digit(at[1])) return NULL;
    at = json_skip_digits(at + 1);
  }
  return (*at | 0x20) == 'e' || at - start > 300 ? json_skip_number_rest(start, at) : at;
}

static inline const char *json_skip_value(const char *at) {
  if (*at == '"') return json_skip_string(at);
  return is_digit(*at) || *at == '-' ? json_skip_number(at) : json_skip_other(at);
}

// One level for the record itself, plus the most that --max-nesting allows inside it.
enum { JSON_MAX_DEPTH = 1 + NESTING_CEILING };

// Skips a value that was accepted earlier, perhaps under a higher limit, so it may nest
// JSON_MAX_DEPTH deep.
const char *json_skip_accepted(const char *at);

// Like json_skip_accepted, but leaves one level for a container around the value.
const char *json_skip_accepted_item(const char *at);

// The functions below take only values that a json_skip function has accepted.

static inline bool json_is_string(Text value) { return value.size && value.data[0] == '"'; }
static inline bool json_is_object(Text value) { return value.size && value.data[0] == '{'; }
static inline bool json_is_array(Text value) { return value.size && value.data[0] == '['; }

// Like json_skip_accepted, but faster, because it may only count brackets.
const char *json_find_end(const char *at);

// Returns a string's contents, NO_TEXT for null or an absent value, and the JSON of any other
// value. The result points into `value`, or into `scratch` if there were escapes. The caller checks
// `scratch` for failure.
Text json_text(Text value, Buffer *scratch);

// Walks the members of an object or the elements of an array; other values have none.
typedef struct {
  const char *at;
  bool in_object;
  Text key;  // a JSON string, with its quotes
  Text value;
} JsonItems;

JsonItems json_items(Text container);
bool json_next_item(JsonItems *items);

// The value of an object's last member called `name`, or NO_TEXT.
Text json_member(Text object, Text name);

// Appends the value without the white space between its tokens.
void json_minify(Text value, Buffer *out);

#endif
