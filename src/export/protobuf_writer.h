// Writes the wire format of Protocol Buffers. Each function appends to the caller's buffer, which
// the caller checks for a failed allocation.
#ifndef TRACED_EXPORT_PROTOBUF_WRITER_H
#define TRACED_EXPORT_PROTOBUF_WRITER_H

#include "base/buffer.h"

void encode_varint(Buffer *out, uint64_t number);

// Leaves out a field that is 0.
void encode_number(Buffer *out, unsigned field, uint64_t number);

void encode_bytes(Buffer *out, unsigned field, Text bytes);

// Appends `message` as a length-delimited field, and empties it for reuse.
void encode_message(Buffer *out, unsigned field, Buffer *message);

#endif
