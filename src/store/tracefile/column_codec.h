// Encodes a column of 64-bit integers as a blob, and decodes it again. A zeroed Codec is ready for
// use by one thread, and its owner calls codec_free.
#ifndef TRACED_STORE_TRACEFILE_COLUMN_CODEC_H
#define TRACED_STORE_TRACEFILE_COLUMN_CODEC_H

#include <zstd.h>

#include "base/buffer.h"

// Stored in each blob's header.
typedef enum {
  ENCODING_PLAIN,
  ENCODING_DELTA,         // each value as its difference from the one before
  ENCODING_SPARSE_DELTA,  // differences between the nonzero values, which must be positive
} Encoding;

typedef struct {
  ZSTD_CCtx *compressor;
  ZSTD_DCtx *decompressor;
  Buffer words;
  Buffer planes;
} Codec;

// Guesses from a sample whether values or their differences are shorter.
Encoding column_choose_encoding(const int64_t *values, size_t count);

// Replaces the contents of `blob`. A column of zeros gives an empty one.
bool column_encode(Codec *codec, const int64_t *values, size_t count, Encoding encoding,
                   Buffer *blob, Error *error);

// The two steps of column_encode, which may run on different threads. column_transform takes
// differences and splits them into byte planes. column_compress, the slower step, applies zstd.
bool column_transform(Codec *codec, const int64_t *values, size_t count, Encoding encoding,
                      Buffer *blob, Error *error);
bool column_compress(Codec *codec, Buffer *blob, Error *error);

// Replaces the contents of `values`, which are int64_t. Safe on damaged blobs.
bool column_decode(Codec *codec, Text blob, Buffer *values, Error *error);

// The two steps of column_decode, which may also run on different threads. Each replaces the
// contents of its buffer. An empty blob gives no planes, which column_restore does not take.
bool column_decompress(Codec *codec, Text blob, Buffer *planes, Error *error);
bool column_restore(Text planes, Buffer *values, Error *error);

// These convert to and from one zstd frame with a checksum. codec_compress appends to `out`, and
// codec_decompress replaces its contents.
bool codec_compress(Codec *codec, Text bytes, Buffer *out, Error *error);
bool codec_decompress(Codec *codec, Text frame, size_t size_limit, Buffer *out, Error *error);

void codec_free(Codec *codec);

#define FAIL_DAMAGED(error, what) \
  FAIL(error, ERROR_DAMAGED_STORE, "the stored trace is damaged: %s", what)

#endif
