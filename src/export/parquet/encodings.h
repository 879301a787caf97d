// Parquet's encodings of a page's values, as Encodings.md of apache/parquet-format specifies them.
// Each appends to a buffer that the caller owns and checks.
#ifndef TRACED_EXPORT_PARQUET_ENCODINGS_H
#define TRACED_EXPORT_PARQUET_ENCODINGS_H

#include "base/buffer.h"

typedef enum {
  ENCODING_PLAIN = 0,
  ENCODING_RLE = 3,
  ENCODING_DELTA_BINARY_PACKED = 5,
  ENCODING_RLE_DICTIONARY = 8,
} Encoding;

// The definition levels of an optional column, with their length. `is_defined` has 0 or 1 for each
// row, and `defined_count` times a 1.
void encode_levels(Buffer *out, const uint8_t *is_defined, size_t rows, size_t defined_count);

// RLE_DICTIONARY. The `ids` count from 1.
void encode_indexes(Buffer *out, const int64_t *ids, size_t count, size_t dictionary_size);

// DELTA_BINARY_PACKED, for at least one value.
void encode_deltas(Buffer *out, const int64_t *values, size_t count);

// PLAIN.
void encode_numbers(Buffer *out, const int64_t *values, size_t count);
void encode_byte_array(Buffer *out, Text bytes);

void encode_uint32(Buffer *out, uint32_t number);

#endif
