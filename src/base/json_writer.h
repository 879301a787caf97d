// The one way to write JSON. It appends to the caller's buffer, and adds the commas, quotes and
// escapes:
//
//     JsonWriter json = json_writer(&out);
//     json_begin_object(&json, NULL);
//     json_put_text(&json, "name", name);         // {"name":"main",
//     json_begin_array(&json, "lines");           //  "lines":[
//     json_put_int(&json, NULL, 7);               //   7
//     json_end_array(&json);                      //  ]
//     json_end_object(&json);                     // }
//
// `key` is a member's name, and must need no escaping. It is NULL for an element of an array, for
// the outermost value, and after json_put_key.
//
// A JsonWriter owns nothing and never reads the buffer, so the caller may send the bytes on and
// empty it between any two calls. The caller checks the buffer for a failed allocation.
#ifndef TRACED_BASE_JSON_WRITER_H
#define TRACED_BASE_JSON_WRITER_H

#include "base/buffer.h"
#include "base/value.h"

typedef struct {
  Buffer *out;
  bool needs_comma;
  bool needs_line_break;
} JsonWriter;

static inline JsonWriter json_writer(Buffer *out) { return (JsonWriter){.out = out}; }

// The next four functions are internal. They are inline so that writing a literal key, which
// exports do millions of times, is a copy of a fixed size.

// Writes all that goes before a value.
static inline void json_begin_value(JsonWriter *json, const char *key) {
  JsonWriter before = *json;
  *json = (JsonWriter){before.out, .needs_comma = true};
  size_t key_size = key ? strlen(key) : 0;
  if (!buffer_reserve(before.out, key_size + strlen(",\n\"\":"))) return;
  char *start = before.out->data;
  char *at = start + before.out->size;
  if (before.needs_comma) *at++ = ',';
  if (before.needs_line_break) *at++ = '\n';
  if (key) {
    *at++ = '"';
    memcpy(at, key, key_size);  // NOLINT(bugprone-not-null-terminated-result)
    at += key_size;
    *at++ = '"';
    *at++ = ':';
  }
  before.out->size = (size_t)(at - start);
}

static inline void json_open_bracket(JsonWriter *json, const char *key, char bracket) {
  json_begin_value(json, key);
  buffer_add_char(json->out, bracket);
  json->needs_comma = false;
}

static inline void json_close_bracket(JsonWriter *json, char bracket) {
  Buffer *out = json->out;
  if (json->needs_line_break) buffer_add_char(out, '\n');
  *json = (JsonWriter){out, .needs_comma = true};
  buffer_add_char(out, bracket);
}

static inline void json_begin_object(JsonWriter *json, const char *key) {
  json_open_bracket(json, key, '{');
}

static inline void json_begin_array(JsonWriter *json, const char *key) {
  json_open_bracket(json, key, '[');
}

static inline void json_end_object(JsonWriter *json) { json_close_bracket(json, '}'); }
static inline void json_end_array(JsonWriter *json) { json_close_bracket(json, ']'); }

// Writes a member's name that may need escaping, such as one from a trace. Its value comes next.
void json_put_key(JsonWriter *json, Text key);

// Integers are exact, reals have their shortest exact form, and blobs become hex strings. NaN and
// the infinities become null, and invalid UTF-8 becomes U+FFFD.
void json_put_value(JsonWriter *json, const char *key, Value value);

static inline void json_put_int(JsonWriter *json, const char *key, int64_t value) {
  json_begin_value(json, key);
  buffer_add_int(json->out, value);
}

void json_put_bool(JsonWriter *json, const char *key, bool value);

// Writes "123". For timestamps and the like, which JavaScript's numbers would round.
static inline void json_put_int_as_string(JsonWriter *json, const char *key, int64_t value) {
  json_begin_value(json, key);
  buffer_add_char(json->out, '"');
  buffer_add_int(json->out, value);
  buffer_add_char(json->out, '"');
}

// Writes `value` / 1000 exactly: 1500 is 1.500, and 2000 is 2.
void json_put_thousandths(JsonWriter *json, const char *key, int64_t value);

// NO_TEXT is null.
static inline void json_put_text(JsonWriter *json, const char *key, Text text) {
  json_put_value(json, key, text_value(text));
}

// NULL is null.
static inline void json_put_string(JsonWriter *json, const char *key, const char *string) {
  json_put_value(json, key, string_value(string));
}

// Copies a value that is valid JSON already.
static inline void json_put_raw(JsonWriter *json, const char *key, Text value) {
  json_begin_value(json, key);
  buffer_add(json->out, value);
}

// Copies members that another JsonWriter wrote without an enclosing object, as in `"a":1,"b":2`.
// Empty text adds nothing.
void json_put_members(JsonWriter *json, Text members);

// Writes the object {"code", "message"}.
void json_put_error(JsonWriter *json, const char *key, const Error *error);

// Starts a new line before the next member, element or closing bracket, after any comma.
static inline void json_break_line(JsonWriter *json) { json->needs_line_break = true; }

#endif
