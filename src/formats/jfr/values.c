#include "formats/jfr/values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  uint64_t type;  // its number
  uint64_t key;
} ConstantKey;

typedef struct {
  Text bytes;
  uint32_t cached_id;
  uint32_t name;  // in `names`, or 0
} Constant;

// How many varints one element has, or 0 if it has anything else. Stack frames, which are most of
// many files, have only those.
static inline size_t varints_in(const JfrField *field) {
  if (field->is_varint) return 1;
  const JfrType *type = field->type;
  bool is_plain = type && type->kind == JFR_STRUCT && type->varint_count == type->field_count;
  return is_plain ? type->varint_count : 0;
}

// The recursion is limited to JFR_MAX_NESTING levels.
// NOLINTBEGIN(misc-no-recursion)
static void skip_field(const JfrField *field, JfrCursor *cursor, int depth);

// Takes at least one byte, or fails.
static void skip_value(const JfrType *type, JfrCursor *cursor, int depth) {
  switch (type ? type->kind : JFR_STRUCT) {
    case JFR_BOOLEAN:
    case JFR_BYTE:
      jfr_byte(cursor);
      break;
    case JFR_CHAR:
    case JFR_SHORT:
    case JFR_INT:
    case JFR_LONG:
      jfr_varint(cursor);
      break;
    case JFR_FLOAT:
    case JFR_DOUBLE:
      jfr_fixed(cursor, type->kind == JFR_FLOAT ? sizeof(float) : sizeof(double));
      break;
    case JFR_STRING:
      jfr_string(cursor);
      break;
    default:
      if (!type || !type->field_count || depth == JFR_MAX_NESTING) {
        jfr_fail(cursor);
        break;
      }
      for (size_t i = 0; i < type->field_count && !cursor->failed; i++)
        skip_field(&type->fields[i], cursor, depth + 1);
  }
}

static void skip_field(const JfrField *field, JfrCursor *cursor, int depth) {
  size_t count = field->is_array ? jfr_count(cursor) : 1;
  size_t varints = varints_in(field);
  if (varints) {
    jfr_skip_varints(cursor, count * varints);
  } else {
    while (count-- && !cursor->failed) skip_value(field->type, cursor, depth);
  }
}
// NOLINTEND(misc-no-recursion)

// As in the JDK, the first definition of a key counts.
static bool add_constant(JfrDecoder *decoder, const JfrType *type, JfrCursor *cursor) {
  Error *error = decoder->reading->error;
  ConstantKey key = {type->number, jfr_varint(cursor)};
  const char *start = cursor->at;
  skip_value(type, cursor, 0);
  if (cursor->failed) return false;
  Constant constant = {.bytes = text_between(start, cursor->at)};
  uint32_t number = interner_add(&decoder->keys, KEY_OF(key), error);
  bool is_new = number > BUFFER_COUNT(Constant, &decoder->constants);
  return number && (!is_new || BUFFER_PUSH(&decoder->constants, constant) || FAIL_MEMORY(error));
}

// Returns false if the checkpoint is damaged or cut short. Its whole constants are kept even then.
static bool read_checkpoint(JfrDecoder *decoder, Text record) {
  enum { SKIPPED_NUMBERS = 3 };  // its time, its duration, and the distance to the one before
  JfrCursor cursor = jfr_cursor(record);
  jfr_skip_varints(&cursor, SKIPPED_NUMBERS);
  jfr_byte(&cursor);  // why it was written
  for (uint64_t pools = jfr_varint(&cursor); pools && !cursor.failed; pools--) {
    const JfrType *type = jfr_find_type(decoder->types, jfr_varint(&cursor));
    for (uint64_t count = jfr_varint(&cursor); count; count--) {
      if (!type || !add_constant(decoder, type, &cursor)) return false;
    }
  }
  return !cursor.failed && !jfr_bytes_left(&cursor);
}

