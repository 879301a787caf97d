#include "base/json_writer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/escape.h"

static void add_real(Buffer *out, double real) {
  if (!isfinite(real)) {
    buffer_add(out, TEXT("null"));
    return;
  }
  char digits[32];
  for (int precision = 15; precision <= 17; precision++) {
    snprintf(digits, sizeof digits, "%.*g", precision, real);
    if (strtod(digits, NULL) == real) break;
  }
  buffer_add(out, text_of(digits));
  if (!strpbrk(digits, ".e")) buffer_add(out, TEXT(".0"));
}

static void add_hex(Buffer *out, Text bytes) {
  static const char DIGITS[] = "0123456789abcdef";
  buffer_add_char(out, '"');
  for (size_t i = 0; i < bytes.size; i++) {
    buffer_add_char(out, DIGITS[(unsigned char)bytes.data[i] >> 4]);
    buffer_add_char(out, DIGITS[bytes.data[i] & 15]);
  }
  buffer_add_char(out, '"');
}

void json_put_key(JsonWriter *json, Text key) {
  json_put_text(json, NULL, key.data ? key : TEXT(""));
  buffer_add_char(json->out, ':');
  json->needs_comma = false;
}

void json_put_value(JsonWriter *json, const char *key, Value value) {
  json_begin_value(json, key);
  switch (value.type) {
    case VALUE_NULL:
      buffer_add(json->out, TEXT("null"));
      break;
    case VALUE_INTEGER:
      buffer_add_int(json->out, value.integer);
      break;
    case VALUE_REAL:
      add_real(json->out, value.real);
      break;
    case VALUE_TEXT:
      escape_json(json->out, value.text);
      break;
    case VALUE_BLOB:
      add_hex(json->out, value.text);
      break;
  }
}

void json_put_bool(JsonWriter *json, const char *key, bool value) {
  json_put_raw(json, key, value ? TEXT("true") : TEXT("false"));
}

void json_put_thousandths(JsonWriter *json, const char *key, int64_t value) {
  json_begin_value(json, key);
  // A whole part of 0 would lose the sign.
  if (value < 0 && value > -1000) buffer_add_char(json->out, '-');
  buffer_add_int(json->out, value / 1000);
  int fraction = abs((int)(value % 1000));
  const char digits[] = {'.', (char)('0' + fraction / 100), (char)('0' + fraction / 10 % 10),
                         (char)('0' + fraction % 10)};
  if (fraction) buffer_append(json->out, digits, sizeof digits);
}

void json_put_members(JsonWriter *json, Text members) {
  if (members.size) json_put_raw(json, NULL, members);
}

void json_put_error(JsonWriter *json, const char *key, const Error *error) {
  json_begin_object(json, key);
  json_put_string(json, "code", error_code_name(error->code));
  json_put_string(json, "message", error->message);
  json_end_object(json);
}
