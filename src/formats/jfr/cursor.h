// Reads JFR's numbers and strings from memory. A cursor owns nothing. Reading past its end sets
// `failed`, which stays set, and gives zeros from then on, so a caller checks only once.
#ifndef TRACED_FORMATS_JFR_CURSOR_H
#define TRACED_FORMATS_JFR_CURSOR_H

#include "base/buffer.h"
#include "base/numbers.h"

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

// A varint has seven bits in each byte, the lowest first, except that the ninth byte has eight.
// This takes its first eight bytes.
static inline size_t jfr_varint_size(uint64_t word) {
  uint64_t last_bytes = ~word & 0x8080808080808080;
  return last_bytes ? (size_t)__builtin_ctzll(last_bytes) / 8 + 1 : JFR_MAX_VARINT_SIZE;
}

// The slow path of jfr_varint.
uint64_t jfr_varint_by_bytes(JfrCursor *cursor);

// Sizes vary too much for a branch on each byte to be predicted, so this decodes a whole word.
static inline uint64_t jfr_varint(JfrCursor *cursor) {
  if (jfr_bytes_left(cursor) < JFR_MAX_VARINT_SIZE) return jfr_varint_by_bytes(cursor);
  uint64_t word = load_le64(cursor->at);
  size_t size = jfr_varint_size(word);
  if (size == JFR_MAX_VARINT_SIZE) return jfr_varint_by_bytes(cursor);
  cursor->at += size;
  word &= mask_of_bytes(size);
  word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
  word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
  return (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
}

static inline void jfr_skip_varints(JfrCursor *cursor, size_t count) {
  const char *at = cursor->at;
  for (; count && cursor->end - at >= JFR_MAX_VARINT_SIZE; count--)
    at += jfr_varint_size(load_le64(at));
  cursor->at = at;
  while (count-- && !cursor->failed) jfr_varint_by_bytes(cursor);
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
