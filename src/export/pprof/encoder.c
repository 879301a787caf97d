#include "export/pprof/encoder.h"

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
