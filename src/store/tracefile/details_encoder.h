// Turns a batch of details into a compressed chunk with a column for each key. It keeps nothing
// between calls.
#ifndef TRACED_STORE_TRACEFILE_DETAILS_ENCODER_H
#define TRACED_STORE_TRACEFILE_DETAILS_ENCODER_H

#include "store/tracefile/column_codec.h"

// A batch should end when it reaches either.
enum { DETAILS_BATCH_SIZE = 1 << 20, MAX_DETAILS_BATCH_RECORDS = 8192 };

// `rows` comes from details_encode, and is padded. Replaces the contents of `blob`.
bool details_encode_chunk(Codec *codec, Text rows, Buffer *blob, Error *error);

#endif
