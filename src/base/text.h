// Text is a view of bytes that someone else owns. It need not end in NUL, and may contain one.
#ifndef TRACED_BASE_TEXT_H
#define TRACED_BASE_TEXT_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  const char *data;  // NULL for no text at all, which differs from empty text
  size_t size;
} Text;

#define TEXT(literal) ((Text){"" literal, sizeof(literal) - 1})
#define NO_TEXT ((Text){NULL, 0})
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"
#define BYTE_ORDER_MARK TEXT("\xEF\xBB\xBF")

static inline Text text_of(const char *string) {
  return string ? (Text){string, strlen(string)} : NO_TEXT;
}

static inline Text text_between(const char *start, const char *end) {
  return (Text){start, (size_t)(end - start)};
}

static inline Text text_after(Text text, size_t skipped) {
  return (Text){text.data + skipped, text.size - skipped};
}

static inline bool text_starts_with(Text text, Text prefix) {
  assert((text.data || !text.size) && (prefix.data || !prefix.size));
  return text.size >= prefix.size && (!prefix.size || !memcmp(text.data, prefix.data, prefix.size));
}

// The importer compares several short texts for each event, where a call to memcmp would cost more
// than the comparison. Two fixed-size comparisons, which may overlap, are inlined instead.
static inline bool text_equal(Text a, Text b) {
  size_t size = a.size;
  if (size != b.size) return false;
  assert(!size || (a.data && b.data));
  if (size > 16 || __builtin_constant_p(size)) return text_starts_with(a, b);
  if (size >= 8)
    return !memcmp(a.data, b.data, 8) && !memcmp(a.data + size - 8, b.data + size - 8, 8);
  if (size >= 4)
    return !memcmp(a.data, b.data, 4) && !memcmp(a.data + size - 4, b.data + size - 4, 4);
  return !size || (a.data[0] == b.data[0] && a.data[size / 2] == b.data[size / 2] &&
                   a.data[size - 1] == b.data[size - 1]);
}

// Compares bytewise, in the order of memcmp and SQLite.
int text_compare(Text a, Text b);

static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

// The value of a hexadecimal digit, or -1.
int hex_digit(char c);

// The first occurrence of `part`, or NULL.
const char *text_find(Text text, Text part);

// Parses an optional minus sign and decimal digits. Returns false for anything else, or on
// overflow.
bool text_to_int64(Text text, int64_t *value);

// The length of the well-formed UTF-8 character that `text` starts with, or 0.
size_t utf8_length(Text text);

// For `text` that starts with ill-formed UTF-8: how many bytes to replace with one U+FFFD.
size_t utf8_invalid_length(Text text);

// Returns the number of bytes written.
size_t utf8_encode(uint32_t code_point, char out[static 4]);

static inline bool is_high_surrogate(uint32_t unit) { return (unit & 0xFFFFFC00) == 0xD800; }
static inline bool is_low_surrogate(uint32_t unit) { return (unit & 0xFFFFFC00) == 0xDC00; }
static inline uint32_t join_surrogates(uint32_t high, uint32_t low) {
  return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

#endif
