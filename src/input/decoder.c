#include "input/decoder.h"

#include <stdlib.h>

void *decoder_create(size_t size, Window *packed, Warnings *warnings, Error *error) {
  Decoder *decoder = allocate(size, error);
  if (!decoder) {
    window_close(packed);
    return NULL;
  }
  decoder->packed = *packed;
  decoder->warnings = warnings;
  *packed = window_open(NULL);
  return decoder;
}

void decoder_warn(Decoder *decoder, WarningKind kind) {
  warnings_add(decoder->warnings, kind, window_offset(&decoder->packed));
}

void decoder_close(Stream *stream) {
  window_close(&((Decoder *)stream)->packed);
  free(stream);
}
