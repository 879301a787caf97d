#include "support/protobuf_text.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "input/protobuf.h"

enum { MAX_DEPTH = 12 };

static void add_varint(Buffer *out, uint64_t value) {
  for (; value > 0x7F; value >>= 7) buffer_add_char(out, (char)(value | 0x80));
  buffer_add_char(out, (char)value);
}

void add_protobuf_bytes(Buffer *out, uint32_t number, Text bytes) {
  add_varint(out, PROTOBUF_TAG(number, WIRE_BYTES));
  add_varint(out, bytes.size);
  buffer_add(out, bytes);
}

// `*at` is at the = or ~, and moves past the value.
static void add_word(Buffer *out, uint32_t number, char **at) {
  uint64_t bits;
  if (**at == '=') {
    bits = strtoull(*at + 1, at, 10);
  } else {
    double real = strtod(*at + 1, at);
    memcpy(&bits, &real, sizeof bits);
  }
  char word[sizeof bits];
  store_le64(word, bits);
  add_varint(out, PROTOBUF_TAG(number, WIRE_FIXED64));
  BUFFER_PUSH(out, word);
}

Text protobuf(const char *text) {
  Buffer *open[MAX_DEPTH] = {new_buffer()};
  uint32_t numbers[MAX_DEPTH];
  size_t depth = 0;
  for (char *end; *(text += strspn(text, " ")); text = end) {
    Buffer *out = open[depth];
    uint64_t number = strtoull(text, &end, 10);
    if (*text == 'x') {
      buffer_add_char(out, (char)strtol(text + 1, &end, 16));
    } else if (*text == '}') {
      REQUIRE(depth);
      depth--;
      add_protobuf_bytes(open[depth], numbers[depth], buffer_text(out));
      end++;
    } else if (*end == ':') {
      add_varint(out, PROTOBUF_TAG(number, WIRE_VARINT));
      end++;
    } else if (*end == '=' || *end == '~') {
      add_word(out, (uint32_t)number, &end);
    } else if (*end == '{') {
      REQUIRE(depth + 1 < MAX_DEPTH);
      numbers[depth] = (uint32_t)number;
      open[++depth] = new_buffer();
      end++;
    } else if (*end == '\'') {
      Text string = {end + 1, strcspn(end + 1, "'")};
      add_protobuf_bytes(out, (uint32_t)number, string);
      end += string.size + 2;
    } else {
      add_varint(out, number);
    }
  }
  return buffer_text(open[0]);
}
