#include "input/unpack.h"

#include "input/compression/gzip.h"
#include "input/compression/zstd.h"
#include "input/read_ahead.h"
#include "input/utf16.h"

enum { MAX_LAYERS = 8, SIGNATURE_SIZE = 8 };

bool unpack_window(Window *window, Stream *origin, UnpackedSize *size, Warnings *warnings,
                   Error *error) {
  for (int layers = 0; layers <= MAX_LAYERS; layers++) {
    if (!window_fill(window, SIGNATURE_SIZE, error)) return false;
    Text head = window_text(window);
    bool is_compressed = is_gzip(head) || is_zstd(head);
    Stream *decoder;
    if (is_gzip(head)) {
      decoder = gzip_open(window, INFLATE_FASTEST, warnings, error);
    } else if (is_zstd(head)) {
      decoder = zstd_open(window, warnings, error);
    } else if (is_utf16(head)) {
      decoder = utf16_open(window, warnings, error);
    } else {
      return read_ahead(window, origin, error);
    }
    if (!decoder) return false;
    *window = window_open(decoder);
    if (size && is_compressed && !unpacked_size_watch(size, window, error)) return false;
  }
  return FAIL(error, ERROR_BAD_INPUT, "the file is packed more than %d times over", MAX_LAYERS);
}

bool unpack(Stream *source, Warnings *warnings, Window *plain, Error *error) {
  *plain = window_open(source);
  return unpack_window(plain, source, NULL, warnings, error);
}