JfrDecoder jfr_decoder_open(const Reading *reading, const JfrChunk *chunk, const JfrTypes *types,
                            int64_t clock_base) {
  JfrDecoder decoder = {reading, chunk, types, .start_ts = chunk->start_ns - clock_base,
                        .ticks_per_ns = (double)chunk->ticks_per_second / 1e9};
  Text rest = buffer_text(&chunk->constants);
  for (size_t i = 0; i < BUFFER_COUNT(JfrCheckpoint, &chunk->checkpoints); i++) {
    JfrCheckpoint checkpoint = BUFFER_ITEMS(JfrCheckpoint, &chunk->checkpoints)[i];
    if (!builder_check_cancel(reading->builder, reading->error)) break;
    if (!read_checkpoint(&decoder, (Text){rest.data, checkpoint.size}) && checkpoint.is_whole)
      warnings_add(reading->warnings, WARNING_DAMAGED_CHUNK, checkpoint.offset);
    rest = text_after(rest, checkpoint.size);
  }
  return decoder;
}

void jfr_decoder_close(JfrDecoder *decoder) {
  interner_free(&decoder->keys);
  interner_free(&decoder->names);
  BUFFERS_FREE(&decoder->constants, &decoder->scratch);
}

static Constant *constant_at(const JfrDecoder *decoder, uint32_t number) {
  return BUFFER_ITEMS(Constant, &decoder->constants) + (number - 1);
}

uint32_t *jfr_cached_id(const JfrDecoder *decoder, const JfrValue *constant) {
  assert(constant->constant);
  return &constant_at(decoder, constant->constant)->cached_id;
}

static JfrValue find_constant(const JfrDecoder *decoder, const JfrField *field, const JfrType *type,
                              uint64_t key) {
  JfrValue value = {field, .key = key};
  if (!type) return value;
  ConstantKey wanted = {type->number, key};
  value.constant = interner_find(&decoder->keys, KEY_OF(wanted));
  if (value.constant) {
    value.type = type;
    value.bytes = constant_at(decoder, value.constant)->bytes;
  }
  return value;
}

JfrValue jfr_take_element(const JfrDecoder *decoder, const JfrField *field, JfrCursor *cursor) {
  if (field->is_constant) return find_constant(decoder, field, field->type, jfr_varint(cursor));
  const char *start = cursor->at;
  size_t varints = varints_in(field);
  if (varints) {
    jfr_skip_varints(cursor, varints);
  } else {
    skip_value(field->type, cursor, 0);
  }
  if (cursor->failed) return (JfrValue){.field = field};
  return (JfrValue){field, field->type, .bytes = text_between(start, cursor->at)};
}

JfrValue jfr_take_field(const JfrDecoder *decoder, const JfrField *field, JfrCursor *cursor) {
  if (!field->is_array) return jfr_take_element(decoder, field, cursor);
  const char *start = cursor->at;
  skip_field(field, cursor, 0);
  if (cursor->failed) return (JfrValue){.field = field};
  return (JfrValue){field, field->type, .is_array = true, .bytes = text_between(start, cursor->at)};
}

JfrValue jfr_member(const JfrDecoder *decoder, const JfrValue *value, Text name) {
  JfrCursor cursor = jfr_cursor(value->bytes);
  for (size_t i = 0; value->type && !value->is_array && i < value->type->field_count; i++) {
    const JfrField *field = &value->type->fields[i];
    if (text_equal(field->name, name)) return jfr_take_field(decoder, field, &cursor);
    skip_field(field, &cursor, 0);
  }
  return (JfrValue){0};
}

