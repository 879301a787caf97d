#include "formats/jfr/cursor.h"

enum { MAX_CODE_UNIT = 0xFFFF, REPLACEMENT = 0xFFFD, SURROGATE_SIZE = 3 };

uint64_t jfr_varint_by_bytes(JfrCursor *cursor) {
  const char *at = cursor->at;
  uint64_t value = 0;
  for (unsigned shift = 0; at != cursor->end; shift += 7) {
    uint64_t byte = (uint8_t)*at++;
    if (byte < 0x80 || shift == 7 * (JFR_MAX_VARINT_SIZE - 1)) {
      cursor->at = at;
      return value | byte << shift;
    }
    value |= (byte & 0x7F) << shift;
  }
  jfr_fail(cursor);
  return 0;
}

uint64_t jfr_fixed(JfrCursor *cursor, size_t size) {
  uint64_t value = 0;
  while (size--) value = value << 8 | jfr_byte(cursor);
  return value;
}

JfrString jfr_string(JfrCursor *cursor) {
  JfrString string = {.encoding = (JfrEncoding)jfr_byte(cursor)};
  if (string.encoding > JFR_STRING_LATIN1) jfr_fail(cursor);
  if (string.encoding == JFR_STRING_CONSTANT) string.key = jfr_varint(cursor);
  size_t length = string.encoding >= JFR_STRING_UTF8 ? jfr_count(cursor) : 0;
  const char *start = cursor->at;
  if (string.encoding == JFR_STRING_UTF16) {
    jfr_skip_varints(cursor, length);
  } else if (length) {
    cursor->at += length;
  }
  string.bytes = text_between(start, cursor->at);
  return cursor->failed ? (JfrString){.encoding = JFR_STRING_NULL} : string;
}

static void add_code_point(Buffer *out, uint32_t code_point) {
  char bytes[4];
  buffer_append(out, bytes, utf8_encode(code_point, bytes));
}

// Each code unit is a varint.
static bool decode_utf16(Text bytes, Buffer *out) {
  bool is_valid = true;
  for (JfrCursor units = jfr_cursor(bytes); jfr_bytes_left(&units);) {
    uint32_t code_point = jfr_varint(&units) & MAX_CODE_UNIT;
    if (is_high_surrogate(code_point)) {
      JfrCursor ahead = units;
      uint32_t low = jfr_varint(&ahead) & MAX_CODE_UNIT;
      if (is_low_surrogate(low)) {
        code_point = join_surrogates(code_point, low);
        units = ahead;
      }
    }
    if (is_high_surrogate(code_point) || is_low_surrogate(code_point)) {
      code_point = REPLACEMENT;
      is_valid = false;
    }
    add_code_point(out, code_point);
  }
  return is_valid;
}

// The code unit of a three-byte sequence that starts with 0xED at `at`, or 0.
static uint32_t surrogate_at(Text bytes, size_t at) {
  const uint8_t *data = (const uint8_t *)bytes.data;
  if (at + SURROGATE_SIZE > bytes.size || data[at] != 0xED) return 0;
  return 0xD000 | (data[at + 1] & 0x3FU) << 6 | (data[at + 2] & 0x3FU);
}

// The JVM's own names are in modified UTF-8, which encodes NUL in two bytes, and each half of a
// surrogate pair by itself.
static bool decode_utf8(Text bytes, Buffer *out) {
  bool is_valid = true;
  while (bytes.size) {
    size_t size = 0;
    while (size < bytes.size && (uint8_t)bytes.data[size] < 0x80) size++;
    if (size || (size = utf8_length(bytes))) {
      buffer_append(out, bytes.data, size);
    } else if (is_high_surrogate(surrogate_at(bytes, 0)) &&
               is_low_surrogate(surrogate_at(bytes, SURROGATE_SIZE))) {
      add_code_point(out,
                     join_surrogates(surrogate_at(bytes, 0), surrogate_at(bytes, SURROGATE_SIZE)));
      size = 2 * SURROGATE_SIZE;
    } else if (text_starts_with(bytes, TEXT("\xC0\x80"))) {
      add_code_point(out, 0);
      size = 2;
    } else {
      add_code_point(out, REPLACEMENT);
      size = utf8_invalid_length(bytes);
      is_valid = false;
    }
    bytes = text_after(bytes, size);
  }
  return is_valid;
}

bool jfr_decode_string(const JfrString *string, Buffer *out) {
  if (string->encoding == JFR_STRING_UTF8) return decode_utf8(string->bytes, out);
  if (string->encoding == JFR_STRING_UTF16) return decode_utf16(string->bytes, out);
  for (size_t i = 0; i < string->bytes.size; i++)
    add_code_point(out, (uint8_t)string->bytes.data[i]);
  return true;
}
