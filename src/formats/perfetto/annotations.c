#include "formats/perfetto/annotations.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"
#include "input/json/repair.h"
#include "input/json/scan.h"

// The fields of a DebugAnnotation.
enum {
  ANNOTATION_NAME_IID = 1,
  ANNOTATION_BOOL = 2,
  ANNOTATION_UNSIGNED = 3,
  ANNOTATION_INTEGER = 4,
  ANNOTATION_DOUBLE = 5,
  ANNOTATION_STRING = 6,
  ANNOTATION_POINTER = 7,
  ANNOTATION_NESTED = 8,
  ANNOTATION_JSON = 9,
  ANNOTATION_NAME = 10,
  ANNOTATION_MEMBER = 11,
  ANNOTATION_ELEMENT = 12,
  ANNOTATION_PROTO = 14,
  ANNOTATION_STRING_IID = 17,
};

// The fields of a NestedValue, the older way to nest.
enum {
  NESTED_TYPE = 1,
  NESTED_KEY,
  NESTED_MEMBER,
  NESTED_ELEMENT,
  NESTED_INTEGER,
  NESTED_DOUBLE,
  NESTED_BOOL,
  NESTED_STRING,
};
enum { NESTED_OBJECT = 1, NESTED_ARRAY = 2 };

typedef struct {
  uint32_t item_field;  // ANNOTATION_ or NESTED_, MEMBER or ELEMENT
  Text items;           // the rest of the message
  Text keys;            // likewise, for the keys of a NestedValue
} Container;

static bool is_object(uint32_t item_field) {
  return item_field == ANNOTATION_MEMBER || item_field == NESTED_MEMBER;
}

void perfetto_write_unsigned(JsonWriter *json, const char *key, uint64_t number) {
  if (number <= INT64_MAX) {
    json_put_int(json, key, (int64_t)number);
    return;
  }
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRIu64, number);
  json_put_raw(json, key, text_of(digits));
}

static void write_pointer(JsonWriter *json, uint64_t address) {
  char digits[24];
  snprintf(digits, sizeof digits, "0x%" PRIx64, address);
  json_put_string(json, NULL, digits);
}

// Text that is beyond repair is kept as a string.
static void write_json(AnnotationWriter *writer, Text text, JsonWriter *json) {
  Buffer *padded = &writer->padded;
  padded->size = 0;
  buffer_add(padded, text);
  if (!buffer_pad(padded)) {
    (void)FAIL_MEMORY(writer->file->reading.error);
    return;
  }
  const char *limit = padded->data + padded->size;
  const char *start = json_skip_space(padded->data);
  const char *end = json_skip_value(start);
  Text value = end && json_skip_space(end) == limit ? text_between(start, end) : NO_TEXT;
  if (!value.data && (*start == '{' || *start == '[')) {
    JsonRepair repair = json_repair(text_between(start, limit), &writer->repaired);
    if (buffer_check(&writer->repaired, writer->file->reading.error) && repair.repaired &&
        !repair.is_too_deep && json_skip_space(start + repair.size) == limit) {
      json_record_repairs(repair.repairs, writer->file->reading.warnings, writer->file->offset);
      value = buffer_text(&writer->repaired);
    }
  }
  if (value.data) {
    json_put_raw(json, NULL, value);
    writer->has_copied_json = true;
  } else {
    json_put_text(json, NULL, text);
  }
}

static void open_container(AnnotationWriter *writer, uint32_t item_field, Text message,
                           JsonWriter *json) {
  enum { LEVELS_AROUND = 1 };  // the args themselves
  Container container = {item_field, message, message};
  if (BUFFER_COUNT(Container, &writer->open) + LEVELS_AROUND >= max_nesting_depth()) {
    perfetto_warn(writer->file, WARNING_TOO_DEEP);
    json_put_value(json, NULL, NULL_VALUE);
  } else if (!BUFFER_PUSH(&writer->open, container)) {
    (void)FAIL_MEMORY(writer->file->reading.error);
  } else {
    (is_object(item_field) ? json_begin_object : json_begin_array)(json, NULL);
  }
}

static void begin_nested_value(AnnotationWriter *writer, Text message, JsonWriter *json) {
  uint64_t type = protobuf_integer(message, NESTED_TYPE);
  ProtobufField field;
  if (type == NESTED_OBJECT || type == NESTED_ARRAY) {
    open_container(writer, type == NESTED_OBJECT ? NESTED_MEMBER : NESTED_ELEMENT, message, json);
  } else if (protobuf_find(message, NESTED_INTEGER, WIRE_VARINT, &field)) {
    json_put_int(json, NULL, (int64_t)field.integer);
  } else if (protobuf_find(message, NESTED_DOUBLE, WIRE_FIXED64, &field)) {
    json_put_value(json, NULL, real_value(perfetto_double(field.bytes.data)));
  } else if (protobuf_find(message, NESTED_BOOL, WIRE_VARINT, &field)) {
    json_put_bool(json, NULL, field.integer);
  } else {
    json_put_text(json, NULL, protobuf_bytes(message, NESTED_STRING));
  }
}

