// Reads the wire format of Protocol Buffers, without a schema. It owns nothing: a field points into
// the caller's text or window.
#ifndef TRACED_INPUT_PROTOBUF_H
#define TRACED_INPUT_PROTOBUF_H

#include "base/warnings.h"
#include "input/stream.h"

typedef enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 } WireType;

typedef struct {
  uint32_t number;
  WireType type;
  uint64_t integer;  // a varint's value, or else the size of `bytes`
  // The encoded value. A single varint can therefore be read as a packed list with one element.
  Text bytes;
} ProtobufField;

typedef enum { PROTOBUF_FOUND, PROTOBUF_CUT, PROTOBUF_BROKEN } ProtobufOutcome;

enum { MAX_VARINT_LENGTH = 10 };

// The `take` functions remove a varint or field from the front of `text`. They leave `text`
// unchanged unless they return PROTOBUF_FOUND.

static inline ProtobufOutcome protobuf_take_varint(Text *text, uint64_t *value) {
  *value = 0;
  for (size_t i = 0; i < MAX_VARINT_LENGTH; i++) {
    if (i == text->size) return PROTOBUF_CUT;
    unsigned char byte = (unsigned char)text->data[i];
    *value |= (uint64_t)(byte & 0x7F) << 7 * i;
    if (byte & 0x80) continue;
    *text = text_after(*text, i + 1);
    return PROTOBUF_FOUND;
  }
  return PROTOBUF_BROKEN;
}

ProtobufOutcome protobuf_take_field(Text *text, ProtobufField *field);

// The `next` functions suit loops. If text is left when they return false, the message is damaged.

static inline bool protobuf_next_varint(Text *text, uint64_t *value) {
  return protobuf_take_varint(text, value) == PROTOBUF_FOUND;
}

static inline bool protobuf_next_field(Text *text, ProtobufField *field) {
  return text->size && protobuf_take_field(text, field) == PROTOBUF_FOUND;
}

// Sets `integers[N]` to the varint of field N, or to 0, for each N below `count`. False if the
// message is damaged.
bool protobuf_integers(Text message, uint64_t *integers, size_t count);

// Reads the next field of a message that is the whole input. The field is valid until the window's
// next use. False at the end, on failure, and at damage, which is recorded as a warning.
bool protobuf_read_field(Window *input, ProtobufField *field, Warnings *warnings, Error *error);

#endif
