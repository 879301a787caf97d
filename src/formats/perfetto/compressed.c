#include "formats/perfetto/compressed.h"

#include <zlib.h>
#include <zstd_errors.h>

#include "base/limits.h"

enum { ZLIB_HEADER_SIZE = 2, ZLIB_CHECKSUM_SIZE = 4, MIN_ROOM = 256 << 10 };

static bool warn(const PerfettoUnpacker *unpacker, WarningKind kind) {
  if (!error_occurred(unpacker->file->reading.error)) perfetto_warn(unpacker->file, kind);
  return false;
}

static bool make_room(PerfettoUnpacker *unpacker) {
  if (unpacker->unpacked.size > max_string_size()) return warn(unpacker, WARNING_TOO_LARGE);
  return buffer_reserve(&unpacker->unpacked, MIN_ROOM) ||
         FAIL_MEMORY(unpacker->file->reading.error);
}

static bool has_zlib_header(Text data) {
  enum { METHOD_MASK = 0x0F, CHECK_DIVISOR = 31 };
  return data.size >= ZLIB_HEADER_SIZE && (*data.data & METHOD_MASK) == Z_DEFLATED &&
         __builtin_bswap16((uint16_t)load_le16(data.data)) % CHECK_DIVISOR == 0;
}

static bool inflate_packets(PerfettoUnpacker *unpacker, Text data) {
  Error *error = unpacker->file->reading.error;
  Buffer *out = &unpacker->unpacked;
  if (!has_zlib_header(data)) return warn(unpacker, WARNING_COMPRESSION_DAMAGED);
  if (!unpacker->inflater && !(unpacker->inflater = inflater_create(INFLATE_FASTEST, error)))
    return false;
  inflater_reset(unpacker->inflater);
  Window input = {data.data + ZLIB_HEADER_SIZE, data.data + data.size, .ended = true};
  InflateState state = INFLATE_MORE;
  while (state == INFLATE_MORE) {
    if (!make_room(unpacker) || !inflater_run(unpacker->inflater, &input, out, &state, error))
      return false;
  }
  if (state == INFLATE_DAMAGED) return warn(unpacker, WARNING_COMPRESSION_DAMAGED);
  if (state == INFLATE_CUT || window_size(&input) < ZLIB_CHECKSUM_SIZE)
    return warn(unpacker, WARNING_COMPRESSION_CUT);
  return __builtin_bswap32(load_le32(input.at)) ==
             adler32_z(1, (const Bytef *)out->data, out->size) ||
         warn(unpacker, WARNING_CHECKSUM_MISMATCH);
}

static bool decompress_packets(PerfettoUnpacker *unpacker, Text data) {
  Buffer *out = &unpacker->unpacked;
  if (!unpacker->zstd && !(unpacker->zstd = ZSTD_createDCtx()))
    return FAIL_MEMORY(unpacker->file->reading.error);
  ZSTD_DCtx_reset(unpacker->zstd, ZSTD_reset_session_only);
  ZSTD_inBuffer input = {data.data, data.size, 0};
  while (make_room(unpacker)) {
    ZSTD_outBuffer output = {out->data, out->capacity, out->size};
    size_t wanted = ZSTD_decompressStream(unpacker->zstd, &output, &input);
    if (ZSTD_getErrorCode(wanted) == ZSTD_error_memory_allocation)
      return FAIL_MEMORY(unpacker->file->reading.error);
    if (ZSTD_isError(wanted)) return warn(unpacker, WARNING_COMPRESSION_DAMAGED);
    out->size = output.pos;
    if (input.pos == input.size && (!wanted || output.pos < output.size))
      return !wanted || warn(unpacker, WARNING_COMPRESSION_CUT);
  }
  return false;
}

bool perfetto_unpack(PerfettoUnpacker *unpacker, const PerfettoPacket *packet, Text *trace) {
  unpacker->unpacked.size = 0;
  bool is_whole = packet->kind == PACKET_ZSTD_PACKETS ? decompress_packets(unpacker, packet->data)
                                                      : inflate_packets(unpacker, packet->data);
  *trace = buffer_text(&unpacker->unpacked);
  return unpacked_size_add(&unpacker->total, (int64_t)trace->size, unpacker->file->reading.error) &&
         is_whole;
}

void perfetto_unpacker_free(PerfettoUnpacker *unpacker) {
  inflater_destroy(unpacker->inflater);
  ZSTD_freeDCtx(unpacker->zstd);
  buffer_free(&unpacker->unpacked);
}
