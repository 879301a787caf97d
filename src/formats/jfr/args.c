#include "formats/jfr/args.h"

#include <inttypes.h>

#include "base/limits.h"

// Constants refer to each other, in chains and circles. Structs below this depth become null.
enum { MAX_ARGS_DEPTH = 4 };

typedef struct {
  JfrDecoder *decoder;
  JsonWriter *json;
  Buffer *scratch;
} Writer;

static bool has_room(const Writer *writer) {
  return writer->json->out->size <= max_string_size() && !writer->json->out->failed;
}

static void put_number(const Writer *writer, const JfrValue *value) {
  Value number = jfr_number(writer->decoder, value);
  if (number.type == VALUE_INTEGER && number.integer < 0 && value->field->is_unsigned &&
      !value->field->unit) {
    buffer_printf(writer->scratch, "%" PRIu64, (uint64_t)number.integer);
    json_put_raw(writer->json, NULL, buffer_text(writer->scratch));
  } else {
    json_put_value(writer->json, NULL, number);
  }
}

static void put_scratch(const Writer *writer, bool is_text) {
  json_put_text(writer->json, NULL, is_text ? buffer_text(writer->scratch) : NO_TEXT);
}

// The recursion is limited to MAX_ARGS_DEPTH levels.
// NOLINTBEGIN(misc-no-recursion)
static void put_value(const Writer *writer, const JfrValue *value, int depth);

static void put_array(const Writer *writer, const JfrValue *array, int depth) {
  JfrCursor cursor = jfr_cursor(array->bytes);
  json_begin_array(writer->json, NULL);
  for (size_t count = jfr_count(&cursor); count-- && has_room(writer);) {
    JfrValue element = jfr_take_element(writer->decoder, array->field, &cursor);
    put_value(writer, &element, depth);
  }
  json_end_array(writer->json);
}

static void put_struct(const Writer *writer, const JfrValue *value, int depth) {
  bool is_text = jfr_add_text(writer->decoder, value, writer->scratch);
  if (is_text || depth == MAX_ARGS_DEPTH) {
    put_scratch(writer, is_text);
    return;
  }
  JfrCursor cursor = jfr_cursor(value->bytes);
  bool is_wrapper = value->type->field_count == 1;
  if (!is_wrapper) json_begin_object(writer->json, NULL);
  for (size_t i = 0; i < value->type->field_count && has_room(writer); i++) {
    JfrValue member = jfr_take_field(writer->decoder, &value->type->fields[i], &cursor);
    if (!is_wrapper) json_put_key(writer->json, member.field->name);
    put_value(writer, &member, depth + 1);
  }
  if (!is_wrapper) json_end_object(writer->json);
}

static void put_value(const Writer *writer, const JfrValue *value, int depth) {
  writer->scratch->size = 0;
  if (!value->type) {
    put_scratch(writer, false);
    return;
  }
  if (value->is_array) {
    put_array(writer, value, depth);
    return;
  }
  switch (value->type->kind) {
    case JFR_BOOLEAN:
      json_put_bool(writer->json, NULL, jfr_integer(value));
      break;
    case JFR_CHAR:
      jfr_decode_string(&(JfrString){JFR_STRING_UTF16, .bytes = value->bytes}, writer->scratch);
      put_scratch(writer, true);
      break;
    case JFR_STRING:
      put_scratch(writer, jfr_add_text(writer->decoder, value, writer->scratch));
      break;
    case JFR_THREAD:
    case JFR_CLASS:
    case JFR_METHOD:
      json_put_text(writer->json, NULL, jfr_name(writer->decoder, value));
      break;
    case JFR_STRUCT:
    case JFR_STACK_TRACE:
      put_struct(writer, value, depth);
      break;
    default:
      put_number(writer, value);
  }
}
// NOLINTEND(misc-no-recursion)

void jfr_put_arg(JfrDecoder *decoder, const JfrValue *value, JsonWriter *json, Buffer *scratch) {
  Writer writer = {decoder, json, scratch};
  if (!has_room(&writer)) return;
  json_put_key(json, value->field->name);
  put_value(&writer, value, 0);
}
