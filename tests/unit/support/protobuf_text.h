// Writes protobuf messages in a notation that is short enough for tests.
#ifndef TRACED_TESTS_UNIT_SUPPORT_PROTOBUF_TEXT_H
#define TRACED_TESTS_UNIT_SUPPORT_PROTOBUF_TEXT_H

#include "support/support.h"

// Encodes fields: 1:5 is a varint, 1=5 a fixed64, 1~0.5 a double, 1'a' a string and 1{...} has a
// length. A number alone is a varint without a tag, as in a packed list, and x80 is one byte.
Text protobuf(const char *text);

// Appends a field that has a length.
void add_protobuf_bytes(Buffer *out, uint32_t number, Text bytes);

#endif
