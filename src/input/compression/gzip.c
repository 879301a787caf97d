// Headers and trailers are parsed here, because ISA-L 2.30 misreads an extra field that is split
// across buffers, and mgzip writes one.
#include "input/compression/gzip.h"

#include "base/numbers.h"

#define MAGIC TEXT("\x1f\x8b\x08")

enum { HEADER_SIZE = 10, FLAGS_OFFSET = 3, TRAILER_SIZE = 8 };
enum { HAS_HEADER_CRC = 2, HAS_EXTRA = 4, HAS_NAME = 8, HAS_COMMENT = 16, RESERVED_FLAGS = 0xE0 };

typedef enum { AT_HEADER, IN_BODY, AT_TRAILER, AFTER_DAMAGE, FINISHED } GzipState;

typedef struct {
  Decoder base;
  Inflater *inflater;
  GzipState state;
  uint32_t member_size;  // modulo 2^32, as the trailer has it
} Gzip;

bool is_gzip(Text head) { return text_starts_with(head, MAGIC); }

// Skipping past the end is harmless: the empty body that follows is reported as cut.
static bool skip(Window *packed, size_t size, Error *error) {
  if (!window_fill(packed, size, error)) return false;
  packed->at += min_size(size, window_size(packed));
  return true;
}

static bool skip_extra_field(Window *packed, Error *error) {
  return window_fill(packed, 2, error) && skip(packed, 2 + load_le16(packed->at), error);
}

static bool skip_string(Window *packed, Error *error) {
  return window_skip_to(packed, TEXT("\0"), error) && skip(packed, 1, error);
}

static bool read_header(Gzip *gzip, Error *error) {
  Window *packed = &gzip->base.packed;
  if (!window_skip_zeros(packed, error) || !window_fill(packed, HEADER_SIZE, error)) return false;
  if (!window_size(packed)) {
    gzip->state = FINISHED;
    return true;
  }
  unsigned flags = (unsigned char)packed->at[FLAGS_OFFSET];
  if (!is_gzip(window_text(packed)) || flags & RESERVED_FLAGS) {
    decoder_warn(&gzip->base, WARNING_COMPRESSION_JUNK);
    packed->at++;
    gzip->state = AFTER_DAMAGE;
    return true;
  }
  inflater_reset(gzip->inflater);
  gzip->member_size = 0;
  gzip->state = IN_BODY;
  return skip(packed, HEADER_SIZE, error) &&
         (!(flags & HAS_EXTRA) || skip_extra_field(packed, error)) &&
         (!(flags & HAS_NAME) || skip_string(packed, error)) &&
         (!(flags & HAS_COMMENT) || skip_string(packed, error)) &&
         (!(flags & HAS_HEADER_CRC) || skip(packed, 2, error));
}

static void report_cut(Gzip *gzip) {
  gzip->base.packed.at = gzip->base.packed.end;
  decoder_warn(&gzip->base, WARNING_COMPRESSION_CUT);
  gzip->state = FINISHED;
}

static bool read_body(Gzip *gzip, Buffer *out, Error *error) {
  size_t before = out->size;
  InflateState state;
  if (!inflater_run(gzip->inflater, &gzip->base.packed, out, &state, error)) return false;
  gzip->member_size += (uint32_t)(out->size - before);
  if (state == INFLATE_DONE) gzip->state = AT_TRAILER;
  if (state == INFLATE_CUT) report_cut(gzip);
  if (state == INFLATE_DAMAGED) {
    decoder_warn(&gzip->base, WARNING_COMPRESSION_DAMAGED);
    gzip->state = AFTER_DAMAGE;
  }
  return true;
}

static bool read_trailer(Gzip *gzip, Error *error) {
  Window *packed = &gzip->base.packed;
  if (!window_fill(packed, TRAILER_SIZE, error)) return false;
  if (window_size(packed) < TRAILER_SIZE) {
    report_cut(gzip);
    return true;
  }
  gzip->state = AT_HEADER;
  if (load_le32(packed->at) != inflater_crc(gzip->inflater) ||
      load_le32(packed->at + 4) != gzip->member_size) {
    decoder_warn(&gzip->base, WARNING_CHECKSUM_MISMATCH);
    if (is_gzip(window_text(packed))) return true;  // no trailer at all, but the next member
  }
  packed->at += TRAILER_SIZE;
  return true;
}

static bool find_next_member(Gzip *gzip, Buffer *out, Error *error) {
  if (!window_skip_to(&gzip->base.packed, MAGIC, error)) return false;
  if (window_size(&gzip->base.packed)) buffer_add(out, LOST_BYTES_MARK);
  gzip->state = AT_HEADER;
  return true;
}

static bool read_gzip(Stream *stream, Buffer *out, Error *error) {
  Gzip *gzip = (Gzip *)stream;
  bool ok = true;
  for (size_t before = out->size; ok && out->size == before;) {
    switch (gzip->state) {
      case AT_HEADER:
        ok = read_header(gzip, error);
        break;
      case IN_BODY:
        ok = read_body(gzip, out, error);
        break;
      case AT_TRAILER:
        ok = read_trailer(gzip, error);
        break;
      case AFTER_DAMAGE:
        ok = find_next_member(gzip, out, error);
        break;
      case FINISHED:
        return true;
    }
  }
  return ok;
}

static void close_gzip(Stream *stream) {
  inflater_destroy(((Gzip *)stream)->inflater);
  decoder_close(stream);
}

Stream *gzip_open(Window *packed, InflateEngine engine, Warnings *warnings, Error *error) {
  Gzip *gzip = decoder_create(sizeof *gzip, packed, warnings, error);
  if (!gzip) return NULL;
  gzip->base.stream.read = read_gzip;
  gzip->base.stream.close = close_gzip;
  gzip->inflater = inflater_create(engine, error);
  if (gzip->inflater) return &gzip->base.stream;
  close_gzip(&gzip->base.stream);
  return NULL;
}