int64_t jfr_integer(const JfrValue *value) {
  if (!value->type || value->is_array) return 0;
  JfrCursor cursor = jfr_cursor(value->bytes);
  bool is_unsigned = value->field->is_unsigned;
  switch (value->type->kind) {
    case JFR_BOOLEAN:
      return jfr_byte(&cursor) != 0;
    case JFR_BYTE:
      return is_unsigned ? (int64_t)jfr_byte(&cursor) : (int8_t)jfr_byte(&cursor);
    case JFR_CHAR:
      return (uint16_t)jfr_varint(&cursor);
    case JFR_SHORT:
      return is_unsigned ? (int64_t)(uint16_t)jfr_varint(&cursor) : (int16_t)jfr_varint(&cursor);
    case JFR_INT:
      return is_unsigned ? (int64_t)(uint32_t)jfr_varint(&cursor) : (int32_t)jfr_varint(&cursor);
    case JFR_LONG:
      return (int64_t)jfr_varint(&cursor);
    default:
      return 0;
  }
}

// Rounds as the JDK does, so that times agree with those of `jfr print` to the nanosecond.
int64_t jfr_span(const JfrDecoder *decoder, int64_t ticks) {
  double ns = (double)ticks / decoder->ticks_per_ns;
  return fabs(ns) < 0x1p62 ? (int64_t)ns : NO_TIME;
}

int64_t jfr_time(const JfrDecoder *decoder, int64_t ticks) {
  int64_t ts = jfr_span(decoder, saturating_subtract(ticks, decoder->chunk->start_ticks));
  return ts == NO_TIME || __builtin_add_overflow(ts, decoder->start_ts, &ts) ? NO_TIME : ts;
}

// The double with the float's shortest digits, so that 0.1 does not become 0.10000000149.
static double widen(float number) {
  enum { MIN_DIGITS = 6, MAX_DIGITS = 9 };
  char text[32];
  for (int digits = MIN_DIGITS; digits <= MAX_DIGITS; digits++) {
    snprintf(text, sizeof text, "%.*g", digits, (double)number);
    if (strtof(text, NULL) == number) break;
  }
  return strtod(text, NULL);
}

static Value real_of(const JfrValue *value) {
  JfrCursor cursor = jfr_cursor(value->bytes);
  if (jfr_is(value, JFR_DOUBLE))
    return real_value(real_from_bits((int64_t)jfr_fixed(&cursor, sizeof(double))));
  uint32_t bits = (uint32_t)jfr_fixed(&cursor, sizeof bits);
  float number;
  memcpy(&number, &bits, sizeof number);
  return real_value(widen(number));
}

Value jfr_number(const JfrDecoder *decoder, const JfrValue *value) {
  static const int64_t NS_IN[] = {[JFR_NANOSECONDS] = 1,
                                  [JFR_MICROSECONDS] = 1000,
                                  [JFR_MILLISECONDS] = 1000000,
                                  [JFR_SECONDS] = 1000000000};
  if (jfr_is(value, JFR_FLOAT) || jfr_is(value, JFR_DOUBLE)) return real_of(value);
  if (!value->type || value->is_array || value->type->kind < JFR_BYTE ||
      value->type->kind > JFR_LONG)
    return NULL_VALUE;
  int64_t number = jfr_integer(value);
  JfrUnit unit = value->field->unit;
  // The least long stands for no value, and the greatest span for "forever".
  if (number == INT64_MIN) return NULL_VALUE;
  if (unit == JFR_TIME_IN_TICKS) return time_value(jfr_time(decoder, number));
  if (!unit || number == INT64_MAX) return integer_value(number);
  return unit == JFR_TICKS ? time_value(jfr_span(decoder, number))
                           : integer_value(saturating_multiply(number, NS_IN[unit]));
}

