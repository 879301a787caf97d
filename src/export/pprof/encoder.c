#include "export/pprof/encoder.h"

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

// The format requires string 0 to be the empty string.
bool encoder_begin(Encoder *encoder) {
  encode_bytes(&encoder->output->pending, PPROF_STRING, TEXT(""));
  return output_compress(encoder->output, encoder->error);
}

// A string that the cache has forgotten is written again, which the format allows.
uint32_t encoder_string(Encoder *encoder, Text text) {
  uint32_t *index = text.size ? id_cache_slot(&encoder->strings, text, encoder->error) : NULL;
  if (!index) return 0;
  if (!*index) {
    *index = ++encoder->last_string;
    encode_bytes(&encoder->output->pending, PPROF_STRING, text);
  }
  return *index;
}

bool encoder_send_message(Encoder *encoder, unsigned field) {
  encode_message(&encoder->output->pending, field, &encoder->message);
  return output_flush_if_full(encoder->output, encoder->error);
}

void encoder_send_number(Encoder *encoder, unsigned field, uint64_t number) {
  encode_number(&encoder->output->pending, field, number);
}

bool encoder_send_type(Encoder *encoder, unsigned field, Text name, Text unit) {
  encode_number(&encoder->message, PPROF_TYPE_NAME, encoder_string(encoder, name));
  encode_number(&encoder->message, PPROF_TYPE_UNIT, encoder_string(encoder, unit));
  return encoder_send_message(encoder, field);
}

void encoder_free(Encoder *encoder) {
  BUFFERS_FREE(&encoder->message, &encoder->inner);
  id_cache_free(&encoder->strings);
}
