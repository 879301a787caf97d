// A blob is a zstd frame. It holds a header and then byte planes: the lowest byte of every value,
// then the second byte of every value, and so on up to the highest byte in use. Similar bytes
// compress far better side by side.
#include "store/tracefile/column_codec.h"

#include "base/numbers.h"
#include "base/vectors.h"

enum { AT_ENCODING = 0, AT_PLANES = 1, AT_THOUSANDS = 2, AT_BASE = 3, HEADER_SIZE = 11 };
enum { COMPRESSION_LEVEL = 1, MAX_COLUMN_SIZE = 1 << 20, HALVES_AT_ONCE = 1024 };

// Short or distant matches save little space and cost time. In numbers they are mostly accidental.
enum { MIN_MATCH_LENGTH = 7, HASH_BITS_FOR_TEXT = 12, HASH_BITS_FOR_NUMBERS = 8 };

static bool compress(Codec *codec, Text bytes, int hash_bits, Buffer *out, Error *error) {
  if (!codec->compressor) {
    if (!(codec->compressor = ZSTD_createCCtx())) return FAIL_MEMORY(error);
    ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_minMatch, MIN_MATCH_LENGTH);
  }
  ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_hashLog, hash_bits);
  size_t room = ZSTD_compressBound(bytes.size);
  if (!buffer_reserve(out, room)) return FAIL_MEMORY(error);
  size_t size =
      ZSTD_compress2(codec->compressor, out->data + out->size, room, bytes.data, bytes.size);
  if (ZSTD_isError(size)) return FAIL_MEMORY(error);  // the output fits, so only memory can fail
  out->size += size;
  return true;
}