bool jfr_add_text(const JfrDecoder *decoder, const JfrValue *value, Buffer *out) {
  JfrValue inner = *value;
  JfrCursor cursor = jfr_cursor(value->bytes);
  if (!value->type) return false;
  if (jfr_is(value, JFR_STRUCT) && value->type->field_count == 1)
    inner = jfr_take_field(decoder, value->type->fields, &cursor);
  if (!jfr_is(&inner, JFR_STRING)) return false;
  cursor = jfr_cursor(inner.bytes);
  JfrString string = jfr_string(&cursor);
  if (string.encoding == JFR_STRING_CONSTANT) {
    JfrValue pooled = find_constant(decoder, inner.field, inner.type, string.key);
    if (!pooled.type) jfr_warn(decoder, WARNING_MISSING_STRING);
    cursor = jfr_cursor(pooled.bytes);
    string = jfr_string(&cursor);
  }
  if (!jfr_decode_string(&string, out)) jfr_warn(decoder, WARNING_INVALID_UNICODE);
  return string.encoding != JFR_STRING_NULL && string.encoding != JFR_STRING_CONSTANT;
}

Text jfr_member_text(const JfrDecoder *decoder, const JfrValue *value, Text name, Buffer *out) {
  JfrValue member = jfr_member(decoder, value, name);
  out->size = 0;
  return jfr_add_text(decoder, &member, out) ? buffer_text(out) : NO_TEXT;
}

// False if the text is null or empty.
static bool add_member_text(const JfrDecoder *decoder, const JfrValue *value, Text name,
                            Buffer *out) {
  JfrValue member = jfr_member(decoder, value, name);
  size_t start = out->size;
  return jfr_add_text(decoder, &member, out) && out->size > start;
}

// Rewrites the descriptor of an array at `start`, such as "[[I" or "[Ljava.lang.String;".
static void spell_array(Buffer *out, size_t start) {
  static const char LETTERS[] = "ZBCSIJFD";
  static const char *const PRIMITIVES[] = {"boolean", "byte", "char",  "short",
                                           "int",     "long", "float", "double"};
  char *name = out->data + start;
  size_t size = out->size - start;
  size_t rank = 0;
  while (rank + 1 < size && name[rank] == '[') rank++;
  const char *letter = memchr(LETTERS, name[rank], COUNT_OF(PRIMITIVES));
  if (!rank) return;
  if (letter && size == rank + 1) {
    out->size = start;
    buffer_add(out, text_of(PRIMITIVES[letter - LETTERS]));
  } else if (name[rank] == 'L' && name[size - 1] == ';') {
    memmove(name, name + rank + 1, size - rank - 2);
    out->size -= rank + 2;
  } else {
    return;
  }
  while (rank--) buffer_add(out, TEXT("[]"));
}

static bool add_class_name(const JfrDecoder *decoder, const JfrValue *class, Buffer *out) {
  size_t start = out->size;
  if (!add_member_text(decoder, class, TEXT("name"), out)) return false;
  for (size_t i = start; i < out->size; i++) {
    if (out->data[i] == '/') out->data[i] = '.';
  }
  spell_array(out, start);
  return true;
}

static bool add_name(const JfrDecoder *decoder, const JfrValue *value, Buffer *out) {
  if (jfr_is(value, JFR_THREAD)) {
    return add_member_text(decoder, value, TEXT("javaName"), out) ||
           add_member_text(decoder, value, TEXT("osName"), out);
  }
  if (!jfr_is(value, JFR_METHOD)) return add_class_name(decoder, value, out);
  JfrValue class = jfr_member(decoder, value, TEXT("type"));
  if (add_class_name(decoder, &class, out)) buffer_add_char(out, '.');
  return add_member_text(decoder, value, TEXT("name"), out);
}

Text jfr_name(JfrDecoder *decoder, const JfrValue *value) {
  uint32_t *name = value->constant ? &constant_at(decoder, value->constant)->name : NULL;
  if (name && *name) return interner_key(&decoder->names, *name);
  Error *error = decoder->reading->error;
  decoder->scratch.size = 0;
  bool is_named = add_name(decoder, value, &decoder->scratch);
  if (!buffer_check(&decoder->scratch, error) || !is_named) return NO_TEXT;
  if (name) *name = interner_add(&decoder->names, buffer_text(&decoder->scratch), error);
  return buffer_text(&decoder->scratch);
}
