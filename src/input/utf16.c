#include "input/utf16.h"

#include <iconv.h>

#include "base/numbers.h"

// A character takes at most four bytes, in UTF-16 as in UTF-8.
enum { CODE_UNIT_SIZE = 2, MAX_CHARACTER_SIZE = 4 };

typedef struct {
  Decoder base;
  iconv_t converter;
  int64_t written;
} Utf16;

static bool looks_like(Text head, bool big_endian) {
  if (text_starts_with(head, big_endian ? TEXT("\xFE\xFF") : TEXT("\xFF\xFE"))) return true;
  // Without a mark, go by the first four characters being ASCII.
  for (size_t at = 0; at < 8; at += 2) {
    if (at + 2 > head.size || head.data[at + !big_endian]) return false;
    unsigned char c = (unsigned char)head.data[at + big_endian];
    if (c < '\t' || c > '~') return false;
  }
  return true;
}

bool is_utf16(Text head) { return looks_like(head, false) || looks_like(head, true); }

static bool read_utf16(Stream *stream, Buffer *out, Error *error) {
  Utf16 *utf16 = (Utf16 *)stream;
  Window *packed = &utf16->base.packed;
  if (!window_fill(packed, MAX_CHARACTER_SIZE, error)) return false;
  if (!window_size(packed)) return true;
  char *from = (char *)packed->at;
  size_t unread = window_size(packed);
  char *to = out->data + out->size;
  size_t room = out->capacity - out->size;
  iconv(utf16->converter, &from, &unread, &to, &room);
  packed->at = from;
  size_t size = (size_t)(to - out->data) - out->size;
  out->size += size;
  // iconv stops before a fault. So no output means a lone surrogate, or a cut last character.
  if (!size) {
    warnings_add(utf16->base.warnings, WARNING_INVALID_UNICODE, utf16->written);
    packed->at += min_size(unread, CODE_UNIT_SIZE);
    size = sizeof REPLACEMENT_CHARACTER - 1;
    buffer_append(out, REPLACEMENT_CHARACTER, size);
  }
  utf16->written += (int64_t)size;
  return true;
}

static void close_utf16(Stream *stream) {
  iconv_close(((Utf16 *)stream)->converter);
  decoder_close(stream);
}

Stream *utf16_open(Window *packed, Warnings *warnings, Error *error) {
  Utf16 *utf16 = decoder_create(sizeof *utf16, packed, warnings, error);
  if (!utf16) return NULL;
  bool big_endian = looks_like(window_text(&utf16->base.packed), true);
  utf16->converter = iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
  if ((intptr_t)utf16->converter == -1) {
    error_set_errno(error, "cannot load the converter for UTF-16");
    decoder_close(&utf16->base.stream);
    return NULL;
  }
  utf16->base.stream.read = read_utf16;
  utf16->base.stream.close = close_utf16;
  return &utf16->base.stream;
}
