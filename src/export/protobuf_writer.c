#include "export/protobuf_writer.h"

#include "input/protobuf.h"

void encode_varint(Buffer *out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) buffer_add_char(out, (char)(number | 0x80));
  buffer_add_char(out, (char)number);
}

void encode_number(Buffer *out, unsigned field, uint64_t number) {
  if (!number) return;
  encode_varint(out, field << 3 | WIRE_VARINT);
  encode_varint(out, number);
}

void encode_bytes(Buffer *out, unsigned field, Text bytes) {
  encode_varint(out, field << 3 | WIRE_BYTES);
  encode_varint(out, bytes.size);
  buffer_add(out, bytes);
}

void encode_message(Buffer *out, unsigned field, Buffer *message) {
  encode_bytes(out, field, buffer_text(message));
  out->failed |= message->failed;
  message->size = 0;
}
