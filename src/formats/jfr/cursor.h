// Reads JFR's numbers and strings from memory. A cursor owns nothing. Reading past its end sets
// `failed`, which stays set, and gives zeros from then on, so a caller checks only once.
#ifndef TRACED_FORMATS_JFR_CURSOR_H
#define TRACED_FORMATS_JFR_CURSOR_H

#include "base/buffer.h"

enum { JFR_MAX_VARINT_SIZE = 9 };

typedef struct {
  const char *at;
  const char *end;
  bool failed;
} JfrCursor;

typedef enum {
  JFR_STRING_NULL,
  JFR_STRING_EMPTY,
  JFR_STRING_CONSTANT,
  JFR_STRING_UTF8,
  JFR_STRING_UTF16,
  JFR_STRING_LATIN1,
} JfrEncoding;

typedef struct {
  JfrEncoding encoding;
  uint64_t key;  // of a constant
  Text bytes;    // of the characters, still encoded
} JfrString;

static inline JfrCursor jfr_cursor(Text bytes) {
  return bytes.size ? (JfrCursor){bytes.data, bytes.data + bytes.size, false} : (JfrCursor){0};
}

static inline size_t jfr_bytes_left(const JfrCursor *cursor) {
  return (size_t)(cursor->end - cursor->at);
}

static inline void jfr_fail(JfrCursor *cursor) {
  cursor->at = cursor->end;
  cursor->failed = true;
}

static inline uint8_t jfr_byte(JfrCursor *cursor) {
  if (cursor->at != cursor->end) return (uint8_t)*cursor->at++;
  cursor->failed = true;
  return 0;
}

// Seven bits in each byte, the lowest first, except that the ninth byte has eight.
static inline uint64_t jfr_varint(JfrCursor *cursor) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 56; shift += 7) {
    uint64_t byte = jfr_byte(cursor);
    value |= (byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
  return value | (uint64_t)jfr_byte(cursor) << 56;
}

// Reads how many items follow. Each takes at least a byte, so the count is safe to loop over.
static inline size_t jfr_count(JfrCursor *cursor) {
  uint64_t count = jfr_varint(cursor);
  if (count <= jfr_bytes_left(cursor)) return (size_t)count;
  jfr_fail(cursor);
  return 0;
}

// A big-endian number of `size` bytes.
uint64_t jfr_fixed(JfrCursor *cursor, size_t size);

JfrString jfr_string(JfrCursor *cursor);

// Appends the characters as UTF-8. Returns false if some were invalid, and so became U+FFFD.
bool jfr_decode_string(const JfrString *string, Buffer *out);

#endif
