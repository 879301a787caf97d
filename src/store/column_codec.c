// A blob is a zstd frame. It holds a header, the values' lowest bytes, then their second bytes and
// so on, as far as any is not zero: similar bytes side by side compress far better.
#include "store/column_codec.h"

#include "base/numbers.h"

enum { AT_ENCODING = 0, AT_PLANES = 1, AT_THOUSANDS = 2, AT_BASE = 3, HEADER_SIZE = 11 };
enum { COMPRESSION_LEVEL = 1, LARGEST_COLUMN = 1 << 20 };

bool codec_compress(Codec *codec, Text bytes, Buffer *out, Error *error) {
  if (!codec->compressor) {
    if (!(codec->compressor = ZSTD_createCCtx())) return FAIL_MEMORY(error);
    ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_checksumFlag, 1);
  }
  size_t room = ZSTD_compressBound(bytes.size);
  if (!buffer_reserve(out, room)) return FAIL_MEMORY(error);
  size_t size =
      ZSTD_compress2(codec->compressor, out->data + out->size, room, bytes.data, bytes.size);
  if (ZSTD_isError(size)) return FAIL_MEMORY(error);  // with room enough, nothing else can fail
  out->size += size;
  return true;
}

bool codec_decompress(Codec *codec, Text frame, size_t size_limit, Buffer *out, Error *error) {
  unsigned long long size = ZSTD_getFrameContentSize(frame.data, frame.size);
  if (size > size_limit) return FAIL_DAMAGED(error, "a block has no valid size");
  if (!codec->decompressor) codec->decompressor = ZSTD_createDCtx();
  out->size = 0;
  if (!codec->decompressor || !buffer_reserve(out, size)) return FAIL_MEMORY(error);
  if (ZSTD_decompressDCtx(codec->decompressor, out->data, size, frame.data, frame.size) != size) {
    return FAIL_DAMAGED(error, "a block does not unpack");
  }
  out->size = size;
  return true;
}

static void take_differences(const int64_t *values, size_t count, Encoding encoding, int64_t base,
                             int64_t *out) {
  if (encoding == ENCODING_PLAIN) {
    memcpy(out, values, count * sizeof *out);
    return;
  }
  for (size_t i = 0; i < count; i++) {
    out[i] = wrapping_subtract(values[i], base);
    if (encoding == ENCODING_SPARSE_DELTA) {
      out[i] = !values[i] ? 0 : wrapping_add(out[i], out[i] >= 0);  // frees 0 to mean 0
      if (!values[i]) continue;
    }
    base = values[i];
  }
}

static void add_differences(int64_t *values, size_t count, Encoding encoding, int64_t base) {
  if (encoding == ENCODING_DELTA) {
    for (size_t i = 0; i < count; i++) values[i] = base = wrapping_add(base, values[i]);
  } else if (encoding == ENCODING_SPARSE_DELTA) {
    for (size_t i = 0; i < count; i++) {
      if (values[i]) values[i] = base = wrapping_add(base, values[i] - (values[i] > 0));
    }
  }
}

// Times are often whole microseconds.
static bool are_thousands(const int64_t *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (values[i] % 1000) return false;
  }
  return true;
}

bool column_encode(Codec *codec, const int64_t *values, size_t count, Encoding encoding,
                   Buffer *blob, Error *error) {
  blob->size = 0;
  size_t first = 0;
  while (first < count && !values[first]) first++;
  if (first == count) return true;
  size_t most_bytes = count * sizeof *values;
  codec->planes.size = 0;
  if (!buffer_reserve(&codec->words, most_bytes) ||
      !buffer_reserve(&codec->planes, HEADER_SIZE + most_bytes)) {
    return FAIL_MEMORY(error);
  }

  int64_t base = values[encoding == ENCODING_SPARSE_DELTA ? first : 0];
  int64_t *differences = BUFFER_ITEMS(int64_t, &codec->words);
  take_differences(values, count, encoding, base, differences);
  bool thousands = are_thousands(differences, count);
  uint64_t *words = (uint64_t *)differences;
  uint64_t used_bits = 1;
  for (size_t i = 0; thousands && i < count; i++) differences[i] /= 1000;
  for (size_t i = 0; i < count; i++) used_bits |= words[i] = zigzag(differences[i]);

  unsigned planes = 8 - (unsigned)__builtin_clzll(used_bits) / 8;
  for (unsigned plane = 0; plane < planes; plane++) {
    char *restrict bytes = codec->planes.data + HEADER_SIZE + plane * count;
    for (size_t i = 0; i < count; i++) bytes[i] = (char)(words[i] >> 8 * plane);
  }

  char header[HEADER_SIZE] = {
      [AT_ENCODING] = (char)encoding, [AT_PLANES] = (char)planes, [AT_THOUSANDS] = (char)thousands};
  store_le64(header + AT_BASE, (uint64_t)base);
  memcpy(codec->planes.data, header, sizeof header);
  return codec_compress(codec, (Text){codec->planes.data, HEADER_SIZE + planes * count}, blob,
                        error);
}

bool column_decode(Codec *codec, Text blob, Buffer *values, Error *error) {
  if (!codec_decompress(codec, blob, LARGEST_COLUMN, &codec->planes, error)) return false;
  const unsigned char *header = (const unsigned char *)codec->planes.data;
  if (codec->planes.size < HEADER_SIZE || header[AT_ENCODING] > ENCODING_SPARSE_DELTA ||
      header[AT_PLANES] < 1 || header[AT_PLANES] > 8) {
    return FAIL_DAMAGED(error, "a column has no valid header");
  }
  size_t count = (codec->planes.size - HEADER_SIZE) / header[AT_PLANES];
  values->size = 0;
  if (!buffer_zero_extend(values, count * sizeof(int64_t))) return FAIL_MEMORY(error);

  uint64_t *words = BUFFER_ITEMS(uint64_t, values);
  for (unsigned plane = 0; plane < header[AT_PLANES]; plane++) {
    const unsigned char *restrict bytes = header + HEADER_SIZE + plane * count;
    for (size_t i = 0; i < count; i++) words[i] |= (uint64_t)bytes[i] << 8 * plane;
  }
  uint64_t unit = header[AT_THOUSANDS] ? 1000 : 1;
  for (size_t i = 0; i < count; i++) words[i] = (uint64_t)unzigzag(words[i]) * unit;
  add_differences(BUFFER_ITEMS(int64_t, values), count, (Encoding)header[AT_ENCODING],
                  (int64_t)load_le64(header + AT_BASE));
  return true;
}

void codec_free(Codec *codec) {
  ZSTD_freeCCtx(codec->compressor);
  ZSTD_freeDCtx(codec->decompressor);
  buffer_free(&codec->words);
  buffer_free(&codec->planes);
  *codec = (Codec){0};
}
