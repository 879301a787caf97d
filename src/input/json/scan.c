#include "input/json/scan.h"

#include <math.h>
#include <stdlib.h>

static bool read_utf16_escape(const char *at, uint32_t *unit) {
  if (at[0] != '\\' || at[1] != 'u') return false;
  *unit = 0;
  for (int i = 2; i < 6; i++) {
    int digit = hex_digit(at[i]);
    if (digit < 0) return false;
    *unit = *unit << 4 | (uint32_t)digit;
  }
  return true;
}

size_t json_read_escape(const char *at, uint32_t *code_point) {
  static const char LETTERS[] = "\"\\/bfnrt";
  static const char MEANINGS[] = "\"\\/\b\f\n\r\t";
  const char *letter = memchr(LETTERS, at[1], sizeof LETTERS - 1);
  if (letter) {
    *code_point = (uint32_t)MEANINGS[letter - LETTERS];
    return 2;
  }
  if (!read_utf16_escape(at, code_point)) return 0;
  uint32_t low;
  if (!is_high_surrogate(*code_point) || !read_utf16_escape(at + 6, &low) ||
      !is_low_surrogate(low)) {
    return 6;
  }
  *code_point = join_surrogates(*code_point, low);
  return 12;
}

const char *json_skip_string_rest(const char *at) {
  while (*at != '"') {
    size_t size = 0;
    uint32_t escaped = 0;
    if (*at == '\\') {
      size = json_read_escape(at, &escaped);
    } else if ((unsigned char)*at >= 0x80) {
      size = utf8_length((Text){at, 4});
    }
    if (!size || is_high_surrogate(escaped) || is_low_surrogate(escaped)) return NULL;
    at = json_find_special(at + size);
  }
  return at + 1;
}

const char *json_skip_number_rest(const char *start, const char *at) {
  const char *exponent = at;
  if ((*at | 0x20) == 'e') {
    exponent += at[1] == '+' || at[1] == '-' ? 2 : 1;
    at = json_skip_digits(exponent);
    if (at == exponent) return NULL;
  }
  bool surely_finite = at - exponent <= 2 && at - start < 200;
  return surely_finite || isfinite(strtod(start, NULL)) ? at : NULL;
}

static const char *skip_word(const char *at) {
  if (!memcmp(at, "true", 4) || !memcmp(at, "null", 4)) return at + 4;
  return memcmp(at, "false", 5) == 0 ? at + 5 : NULL;
}

// The functions up to skip_container are its fast paths for the short tokens of a trace's args,
// which can be half of its bytes. Each falls back to the general one.

static inline const char *skip_short_string(const char *at) {
  return at[1] == '"' ? at + 2 : json_skip_string(at);
}

// `at` is at a digit.
static inline const char *skip_short_integer(const char *at) {
  enum { MAX_DIGITS = 20 };
  const char *end = at + 1;
  while (*at != '0' && is_digit(*end)) end++;
  return (*end == ',' || *end == ']') && end - at <= MAX_DIGITS ? end : json_skip_number(at);
}

// Skips the comma or colon at `at`, and the white space after it, which is usually one space.
static inline const char *skip_separator(const char *at) {
  return at[1] == ' ' && (unsigned char)at[2] > ' ' ? at + 2 : json_skip_space(at + 1);
}

static inline const char *skip_key(const char *at) {
  if (*at != '"' || !(at = json_skip_string(at))) return NULL;
  if (*at != ':') at = json_skip_space(at);
  return *at == ':' ? skip_separator(at) : NULL;
}

static inline const char *skip_scalar(const char *at) {
  if (*at == '"') return skip_short_string(at);
  if (is_digit(*at)) return skip_short_integer(at);
  return *at == '-' ? json_skip_number(at) : skip_word(at);
}

static inline bool starts_container(const char *at) { return *at == '[' || *at == '{'; }

// One loop, so that depth costs no call stack.
static const char *skip_container(const char *at, size_t max_depth) {
  char outer_closers[JSON_MAX_DEPTH];
  char closer = '\0';
  size_t depth = 0;
  for (;;) {
    if (starts_container(at)) {
      if (depth == max_depth) return NULL;
      outer_closers[depth++] = closer;
      closer = *at == '[' ? ']' : '}';
      at = json_skip_space(at + 1);
      if (*at != closer) {
        if (closer == '}' && !(at = skip_key(at))) return NULL;
        continue;
      }
    } else if (!(at = skip_scalar(at))) {
      return NULL;
    }
    for (; *at != ','; at++) {
      if (*at != closer && !json_is_space(*at)) return NULL;
      if (*at != closer) continue;
      closer = outer_closers[--depth];
      if (!depth) return at + 1;
    }
    at = skip_separator(at);
    if (closer == '}' && !(at = skip_key(at))) return NULL;
  }
}

