#include "http/gzip_reply.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/numbers.h"
#include "http/header_values.h"

enum { PIECE_SIZE = 64 << 10 };

bool is_compressible(const char *type) {
  Text text = text_of(type);
  return text_starts_with(text, TEXT("text/")) || header_is(text, "application/json") ||
         header_is(text, "image/svg+xml") || header_is(text, "application/vnd.sqlite3");
}

static bool start_deflater(z_stream *deflater) {
  // The client is waiting, so speed counts for more than size.
  enum { LEVEL = 2, WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };
  return deflateInit2(deflater, LEVEL, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER, MEMORY_LEVEL,
                      Z_DEFAULT_STRATEGY) == Z_OK;
}

static void add_deflated(z_stream *deflater, Text plain, int flush, Buffer *out) {
  deflater->next_in = (Bytef *)plain.data;
  deflater->avail_in = (uInt)plain.size;
  do {
    if (!buffer_reserve(out, PIECE_SIZE)) return;
    deflater->next_out = (Bytef *)out->data + out->size;
    deflater->avail_out = PIECE_SIZE;
    deflate(deflater, flush);
    out->size += PIECE_SIZE - deflater->avail_out;
  } while (!deflater->avail_out);
}

void gzip_whole(Text plain, Buffer *out) {
  z_stream deflater = {0};
  out->failed |= !start_deflater(&deflater);
  for (; !out->failed && plain.size > PIECE_SIZE; plain = text_after(plain, PIECE_SIZE)) {
    add_deflated(&deflater, (Text){plain.data, PIECE_SIZE}, Z_NO_FLUSH, out);
  }
  if (!out->failed) add_deflated(&deflater, plain, Z_FINISH, out);
  deflateEnd(&deflater);
}

typedef struct {
  BodyStream source;
  z_stream deflater;
  bool has_ended;
  Buffer packed;
  size_t sent;  // of `packed`
} GzipStream;

static bool refill(GzipStream *stream) {
  char plain[PIECE_SIZE];
  ssize_t size =
      stream->source.read(stream->source.context, stream->deflater.total_in, plain, sizeof plain);
  if (size == MHD_CONTENT_READER_END_WITH_ERROR) return false;
  stream->has_ended = size == MHD_CONTENT_READER_END_OF_STREAM;
  stream->sent = stream->packed.size = 0;
  add_deflated(&stream->deflater, (Text){plain, stream->has_ended ? 0 : (size_t)size},
               stream->has_ended ? Z_FINISH : Z_SYNC_FLUSH, &stream->packed);
  return !stream->packed.failed;
}

static ssize_t read_packed(void *context, uint64_t position, char *out, size_t room) {
  (void)position;
  GzipStream *stream = context;
  while (stream->sent == stream->packed.size) {
    if (stream->has_ended) return MHD_CONTENT_READER_END_OF_STREAM;
    if (!refill(stream)) return MHD_CONTENT_READER_END_WITH_ERROR;
  }
  size_t size = min_size(room, stream->packed.size - stream->sent);
  memcpy(out, stream->packed.data + stream->sent, size);
  stream->sent += size;
  return (ssize_t)size;
}

static void destroy_stream(void *context) {
  GzipStream *stream = context;
  if (stream->source.destroy) stream->source.destroy(stream->source.context);
  deflateEnd(&stream->deflater);
  buffer_free(&stream->packed);
  free(stream);
}

bool gzip_stream(BodyStream *stream) {
  GzipStream *packer = allocate(sizeof *packer, &(Error){0});
  if (!packer || !start_deflater(&packer->deflater)) {
    free(packer);
    return false;
  }
  packer->source = *stream;
  *stream = (BodyStream){read_packed, packer, destroy_stream};
  return true;
}
