#include "export/parquet/encodings.h"

#include "base/numbers.h"
#include "export/parquet/thrift.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they are");

enum { GROUP = 8, MINIBLOCK = 32, MINIBLOCKS = 4, DELTA_BLOCK = MINIBLOCK * MINIBLOCKS };

void encode_uint32(Buffer *out, uint32_t number) { BUFFER_PUSH(out, number); }

void encode_numbers(Buffer *out, const int64_t *values, size_t count) {
  buffer_append(out, values, count * sizeof *values);
}

void encode_byte_array(Buffer *out, Text bytes) {
  encode_uint32(out, (uint32_t)bytes.size);
  buffer_add(out, bytes);
}

// One run of equal values of up to 8 bits.
static void put_repeated_run(Buffer *out, uint8_t value, size_t count) {
  put_uleb128(out, count << 1);
  BUFFER_PUSH(out, value);
}

// Returns the run's zeroed bytes, or NULL on failure.
static uint8_t *put_packed_run(Buffer *out, size_t count, size_t bit_width) {
  size_t groups = (count + GROUP - 1) / GROUP;
  put_uleb128(out, groups << 1 | 1);
  size_t start = out->size;
  return buffer_zero_extend(out, start + groups * bit_width) ? (uint8_t *)out->data + start : NULL;
}

void encode_levels(Buffer *out, const uint8_t *is_defined, size_t rows, size_t defined_count) {
  size_t start = out->size;
  uint32_t size = 0;
  if (!BUFFER_PUSH(out, size)) return;
  if (defined_count == rows || !defined_count) {
    put_repeated_run(out, defined_count > 0, rows);
  } else {
    uint8_t *bits = put_packed_run(out, rows, 1);
    for (size_t i = 0; bits && i < rows; i++) bits[i / 8] |= (uint8_t)(is_defined[i] << i % 8);
  }
  size = (uint32_t)(out->size - start - sizeof size);
  assert(out->data);
  memcpy(out->data + start, &size, sizeof size);
}

static inline void put_indexes(Buffer *out, const int64_t *ids, size_t count, size_t bytes) {
  buffer_add_char(out, (char)(8 * bytes));
  uint8_t *packed = put_packed_run(out, count, 8 * bytes);
  for (size_t i = 0; packed && i < count; i++) {
    uint32_t index = (uint32_t)ids[i] - 1;
    memcpy(packed + i * bytes, &index, bytes);
  }
}

// Indexes take whole bytes, in which zstd finds the repetitions that tighter packing would hide.
void encode_indexes(Buffer *out, const int64_t *ids, size_t count, size_t dictionary_size) {
  if (dictionary_size == 1) {
    buffer_add_char(out, 1);
    put_repeated_run(out, 0, count);
  } else if (dictionary_size <= 1 << 8) {
    put_indexes(out, ids, count, 1);
  } else if (dictionary_size <= 1 << 16) {
    put_indexes(out, ids, count, 2);
  } else {
    put_indexes(out, ids, count, 3);
  }
}

// Writes up to 4 bytes more than the miniblock's 4 * `width`.
static void pack_miniblock(char *out, const uint64_t *values, unsigned width) {
  uint64_t word = 0;
  unsigned filled = 0;
  for (size_t i = 0; i < MINIBLOCK; i++) {
    word |= values[i] << filled;
    filled += width;
    if (filled < 64) continue;
    memcpy(out, &word, sizeof word);
    out += sizeof word;
    filled -= 64;
    word = filled ? values[i] >> (width - filled) : 0;
  }
  memcpy(out, &word, sizeof word);
}

// `values` has the value before the block, and then `count` more. Differences wrap around.
static void put_delta_block(Buffer *out, const int64_t *values, size_t count) {
  uint64_t deltas[DELTA_BLOCK];
  int64_t least = INT64_MAX;
  for (size_t i = 0; i < count; i++) {
    deltas[i] = (uint64_t)values[i + 1] - (uint64_t)values[i];
    least = min_int64(least, (int64_t)deltas[i]);
  }
  for (size_t i = count; i < DELTA_BLOCK; i++) deltas[i] = (uint64_t)least;
  put_zigzag(out, least);
  if (!buffer_reserve(out, MINIBLOCKS + sizeof deltas + sizeof(uint64_t))) return;
  char *widths = out->data + out->size;
  out->size += MINIBLOCKS;
  for (uint64_t *miniblock = deltas; miniblock < deltas + DELTA_BLOCK; miniblock += MINIBLOCK) {
    uint64_t bits = 0;
    for (size_t i = 0; i < MINIBLOCK; i++) bits |= miniblock[i] -= (uint64_t)least;
    unsigned width = bits ? 64 - (unsigned)__builtin_clzll(bits) : 0;
    *widths++ = (char)width;
    if (width) pack_miniblock(out->data + out->size, miniblock, width);
    out->size += (size_t)width * MINIBLOCK / 8;
  }
}

void encode_deltas(Buffer *out, const int64_t *values, size_t count) {
  put_uleb128(out, DELTA_BLOCK);
  put_uleb128(out, MINIBLOCKS);
  put_uleb128(out, count);
  put_zigzag(out, values[0]);
  for (size_t done = 1; done < count; done += DELTA_BLOCK) {
    put_delta_block(out, values + done - 1, min_size(count - done, DELTA_BLOCK));
  }
}
