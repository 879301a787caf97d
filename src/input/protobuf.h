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

// A field's number with its wire type, as it is encoded. One switch can so check both.
#define PROTOBUF_TAG(number, type) ((uint32_t)(number) << 3 | (type))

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

// The same, and faster for a varint that mostly has one byte.
__attribute__((always_inline)) static inline bool protobuf_next_short_varint(Text *text,
                                                                             uint64_t *value) {
  if (!text->size) return false;
  *value = (unsigned char)*text->data;
  if (*value & 0x80) return protobuf_next_varint(text, value);
  *text = text_after(*text, 1);
  return true;
}

static inline bool protobuf_next_field(Text *text, ProtobufField *field) {
  return text->size && protobuf_take_field(text, field) == PROTOBUF_FOUND;
}

// The same, decoded in line: for the loops that see every event.
__attribute__((always_inline)) static inline bool protobuf_next_field_inline(Text *text,
                                                                             ProtobufField *field) {
  Text rest = *text;
  uint64_t tag;
  uint64_t integer;
  if (!protobuf_next_short_varint(&rest, &tag) || tag - 8 > UINT32_MAX - 8) return false;
  const char *start = rest.data;
  WireType type = tag & 7;
  if (type == WIRE_FIXED64 || type == WIRE_FIXED32) {
    integer = type == WIRE_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
  } else if ((type != WIRE_VARINT && type != WIRE_BYTES) ||
             !protobuf_next_short_varint(&rest, &integer)) {
    return false;
  }
  if (type != WIRE_VARINT) {
    if (integer > rest.size) return false;
    start = rest.data;
    rest = text_after(rest, integer);
  }
  *field = (ProtobufField){(uint32_t)(tag >> 3), type, integer, text_between(start, rest.data)};
  *text = rest;
  return true;
}

// These three look for a message's last field with this number and the right wire type.
// protobuf_bytes returns NO_TEXT if there is none, and protobuf_integer 0.
bool protobuf_find(Text message, uint32_t number, WireType type, ProtobufField *found);
Text protobuf_bytes(Text message, uint32_t number);
uint64_t protobuf_integer(Text message, uint32_t number);

// Takes fields from `message` up to the next string or message with this number.
bool protobuf_next_bytes(Text *message, uint32_t number, Text *bytes);

// The elements of a repeated varint field, whether packed or not. `packed` starts zeroed.
typedef struct {
  Text message;
  uint32_t number;
  Text packed;
} ProtobufVarints;

bool protobuf_next_element(ProtobufVarints *list, uint64_t *value);

// Sets `integers[N]` to the varint of field N, or to 0, for each N below `count`. False if the
// message is damaged.
bool protobuf_integers(Text message, uint64_t *integers, size_t count);

// Reads the next field of a message that is the whole input. The field is valid until the window's
// next use. False at the end, on failure, and at damage, which is recorded as a warning.
bool protobuf_read_field(Window *input, ProtobufField *field, Warnings *warnings, Error *error);

#endif
