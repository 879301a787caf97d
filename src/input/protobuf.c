#include "input/protobuf.h"

#include "base/limits.h"

enum { MAX_HEADER_LENGTH = 2 * MAX_VARINT_LENGTH, TYPE_BITS = 3 };

// Reads a varint field's value, or the size of any other field's value.
static inline ProtobufOutcome take_integer(Text *text, ProtobufField *field) {
  switch (field->type) {
    case WIRE_VARINT:
    case WIRE_BYTES:
      return protobuf_take_varint(text, &field->integer);
    case WIRE_FIXED64:
    case WIRE_FIXED32:
      field->integer = field->type == WIRE_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
      return PROTOBUF_FOUND;
    default:
      return PROTOBUF_BROKEN;
  }
}

ProtobufOutcome protobuf_take_field(Text *text, ProtobufField *field) {
  Text rest = *text;
  uint64_t tag;
  ProtobufOutcome outcome = protobuf_take_varint(&rest, &tag);
  *field = (ProtobufField){(uint32_t)(tag >> TYPE_BITS), .type = tag & ((1 << TYPE_BITS) - 1)};
  if (outcome != PROTOBUF_FOUND) return outcome;
  if (!field->number || tag > UINT32_MAX) return PROTOBUF_BROKEN;
  const char *start = rest.data;
  if ((outcome = take_integer(&rest, field)) != PROTOBUF_FOUND) return outcome;
  if (field->type == WIRE_VARINT) {
    field->bytes = text_between(start, rest.data);
    *text = rest;
    return PROTOBUF_FOUND;
  }
  if (field->integer > rest.size) return PROTOBUF_CUT;
  field->bytes = (Text){rest.data, field->integer};
  *text = text_after(rest, field->integer);
  return PROTOBUF_FOUND;
}

bool protobuf_integers(Text message, uint64_t *integers, size_t count) {
  memset(integers, 0, count * sizeof *integers);
  for (ProtobufField field; protobuf_next_field(&message, &field);) {
    if (field.type == WIRE_VARINT && field.number < count) integers[field.number] = field.integer;
  }
  return !message.size;
}

bool protobuf_find(Text message, uint32_t number, WireType type, ProtobufField *found) {
  bool is_found = false;
  for (ProtobufField field; protobuf_next_field_inline(&message, &field);) {
    if (field.number != number || field.type != type) continue;
    *found = field;
    is_found = true;
  }
  return is_found;
}

Text protobuf_bytes(Text message, uint32_t number) {
  ProtobufField field;
  return protobuf_find(message, number, WIRE_BYTES, &field) ? field.bytes : NO_TEXT;
}

uint64_t protobuf_integer(Text message, uint32_t number) {
  ProtobufField field;
  return protobuf_find(message, number, WIRE_VARINT, &field) ? field.integer : 0;
}

bool protobuf_next_bytes(Text *message, uint32_t number, Text *bytes) {
  for (ProtobufField field; protobuf_next_field_inline(message, &field);) {
    if (field.number != number || field.type != WIRE_BYTES) continue;
    *bytes = field.bytes;
    return true;
  }
  return false;
}

bool protobuf_next_element(ProtobufVarints *list, uint64_t *value) {
  for (ProtobufField field; !protobuf_next_varint(&list->packed, value);) {
    if (!protobuf_next_field_inline(&list->message, &field)) return false;
    bool has_varints = field.type == WIRE_VARINT || field.type == WIRE_BYTES;
    if (field.number == list->number && has_varints) list->packed = field.bytes;
  }
  return true;
}

// Names the size limit only if the file really has that many bytes. Otherwise the size is damaged.
static bool stop_at_large_field(Window *input, uint64_t size, Warnings *warnings, Error *error) {
  int64_t offset = window_offset(input);
  if (window_skip(input, size, error)) warnings_add(warnings, WARNING_TOO_LARGE, offset);
  warnings_add(warnings, WARNING_BROKEN_REST, offset);
  return false;
}

bool protobuf_read_field(Window *input, ProtobufField *field, Warnings *warnings, Error *error) {
  if (error_occurred(error) || !window_fill(input, MAX_HEADER_LENGTH, error)) return false;
  Text rest = window_text(input);
  ProtobufOutcome outcome = protobuf_take_field(&rest, field);
  if (outcome != PROTOBUF_BROKEN && field->type == WIRE_BYTES &&
      field->integer > max_string_size()) {
    return stop_at_large_field(input, field->integer, warnings, error);
  }
  if (outcome == PROTOBUF_CUT) {
    if (!window_fill(input, MAX_HEADER_LENGTH + field->integer, error)) return false;
    rest = window_text(input);
    outcome = protobuf_take_field(&rest, field);
  }
  if (outcome == PROTOBUF_FOUND) {
    input->at = rest.data;
    return true;
  }
  int64_t offset = window_offset(input);
  if (window_skip_zeros(input, error) && window_size(input)) {
    warnings_add(warnings, outcome == PROTOBUF_CUT ? WARNING_TRUNCATED : WARNING_BROKEN_REST,
                 offset);
  }
  return false;
}
