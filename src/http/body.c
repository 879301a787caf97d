#include "http/body.h"

#include <stdlib.h>
#include <zlib.h>

#include "http/header_values.h"
#include "http/upload.h"

enum { MAX_BODY_SIZE = 4 << 20, SIGNATURE_SIZE = 2, PIECE_SIZE = 64 << 10 };

static bool check_size(uint64_t size, Error *error) {
  return size <= MAX_BODY_SIZE ||
         FAIL(error, ERROR_TOO_LARGE, "the body is over %d MiB", MAX_BODY_SIZE >> 20);
}

// Other words say nothing of the bytes. Some clients put a character set here, for example.
static bool is_compression(Text name) {
  static const char *const NAMES[] = {"gzip", "x-gzip",   "deflate",   "zstd",
                                      "br",   "compress", "x-compress"};
  for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
    if (header_is(name, NAMES[i])) return true;
  }
  return false;
}

static bool read_encoding(Body *body, const Request *request, Error *error) {
  // The importer unpacks gzip and zstd itself, so such a file is stored as it came.
  bool is_file = request->upload && !upload_fields(request->upload);
  for (Text list = text_of(request_header(request, "Content-Encoding")); list.size;) {
    Text name = header_next(&list, ',');
    bool is_gzip = header_is(name, "gzip") || header_is(name, "x-gzip");
    if (!is_compression(name)) continue;
    if (is_file && !body->is_deflated && (is_gzip || header_is(name, "zstd"))) continue;
    if (body->is_deflated || (!is_gzip && !header_is(name, "deflate"))) {
      return FAIL(error, ERROR_USAGE,
                  "Content-Encoding must be gzip or deflate, or zstd for a file without a form");
    }
    body->is_deflated = true;
    body->is_gzip = is_gzip;
  }
  return true;
}

bool body_begin(Body *body, const Request *request, Error *error) {
  return (request->upload || check_size((uint64_t)request_announced_size(request), error)) &&
         (!request_has_body(request) || read_encoding(body, request, error));
}

static bool deliver(Request *request, Text bytes, Error *error) {
  if (request->upload) return upload_write(request->upload, bytes, error);
  return check_size(request->body.size + bytes.size, error) &&
         (buffer_add(&request->body, bytes) || FAIL_MEMORY(error));
}

static bool has_gzip_signature(const Body *body) {
  return text_starts_with(buffer_text(&body->head), TEXT("\x1F\x8B"));
}

// "deflate" should mean zlib's wrapper (RFC 1950), but some clients send none.
static bool start_inflater(Body *body, Error *error) {
  enum { MAX_METHOD_BYTE = 0x78, CHECK_DIVISOR = 31, WITH_GZIP_HEADER = 16 };
  const uint8_t *head = (const uint8_t *)body->head.data;
  bool is_zlib = (head[0] & 0x0F) == Z_DEFLATED && head[0] <= MAX_METHOD_BYTE &&
                 (head[0] << 8 | head[1]) % CHECK_DIVISOR == 0;
  body->is_gzip = has_gzip_signature(body);
  int bits = body->is_gzip ? MAX_WBITS + WITH_GZIP_HEADER : is_zlib ? MAX_WBITS : -MAX_WBITS;
  body->inflater = allocate(sizeof *body->inflater, error);
  return (body->inflater && inflateInit2(body->inflater, bits) == Z_OK) || FAIL_MEMORY(error);
}

static bool fail_to_inflate(const char *reason, Error *error) {
  return FAIL(error, ERROR_BAD_INPUT, "the body does not fit its Content-Encoding: %s", reason);
}

static bool inflate_piece(Body *body, Request *request, Error *error) {
  z_stream *inflater = body->inflater;
  if (body->has_ended) {
    if (!body->is_gzip) return fail_to_inflate("bytes follow its end", error);
    inflateReset(inflater);  // gzip may have several members
  }
  char piece[PIECE_SIZE];
  inflater->next_out = (Bytef *)piece;
  inflater->avail_out = sizeof piece;
  int result = inflate(inflater, Z_NO_FLUSH);
  inflater->next_out = NULL;
  if (result == Z_MEM_ERROR) return FAIL_MEMORY(error);
  if (result == Z_DATA_ERROR) return fail_to_inflate(inflater->msg, error);
  if (result == Z_NEED_DICT) return fail_to_inflate("it needs a dictionary", error);
  body->has_ended = result == Z_STREAM_END;
  Text bytes = {piece, sizeof piece - inflater->avail_out};
  return unpacked_size_add(&body->inflated, (int64_t)bytes.size, error) &&
         deliver(request, bytes, error);
}

static bool inflate_all(Body *body, Request *request, Text bytes, Error *error) {
  z_stream *inflater = body->inflater;
  inflater->next_in = (Bytef *)bytes.data;
  inflater->avail_in = (uInt)bytes.size;
  do {
    if (!inflate_piece(body, request, error)) return false;
  } while (inflater->avail_in || (!inflater->avail_out && !body->has_ended));
  return true;
}

bool body_write(Body *body, Request *request, Text bytes, Error *error) {
  if (!body->is_deflated) return deliver(request, bytes, error);
  if (body->inflater) return inflate_all(body, request, bytes, error);
  if (!buffer_add(&body->head, bytes)) return FAIL_MEMORY(error);
  if (body->head.size < SIGNATURE_SIZE) return true;
  Text head = buffer_text(&body->head);
  // Clients also say gzip of a plain form whose file is compressed.
  body->is_deflated = !body->is_gzip || has_gzip_signature(body);
  return body->is_deflated ? start_inflater(body, error) && inflate_all(body, request, head, error)
                           : deliver(request, head, error);
}

bool body_finish(const Body *body, Error *error) {
  return !body->is_deflated || !body->head.size || body->has_ended ||
         fail_to_inflate("it is cut short", error);
}

void body_free(Body *body) {
  if (body->inflater) inflateEnd(body->inflater);
  free(body->inflater);
  buffer_free(&body->head);
}
