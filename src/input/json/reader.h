// Walks one JSON document of any size and depth, a member or element at a time:
//
//     for (JsonWalk walk = json_walk_object(json); json_step(&walk);) {
//       if (json_at_key(json, "name")) name = json_take_text(json);
//       else json_skip(json);
//     }
//
// After each step the caller takes, skips or walks exactly one value. Damage that cannot be
// repaired is recorded as a warning and stops the reader, as does any failure in `error`: every
// walk then ends, and every value is NO_TEXT.
//
// The owner sets `input`, `warnings` and `error`, which are borrowed, zeroes the rest, and calls
// json_reader_free.
#ifndef TRACED_INPUT_JSON_READER_H
#define TRACED_INPUT_JSON_READER_H

#include "base/warnings.h"
#include "input/json/number.h"
#include "input/stream.h"

typedef struct {
  Window *input;
  Warnings *warnings;
  Error *error;
  bool stopped;
  // Whether the next value is in an array. Only the repair of strings needs this, so json_step's
  // fast path, which never stops at a string, does not update it.
  bool at_element;
  Buffer key;  // of the most recent member, at any depth
  Buffer repaired;
  Buffer unescaped;
} JsonReader;

typedef struct {
  JsonReader *reader;
  char closer;  // 0 once it has ended
  bool started;
} JsonWalk;

// The first byte of the next value, or 0 once stopped.
char json_look(JsonReader *reader);

// Begin a walk over the next value. A value of another type is skipped and has no items; that is a
// warning unless it is null.
JsonWalk json_walk_object(JsonReader *reader);
JsonWalk json_walk_array(JsonReader *reader);

// The slow paths of json_step and json_take.
bool json_step_slow(JsonWalk *walk);
Text json_take_slow(JsonReader *reader);

// Moves to the next member's value or the next element. False after the last.
static inline bool json_step(JsonWalk *walk) {
  Window *input = walk->reader->input;
  const char *at = input->at;
  if (walk->closer == ']' && *at == ',' && (is_digit(at[1]) || at[1] == '{' || at[1] == '[') &&
      !walk->reader->stopped && !error_occurred(walk->reader->error)) {
    input->at++;
    return walk->started = true;
  }
  return json_step_slow(walk);
}

#define json_at_key(reader, name) text_equal(buffer_text(&(reader)->key), TEXT(name))

// Returns the whole next value as strict JSON, for input/json/scan.h and input/json/number.h. It is
// valid until the reader's next use. A value over the string size limit is skipped with a warning,
// and null is returned.
static inline Text json_take(JsonReader *reader) {
  Window *input = reader->input;
  const char *start = input->at;
  const char *end = reader->stopped ? NULL : json_skip_value(start);
  if (!end || (*end != ',' && *end != ']' && *end != '}') ||
      (size_t)(end - start) > max_string_size()) {
    return json_take_slow(reader);
  }
  input->at = end;
  return text_between(start, end);
}

// Reads the next value times 10^`scale`, as json_scaled_integer does, with a fast path for the long
// arrays of plain integers that profiles have.
static inline bool json_take_scaled(JsonReader *reader, unsigned scale, int64_t *number) {
  const char *end = reader->stopped ? NULL : json_take_digits(reader->input->at, number);
  if (!end || (*end != ',' && *end != ']'))
    return json_scaled_integer(json_take(reader), scale, number);
  reader->input->at = end;
  return !__builtin_mul_overflow(*number, (int64_t)JSON_POWERS_OF_TEN[scale], number);
}

// json_take, then json_text.
Text json_take_text(JsonReader *reader);

// Skips the next value, which may have any size.
void json_skip(JsonReader *reader);

// Like json_take, for an array of independent objects that hold no other objects. A damaged element
// is skipped with a warning and returned as null, and the reader does not stop.
Text json_take_or_resume(JsonReader *reader);

// Records a warning at the current offset.
void json_warn(const JsonReader *reader, WarningKind kind);

// Call after the document, to warn of anything that follows it. False if there has been a failure.
bool json_finish(JsonReader *reader);

void json_reader_free(JsonReader *reader);

#endif
