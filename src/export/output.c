#include "export/output.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/files.h"
#include "base/numbers.h"

bool output_compress(Output *output, Error *error) {
  // Higher levels take several times as long, for files a tenth smaller.
  enum { LEVEL = 3, WITH_GZIP_HEADER = 16, MEMORY_LEVEL = 8 };
  if (output->gzip) return true;
  output->gzip = allocate(sizeof *output->gzip, error);
  return (output->gzip &&
          deflateInit2(output->gzip, LEVEL, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER, MEMORY_LEVEL,
                       Z_DEFAULT_STRATEGY) == Z_OK) ||
         FAIL_MEMORY(error);
}

static bool write_pending(Output *output, int flush, Error *error) {
  if (error_occurred(error) || !buffer_check(&output->pending, error)) return false;
  Text bytes = buffer_text(&output->pending);
  output->pending.size = 0;
  z_stream *gzip = output->gzip;
  if (!gzip) return !bytes.size || output->write(output->context, bytes, error);
  gzip->next_in = (Bytef *)bytes.data;
  gzip->avail_in = (uInt)bytes.size;
  char compressed[32 << 10];
  do {
    gzip->next_out = (Bytef *)compressed;
    gzip->avail_out = sizeof compressed;
    deflate(gzip, flush);
    Text chunk = {compressed, sizeof compressed - gzip->avail_out};
    if (chunk.size && !output->write(output->context, chunk, error)) return false;
  } while (!gzip->avail_out);
  return true;
}

bool output_flush(Output *output, Error *error) { return write_pending(output, Z_NO_FLUSH, error); }

bool output_copy_file(Output *output, int fd, int64_t size, Error *error) {
  enum { STEP = 256 << 10 };
  bool ok = output_flush(output, error);
  for (int64_t offset = 0; ok && offset < size; offset += STEP) {
    size_t step = (size_t)min_int64(STEP, size - offset);
    ok = (buffer_zero_extend(&output->pending, step) || FAIL_MEMORY(error)) &&
         file_read_at(fd, output->pending.data, step, offset, error) && output_flush(output, error);
  }
  return ok;
}

bool output_finish(Output *output, Error *error) { return write_pending(output, Z_FINISH, error); }

void output_free(Output *output) {
  if (output->gzip) deflateEnd(output->gzip);
  free(output->gzip);
  buffer_free(&output->pending);
}
