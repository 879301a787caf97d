#include "base/text.h"

int hex_digit(char c) {
  if (is_digit(c)) return c - '0';
  int lower = c | 0x20;
  return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

const char *text_find(Text text, Text part) {
  // memmem first builds a table, which takes longer than searching a short text.
  enum { MAX_SHORT_SIZE = 128 };
  if (!text.size || text.size < part.size) return NULL;
  if (text.size > MAX_SHORT_SIZE || !part.size) {
    return memmem(text.data, text.size, part.data, part.size);
  }
  const char *end = text.data + (text.size - part.size + 1);
  for (const char *at = text.data; (at = memchr(at, *part.data, (size_t)(end - at))); at++) {
    if (text_equal((Text){at, part.size}, part)) return at;
  }
  return NULL;
}

bool text_to_int64(Text text, int64_t *value) {
  bool negative = text_starts_with(text, TEXT("-"));
  if (text.size == (size_t)negative) return false;
  int64_t sum = 0;
  for (size_t i = negative; i < text.size; i++) {
    int digit = text.data[i] - '0';
    if (!is_digit(text.data[i]) || __builtin_mul_overflow(sum, 10, &sum) ||
        __builtin_add_overflow(sum, negative ? -digit : digit, &sum)) {
      return false;
    }
  }
  *value = sum;
  return true;
}

// Returns how many leading bytes are a valid prefix of one character, and sets `needed` to that
// character's full length.
static size_t well_formed_prefix(Text text, size_t *needed) {
  const unsigned char *bytes = (const unsigned char *)text.data;
  *needed = 1;
  if (!text.size) return 0;
  unsigned lead = bytes[0];
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  *needed = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  // The second byte's range rules out overlong forms, surrogates and values past U+10FFFF.
  unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  size_t size = 1;
  while (size < *needed && size < text.size && bytes[size] >= low && bytes[size] <= high) {
    size++;
    low = 0x80;
    high = 0xBF;
  }
  return size;
}

size_t utf8_length(Text text) {
  size_t needed;
  return well_formed_prefix(text, &needed) == needed ? needed : 0;
}

size_t utf8_invalid_length(Text text) {
  size_t needed;
  size_t size = well_formed_prefix(text, &needed);
  return size ? size : 1;
}

size_t utf8_encode(uint32_t code_point, char out[static 4]) {
  static const unsigned char LEAD[] = {0, 0, 0xC0, 0xE0, 0xF0};
  size_t size = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
  for (size_t i = size - 1; i > 0; i--, code_point >>= 6) out[i] = (char)(0x80 | (code_point & 63));
  out[0] = (char)(LEAD[size] | code_point);
  return size;
}

int text_compare(Text a, Text b) {
  int order = a.size && b.size ? memcmp(a.data, b.data, a.size < b.size ? a.size : b.size) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}
