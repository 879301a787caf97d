#include "input/json/small_json.h"

#include "input/json/scan.h"

enum { MAX_SMALL_JSON_DEPTH = 2048, KEY_CAPACITY = 64 };

// Decodes the character at `*at` of a valid string, moves past it, and returns its size in UTF-8.
static size_t decode_character(const char **at, char out[static 4]) {
  if (**at == '\\') {
    uint32_t code_point = 0;
    *at += json_read_escape(*at, &code_point);
    return utf8_encode(code_point, out);
  }
  size_t size = utf8_length((Text){*at, 4});
  memcpy(out, *at, size);
  *at += size;
  return size;
}

// Returns the byte after a valid string, or NULL if it has a NUL, which would end a C string early.
static const char *skip_string_without_nul(const char *at) {
  for (at++; *at != '"';) {
    char character[4] = {0};
    decode_character(&at, character);
    if (!*character) return NULL;
  }
  return at + 1;
}

// Returns the byte after a valid number, or NULL if it is an integer that does not fit.
static const char *skip_number_in_range(const char *at) {
  const char *end = json_skip_number(at);
  bool is_integer = json_skip_digits(at + 1) == end;
  return !is_integer || text_to_int64(text_between(at, end), &(int64_t){0}) ? end : NULL;
}

// Checks what small_json_parse asks beyond strict JSON.
static bool is_within_limits(Text valid) {
  size_t depth = 0;
  const char *at = valid.data;
  while (at && at < valid.data + valid.size) {
    at = json_skip_space(at);
    if (*at == ']' || *at == '}') {
      depth--;
      at++;
    } else if (depth == MAX_SMALL_JSON_DEPTH) {
      return false;
    } else if (*at == '"') {
      at = skip_string_without_nul(at);
    } else if (is_digit(*at) || *at == '-') {
      at = skip_number_in_range(at);
    } else {
      depth += *at == '[' || *at == '{';
      at++;
    }
  }
  return at != NULL;
}

Text small_json_parse(Text text) {
  const char *start = json_skip_space(text.data);
  // Not json_skip_value: --max-nesting limits traces, and must not make a store unreadable.
  const char *end = *start == '{' ? json_skip_accepted(start) : NULL;
  if (!end || json_skip_space(end) != text.data + text.size) return NO_TEXT;
  Text object = text_between(start, end);
  return is_within_limits(object) ? object : NO_TEXT;
}

Text small_json_get(Text object, const char *name) {
  Text found = NO_TEXT;
  for (JsonItems members = json_items(object); members.in_object && json_next_item(&members);) {
    char key[KEY_CAPACITY];
    small_json_string(members.key, key, sizeof key);
    if (!strcmp(key, name)) found = members.value;
  }
  return found;
}

Text small_json_get_array(Text object, const char *name) {
  Text value = small_json_get(object, name);
  return json_is_array(value) ? value : NO_TEXT;
}

int64_t small_json_get_integer(Text object, const char *name) {
  Text value = small_json_get(object, name);
  int64_t integer;
  return value.data && text_to_int64(value, &integer) ? integer : 0;
}

Text small_json_string(Text value, char *out, size_t capacity) {
  *out = '\0';
  if (!json_is_string(value)) return NO_TEXT;
  size_t size = 0;
  for (const char *at = value.data + 1; *at != '"';) {
    char character[4];
    size_t added = decode_character(&at, character);
    if (size + added >= capacity) break;
    memcpy(out + size, character, added);
    size += added;
  }
  out[size] = '\0';
  return (Text){out, size};
}