bool codec_compress(Codec *codec, Text bytes, Buffer *out, Error *error) {
  return compress(codec, bytes, HASH_BITS_FOR_TEXT, out, error);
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

VECTORISED static void take_differences(const int64_t *restrict values, size_t count,
                                        int64_t *restrict out) {
  out[0] = 0;
  for (size_t i = 1; i < count; i++) out[i] = wrapping_subtract(values[i], values[i - 1]);
}

// Returns the first nonzero value. There must be one.
static int64_t take_sparse_differences(const int64_t *values, size_t count, int64_t *out) {
  size_t first = 0;
  while (!values[first]) first++;
  int64_t last = values[first];
  for (size_t i = 0; i < count; i++) {
    int64_t difference = wrapping_subtract(values[i], last);
    out[i] =
        values[i] ? wrapping_add(difference, difference >= 0) : 0;  // reserves 0 for the value 0
    if (values[i]) last = values[i];
  }
  return values[first];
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

// Times are often whole microseconds. Returns false, and leaves `out` undefined, unless every value
// is a multiple of 1,000.
VECTORISED static bool divide_by_thousand(const int64_t *restrict values, size_t count,
                                          int64_t *restrict out) {
  enum { TRIED_FIRST = 8, QUOTIENT_BITS = 53 };
  for (size_t i = 0; i < min_size(count, TRIED_FIRST); i++) {
    if (values[i] % 1000) return false;
  }
  // Multiplying by the inverse modulo 2^64 divides a multiple of 125 exactly. Any other number
  // gives a huge product.
  const uint64_t inverse_of_125 = 0x1CAC083126E978D5;
  uint64_t wrong_bits = 0;
  for (size_t i = 0; i < count; i++) {
    out[i] = (int64_t)((uint64_t)(values[i] >> 3) * inverse_of_125);
    wrong_bits |= ((uint64_t)values[i] & 7) | zigzag(out[i]) >> QUOTIENT_BITS;
  }
  return !wrong_bits;
}

static bool are_zeros(const int64_t *values, size_t count) {
  return !count || (!values[0] && !memcmp(values, values + 1, (count - 1) * sizeof *values));
}

// Returns the number of planes.
VECTORISED static unsigned split_into_planes(const int64_t *restrict numbers, size_t count,
                                             char *restrict out) {
  uint64_t used_bits = 1;
  for (size_t i = 0; i < count; i++) used_bits |= zigzag(numbers[i]);
  unsigned planes = (unsigned)bytes_in_use(used_bits);
  // Works on 32 bits at a time, because twice as many of those fit in a vector.
  for (unsigned low = 0; low < planes; low += sizeof(uint32_t)) {
    for (size_t done = 0; done < count; done += HALVES_AT_ONCE) {
      uint32_t halves[HALVES_AT_ONCE];
      size_t size = min_size(count - done, HALVES_AT_ONCE);
      for (size_t i = 0; i < size; i++)
        halves[i] = (uint32_t)(zigzag(numbers[done + i]) >> 8 * low);
      for (unsigned plane = low; plane < min_size(planes, low + sizeof *halves); plane++) {
        char *bytes = out + plane * count + done;
        for (size_t i = 0; i < size; i++) bytes[i] = (char)(halves[i] >> 8 * (plane - low));
      }
    }
  }
  return planes;
}

static int bits_in_use(int64_t value) { return 64 - __builtin_clzll(zigzag(value) | 1); }

Encoding column_choose_encoding(const int64_t *values, size_t count) {
  enum { SAMPLE_STEP = 17 };  // a prime, so that it seldom falls in step with the data
  int saved_bits = 0;
  for (size_t i = 1; i < count; i += SAMPLE_STEP) {
    saved_bits += bits_in_use(values[i]) - bits_in_use(wrapping_subtract(values[i], values[i - 1]));
  }
  // Differences of unrelated values have about as many bits, but compress worse.
  return saved_bits > (int)(2 * count / SAMPLE_STEP) ? ENCODING_DELTA : ENCODING_PLAIN;
}

bool column_transform(Codec *codec, const int64_t *values, size_t count, Encoding encoding,
                      Buffer *blob, Error *error) {
  blob->size = 0;
  if (are_zeros(values, count)) return true;
  size_t raw_size = count * sizeof *values;
  if (!buffer_reserve(&codec->words, 2 * raw_size) ||
      !buffer_reserve(blob, HEADER_SIZE + raw_size)) {
    return FAIL_MEMORY(error);
  }

  int64_t *changed = BUFFER_ITEMS(int64_t, &codec->words);
  int64_t base = values[0];
  if (encoding == ENCODING_DELTA) take_differences(values, count, changed);
  if (encoding == ENCODING_SPARSE_DELTA) base = take_sparse_differences(values, count, changed);
  const int64_t *numbers = encoding == ENCODING_PLAIN ? values : changed;
  int64_t *divided = changed + count;
  bool thousands = divide_by_thousand(numbers, count, divided);
  unsigned planes =
      split_into_planes(thousands ? divided : numbers, count, blob->data + HEADER_SIZE);

  char header[HEADER_SIZE] = {
      [AT_ENCODING] = (char)encoding, [AT_PLANES] = (char)planes, [AT_THOUSANDS] = (char)thousands};
  store_le64(header + AT_BASE, (uint64_t)base);
  memcpy(blob->data, header, sizeof header);
  blob->size = HEADER_SIZE + planes * count;
  return true;
}

bool column_compress(Codec *codec, Buffer *blob, Error *error) {
  if (!blob->size) return true;
  Buffer planes = *blob;
  *blob = codec->planes;
  codec->planes = planes;
  blob->size = 0;
  return compress(codec, buffer_text(&planes), HASH_BITS_FOR_NUMBERS, blob, error);
}

bool column_encode(Codec *codec, const int64_t *values, size_t count, Encoding encoding,
                   Buffer *blob, Error *error) {
  return column_transform(codec, values, count, encoding, blob, error) &&
         column_compress(codec, blob, error);
}

static inline void join_planes(const unsigned char *restrict bytes, size_t count, unsigned planes,
                               int64_t *restrict values) {
  for (size_t i = 0; i < count; i++) {
    uint64_t word = 0;
    for (unsigned plane = 0; plane < planes; plane++) {
      word |= (uint64_t)bytes[plane * count + i] << 8 * plane;
    }
    values[i] = unzigzag(word);
  }
}

bool column_decompress(Codec *codec, Text blob, Buffer *planes, Error *error) {
  planes->size = 0;
  return !blob.size || (codec_decompress(codec, blob, MAX_COLUMN_SIZE, planes, error) &&
                        (planes->size || FAIL_DAMAGED(error, "a column has no valid header")));
}

VECTORISED bool column_restore(Text planes, Buffer *values, Error *error) {
  const unsigned char *header = (const unsigned char *)planes.data;
  if (planes.size < HEADER_SIZE || header[AT_ENCODING] > ENCODING_SPARSE_DELTA ||
      header[AT_PLANES] < 1 || header[AT_PLANES] > 8) {
    return FAIL_DAMAGED(error, "a column has no valid header");
  }
  size_t count = (planes.size - HEADER_SIZE) / header[AT_PLANES];
  values->size = 0;
  if (!buffer_reserve(values, count * sizeof(int64_t))) return FAIL_MEMORY(error);
  values->size = count * sizeof(int64_t);

  int64_t *numbers = BUFFER_ITEMS(int64_t, values);
  const unsigned char *bytes = header + HEADER_SIZE;
  // A constant number of planes lets the compiler vectorise the loop.
  switch (header[AT_PLANES]) {
    case 1:
      join_planes(bytes, count, 1, numbers);
      break;
    case 2:
      join_planes(bytes, count, 2, numbers);
      break;
    case 3:
      join_planes(bytes, count, 3, numbers);
      break;
    case 4:
      join_planes(bytes, count, 4, numbers);
      break;
    default:
      join_planes(bytes, count, header[AT_PLANES], numbers);
  }
  if (header[AT_THOUSANDS]) {
    for (size_t i = 0; i < count; i++) numbers[i] = (int64_t)((uint64_t)numbers[i] * 1000);
  }
  add_differences(numbers, count, (Encoding)header[AT_ENCODING],
                  (int64_t)load_le64(header + AT_BASE));
  return true;
}

bool column_decode(Codec *codec, Text blob, Buffer *values, Error *error) {
  return column_decompress(codec, blob, &codec->planes, error) &&
         column_restore(buffer_text(&codec->planes), values, error);
}

void codec_free(Codec *codec) {
  ZSTD_freeCCtx(codec->compressor);
  ZSTD_freeDCtx(codec->decompressor);
  buffer_free(&codec->words);
  buffer_free(&codec->planes);
  *codec = (Codec){0};
}