const char *json_skip_other(const char *at) {
  return starts_container(at) ? skip_container(at, max_nesting_depth()) : skip_word(at);
}

const char *json_skip_accepted(const char *at) {
  return starts_container(at) ? skip_container(at, JSON_MAX_DEPTH) : json_skip_value(at);
}

const char *json_skip_accepted_item(const char *at) {
  return starts_container(at) ? skip_container(at, JSON_MAX_DEPTH - 1) : json_skip_value(at);
}

#ifdef __x86_64__
static inline uint32_t equal_bits(const char *at, char byte) {
  return json_equal_bits(at, byte) | json_equal_bits(at + 16, byte) << 16;
}

// Counts the brackets of the container's own kind that are outside strings, 32 bytes at a time.
// Gives up and returns NULL at a backslash, which could hide a quote, and at the padding.
static const char *find_closer(const char *at) {
  char opener = *at;
  char closer = opener == '[' ? ']' : '}';
  uint32_t in_string = 0;
  for (int depth = 0;; at += 32) {
    uint32_t stops = equal_bits(at, '\\') | equal_bits(at, '\0');
    in_string = equal_bits(at, '"') ^ in_string >> 31;
    for (int shift = 1; shift < 32; shift *= 2) in_string ^= in_string << shift;
    uint32_t counted = ~in_string & (stops - 1) & ~stops;
    for (uint32_t bits = (equal_bits(at, opener) | equal_bits(at, closer)) & counted; bits;
         bits &= bits - 1) {
      const char *bracket = at + __builtin_ctz(bits);
      depth += *bracket == opener ? 1 : -1;
      if (!depth) return bracket;
    }
    if (stops) return NULL;
  }
}
#endif

const char *json_find_end(const char *at) {
#ifdef __x86_64__
  const char *closer = starts_container(at) ? find_closer(at) : NULL;
  if (closer) return closer + 1;
#endif
  return json_skip_accepted(at);
}

Text json_text(Text value, Buffer *scratch) {
  if (!json_is_string(value)) return text_equal(value, TEXT("null")) ? NO_TEXT : value;
  Text rest = {value.data + 1, value.size - 2};
  const char *escape = memchr(rest.data, '\\', rest.size);
  if (!escape) return rest;
  scratch->size = 0;
  do {
    uint32_t code_point = 0;
    char bytes[4];
    size_t size = json_read_escape(escape, &code_point);
    buffer_add(scratch, text_between(rest.data, escape));
    buffer_append(scratch, bytes, utf8_encode(code_point, bytes));
    rest = text_between(escape + size, rest.data + rest.size);
  } while ((escape = memchr(rest.data, '\\', rest.size)));
  buffer_add(scratch, rest);
  buffer_pad(scratch);
  return buffer_text(scratch);
}

JsonItems json_items(Text container) {
  bool has_items = json_is_object(container) || json_is_array(container);
  return (JsonItems){.at = has_items ? container.data + 1 : "]",
                     .in_object = json_is_object(container)};
}

bool json_next_item(JsonItems *items) {
  const char *at = json_skip_space(items->at);
  if (*at == ']' || *at == '}') return false;
  if (*at == ',') at = json_skip_space(at + 1);
  if (items->in_object) {
    const char *key_end = json_skip_string(at);
    items->key = text_between(at, key_end);
    at = json_skip_space(json_skip_space(key_end) + 1);
  }
  items->at = json_skip_accepted(at);
  items->value = text_between(at, items->at);
  return true;
}

Text json_member(Text object, Text name) {
  Text found = NO_TEXT;
  Buffer scratch = {0};
  for (JsonItems items = json_items(object); items.in_object && json_next_item(&items);) {
    if (text_equal(json_text(items.key, &scratch), name)) found = items.value;
  }
  buffer_free(&scratch);
  return found;
}

void json_minify(Text value, Buffer *out) {
  if (!buffer_reserve(out, value.size)) return;
  char *to = out->data + out->size;
  for (const char *at = value.data, *end = at + value.size; at < end;) {
    if (*at == '"') {
      size_t size = (size_t)(json_skip_string(at) - at);
      memcpy(to, at, size);
      to += size;
      at += size;
    } else {
      char byte = *at++;
      *to = byte;
      to += byte > ' ';  // white space is overwritten by the next byte
    }
  }
  out->size = (size_t)(to - out->data);
}