// Writes a simple value whole, and only opens a container.
static void begin_value(AnnotationWriter *writer, const Sequence *sequence, Text annotation,
                        const ProtobufField *value, JsonWriter *json) {
  switch (PROTOBUF_TAG(value->number, value->type)) {
    case PROTOBUF_TAG(ANNOTATION_BOOL, WIRE_VARINT):
      json_put_bool(json, NULL, value->integer);
      break;
    case PROTOBUF_TAG(ANNOTATION_UNSIGNED, WIRE_VARINT):
      perfetto_write_unsigned(json, NULL, value->integer);
      break;
    case PROTOBUF_TAG(ANNOTATION_INTEGER, WIRE_VARINT):
      json_put_int(json, NULL, (int64_t)value->integer);
      break;
    case PROTOBUF_TAG(ANNOTATION_DOUBLE, WIRE_FIXED64):
      json_put_value(json, NULL, real_value(perfetto_double(value->bytes.data)));
      break;
    case PROTOBUF_TAG(ANNOTATION_STRING, WIRE_BYTES):
      json_put_text(json, NULL, value->bytes);
      break;
    case PROTOBUF_TAG(ANNOTATION_STRING_IID, WIRE_VARINT):
      json_put_text(json, NULL,
                    perfetto_interned_text(writer->file, sequence, INTERNED_ANNOTATION_STRING,
                                           value->integer));
      break;
    case PROTOBUF_TAG(ANNOTATION_POINTER, WIRE_VARINT):
      write_pointer(json, value->integer);
      break;
    case PROTOBUF_TAG(ANNOTATION_JSON, WIRE_BYTES):
      write_json(writer, value->bytes, json);
      break;
    case PROTOBUF_TAG(ANNOTATION_NESTED, WIRE_BYTES):
      begin_nested_value(writer, value->bytes, json);
      break;
    case PROTOBUF_TAG(ANNOTATION_MEMBER, WIRE_BYTES):
    case PROTOBUF_TAG(ANNOTATION_ELEMENT, WIRE_BYTES):
      open_container(writer, value->number, annotation, json);
      break;
    default:
      if (value->number == ANNOTATION_PROTO)
        perfetto_count_unread(writer->file, UNREAD_PROTO_ANNOTATION, 0);
      json_put_value(json, NULL, NULL_VALUE);
  }
}

static void begin_annotation(AnnotationWriter *writer, const Sequence *sequence, Text annotation,
                             bool is_member, JsonWriter *json) {
  Text name = NO_TEXT;
  ProtobufField value = {0};
  Text rest = annotation;
  for (ProtobufField field; protobuf_next_field_inline(&rest, &field);) {
    if (field.number == ANNOTATION_NAME_IID) {
      name =
          perfetto_interned_text(writer->file, sequence, INTERNED_ANNOTATION_NAME, field.integer);
    } else if (field.number == ANNOTATION_NAME) {
      name = field.bytes;
    } else if (field.number <= ANNOTATION_ELEMENT || field.number == ANNOTATION_PROTO ||
               field.number == ANNOTATION_STRING_IID) {
      value = field;
    }
  }
  if (rest.size) perfetto_warn(writer->file, WARNING_BAD_RECORD);
  if (is_member) json_put_key(json, name);
  begin_value(writer, sequence, annotation, &value, json);
}

void perfetto_write_annotation(AnnotationWriter *writer, const Sequence *sequence, Text annotation,
                               JsonWriter *json) {
  begin_annotation(writer, sequence, annotation, true, json);
  for (Container *open; (open = BUFFER_LAST(Container, &writer->open));) {
    uint32_t field = open->item_field;
    Text item;
    if (!protobuf_next_bytes(&open->items, field, &item)) {
      (is_object(field) ? json_end_object : json_end_array)(json);
      writer->open.size -= sizeof *open;
    } else if (field == ANNOTATION_MEMBER || field == ANNOTATION_ELEMENT) {
      begin_annotation(writer, sequence, item, field == ANNOTATION_MEMBER, json);
    } else {
      Text key = NO_TEXT;
      if (field == NESTED_MEMBER) {
        protobuf_next_bytes(&open->keys, NESTED_KEY, &key);
        json_put_key(json, key);
      }
      begin_nested_value(writer, item, json);
    }
  }
}

void perfetto_annotations_free(AnnotationWriter *writer) {
  BUFFERS_FREE(&writer->open, &writer->padded, &writer->repaired);
}
