#include "input/unpack.h"

#include "input/decoders.h"
#include "input/read_ahead.h"

enum { MOST_LAYERS = 8, SIGNATURE_SIZE = 8 };

bool unpack(Stream *source, Warnings *warnings, Window *plain, Error *error) {
  *plain = window_open(source);
  for (int layers = 0; layers <= MOST_LAYERS; layers++) {
    if (!window_fill(plain, SIGNATURE_SIZE, error)) return false;
    Text head = window_text(plain);
    Stream *decoder;
    if (is_gzip(head)) {
      decoder = gzip_open(plain, INFLATE_FASTEST, warnings, error);
    } else if (is_zstd(head)) {
      decoder = zstd_open(plain, warnings, error);
    } else if (is_utf16(head)) {
      decoder = utf16_open(plain, warnings, error);
    } else {
      return read_ahead(plain, source, error);
    }
    if (!decoder) return false;
    *plain = window_open(decoder);
  }
  return FAIL(error, ERROR_BAD_INPUT, "the file is packed more than %d times over", MOST_LAYERS);
}
