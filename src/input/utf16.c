// UTF-16, as PowerShell's `>` writes it, to UTF-8.
#include "input/decoders.h"

enum { MAX_CHARACTER_LENGTH = 4 };

typedef struct {
  Decoder base;
  bool big_endian;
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

static uint32_t unit_at(const Utf16 *utf16, const char *at) {
  const unsigned char *bytes = (const unsigned char *)at;
  return (uint32_t)bytes[!utf16->big_endian] << 8 | bytes[utf16->big_endian];
}

static uint32_t take_character(Utf16 *utf16) {
  Window *packed = &utf16->base.packed;
  size_t left = window_size(packed);
  uint32_t unit = unit_at(utf16, packed->at);
  if (left >= 4 && is_high_surrogate(unit) && is_low_surrogate(unit_at(utf16, packed->at + 2))) {
    packed->at += 4;
    return join_surrogates(unit, unit_at(utf16, packed->at - 2));
  }
  packed->at += left >= 2 ? 2 : 1;
  if (left >= 2 && !is_high_surrogate(unit) && !is_low_surrogate(unit)) return unit;
  warnings_add(utf16->base.warnings, WARNING_INVALID_UNICODE, utf16->written);
  return 0xFFFD;
}

static bool read_utf16(Stream *stream, Buffer *out, Error *error) {
  Utf16 *utf16 = (Utf16 *)stream;
  while (out->capacity - out->size >= MAX_CHARACTER_LENGTH) {
    if (!window_fill(&utf16->base.packed, MAX_CHARACTER_LENGTH, error)) return false;
    if (!window_size(&utf16->base.packed)) break;
    size_t size = utf8_encode(take_character(utf16), out->data + out->size);
    out->size += size;
    utf16->written += (int64_t)size;
  }
  return true;
}

Stream *utf16_open(Window *packed, Warnings *warnings, Error *error) {
  Utf16 *utf16 = decoder_create(sizeof *utf16, packed, warnings, error);
  if (!utf16) return NULL;
  utf16->base.stream.read = read_utf16;
  utf16->base.stream.close = decoder_close;
  utf16->big_endian = looks_like(window_text(&utf16->base.packed), true);
  return &utf16->base.stream;
}
