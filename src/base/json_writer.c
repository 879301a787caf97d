#include "base/json_writer.h"

#include <stdlib.h>

#include "base/escape.h"

static void add_line_break(JsonWriter *json) {
  if (json->needs_line_break) buffer_add_char(json->out, '\n');
  json->needs_line_break = false;
}

// Writes all that goes before a value.
static void begin_value(JsonWriter *json, const char *key) {
  if (json->needs_comma) buffer_add_char(json->out, ',');
  json->needs_comma = true;
  add_line_break(json);
  if (!key) return;
  buffer_add_char(json->out, '"');
  buffer_add(json->out, text_of(key));
  buffer_add(json->out, TEXT("\":"));
}

static void begin_container(JsonWriter *json, const char *key, char bracket) {
  begin_value(json, key);
  buffer_add_char(json->out, bracket);
  json->needs_comma = false;
}

static void end_container(JsonWriter *json, char bracket) {
  add_line_break(json);
  buffer_add_char(json->out, bracket);
  json->needs_comma = true;
}

void json_begin_object(JsonWriter *json, const char *key) { begin_container(json, key, '{'); }
void json_end_object(JsonWriter *json) { end_container(json, '}'); }
void json_begin_array(JsonWriter *json, const char *key) { begin_container(json, key, '['); }
void json_end_array(JsonWriter *json) { end_container(json, ']'); }

void json_put_key(JsonWriter *json, Text key) {
  json_put_text(json, NULL, key.data ? key : TEXT(""));
  buffer_add_char(json->out, ':');
  json->needs_comma = false;
}

void json_put_value(JsonWriter *json, const char *key, Value value) {
  begin_value(json, key);
  escape_json_value(json->out, value);
}

void json_put_int(JsonWriter *json, const char *key, int64_t value) {
  begin_value(json, key);
  buffer_add_int(json->out, value);
}

void json_put_bool(JsonWriter *json, const char *key, bool value) {
  json_put_raw(json, key, value ? TEXT("true") : TEXT("false"));
}

void json_put_int_as_string(JsonWriter *json, const char *key, int64_t value) {
  begin_value(json, key);
  buffer_add_char(json->out, '"');
  buffer_add_int(json->out, value);
  buffer_add_char(json->out, '"');
}

void json_put_thousandths(JsonWriter *json, const char *key, int64_t value) {
  begin_value(json, key);
  if (value < 0 && value > -1000)
    buffer_add_char(json->out, '-');  // the whole part, 0, has no sign
  buffer_add_int(json->out, value / 1000);
  int fraction = abs((int)(value % 1000));
  const char digits[] = {'.', (char)('0' + fraction / 100), (char)('0' + fraction / 10 % 10),
                         (char)('0' + fraction % 10)};
  if (fraction) buffer_append(json->out, digits, sizeof digits);
}

void json_put_raw(JsonWriter *json, const char *key, Text value) {
  begin_value(json, key);
  buffer_add(json->out, value);
}

void json_put_members(JsonWriter *json, Text members) {
  if (members.size) json_put_raw(json, NULL, members);
}

void json_put_members_and_int(JsonWriter *json, Text members, Text key, int64_t value) {
  Buffer *out = json->out;
  begin_value(json, NULL);
  if (!buffer_reserve(out, members.size + key.size + strlen("{,\"\":"))) return;
  char *at = out->data + out->size;
  *at++ = '{';
  at = mempcpy(at, members.data, members.size);
  at = mempcpy(at, ",\"", 2);
  at = mempcpy(at, key.data, key.size);
  at = mempcpy(at, "\":", 2);
  out->size = (size_t)(at - out->data);
  buffer_add_int(out, value);
  buffer_add_char(out, '}');
}

void json_put_error(JsonWriter *json, const char *key, const Error *error) {
  json_begin_object(json, key);
  json_put_string(json, "code", error_code_name(error->code));
  json_put_string(json, "message", error->message);
  json_end_object(json);
}
