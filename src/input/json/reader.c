#include "input/json/reader.h"

#include "input/json/repair.h"
#include "input/json/window.h"

enum { TYPICAL_VALUE_SIZE = 4 << 10, MAX_FLAT_OBJECT_SIZE = 64 << 10 };

void json_warn(const JsonReader *reader, WarningKind kind) {
  warnings_add(reader->warnings, kind, window_offset(reader->input));
}

static void stop(JsonReader *reader, WarningKind reason) {
  if (!reader->stopped) json_warn(reader, reason);
  reader->stopped = true;
}

char json_look(JsonReader *reader) {
  Window *input = reader->input;
  if (reader->stopped || error_occurred(reader->error) ||
      !json_window_skip_space(input, reader->error) ||
      !window_fill(input, TYPICAL_VALUE_SIZE, reader->error)) {
    reader->stopped = true;
    return '\0';
  }
  if (!*input->at) stop(reader, window_size(input) ? WARNING_BROKEN_REST : WARNING_TRUNCATED);
  return *input->at;
}

static JsonWalk walk(JsonReader *reader, char opener, char closer) {
  char first = json_look(reader);
  if (first == opener) {
    reader->input->at++;
    return (JsonWalk){reader, closer, false};
  }
  if (first && first != 'n') json_warn(reader, WARNING_BAD_RECORD);
  json_skip(reader);
  return (JsonWalk){.reader = reader};
}

JsonWalk json_walk_object(JsonReader *reader) { return walk(reader, '{', '}'); }
JsonWalk json_walk_array(JsonReader *reader) { return walk(reader, '[', ']'); }

static bool read_key(JsonReader *reader) {
  Window *input = reader->input;
  if (!window_fill(input, MAX_FLAT_OBJECT_SIZE, reader->error)) return false;
  const char *end = *input->at == '"' ? json_skip_string(input->at) : NULL;
  if (!end) {
    bool is_cut = input->ended && !memchr(input->at, ':', window_size(input));
    stop(reader, is_cut ? WARNING_TRUNCATED : WARNING_BROKEN_REST);
    return false;
  }
  reader->key.size = 0;
  buffer_add(&reader->key, json_text(text_between(input->at, end), &reader->unescaped));
  input->at = end;
  if (json_look(reader) != ':') stop(reader, WARNING_BROKEN_REST);
  if (!reader->stopped) input->at++;
  return buffer_check(&reader->key, reader->error) && json_look(reader);
}

bool json_step_slow(JsonWalk *walk) {
  JsonReader *reader = walk->reader;
  if (!walk->closer) return false;
  bool is_separated = !walk->started;
  char next;
  for (; (next = json_look(reader)) == ','; is_separated = true) reader->input->at++;
  walk->started = true;
  if (next == walk->closer) {
    reader->input->at++;
  } else if (!is_separated || next == ']' || next == '}') {
    stop(reader, WARNING_BROKEN_REST);
  } else if (next && (walk->closer == ']' || read_key(reader))) {
    reader->at_element = walk->closer == ']';
    return true;
  }
  walk->closer = '\0';
  return false;
}

static JsonPeek peek(JsonReader *reader, size_t size_limit) {
  JsonPeek found;
  if (!json_look(reader) ||
      !(reader->at_element ? json_peek_element : json_peek)(
          reader->input, size_limit, &reader->repaired, &found, reader->error)) {
    reader->stopped = true;
    return (JsonPeek){.outcome = JSON_CUT};
  }
  if (found.outcome == JSON_TOO_DEEP) json_warn(reader, WARNING_TOO_DEEP);
  // A number at the very end may have lost digits.
  bool may_be_cut = found.size == window_size(reader->input) && !json_is_string(found.value) &&
                    !json_is_object(found.value) && !json_is_array(found.value);
  if (found.outcome == JSON_FOUND && may_be_cut) found.outcome = JSON_CUT;
  return found;
}

static Text consume(JsonReader *reader, JsonPeek found) {
  json_record_repairs(found.repairs, reader->warnings, window_offset(reader->input));
  reader->input->at += found.size;
  return found.value;
}

static Text null_value(void) {
  static const char PADDED[sizeof "null" + BUFFER_PADDING] = "null";
  return text_of(PADDED);
}

Text json_take_slow(JsonReader *reader) {
  JsonPeek found = peek(reader, max_string_size());
  if (found.outcome == JSON_FOUND) return consume(reader, found);
  if (found.outcome == JSON_TOO_LARGE) {
    json_warn(reader, WARNING_TOO_LARGE);
    return json_window_skip_value(reader->input, reader->error) ? null_value() : NO_TEXT;
  }
  stop(reader, found.outcome == JSON_CUT ? WARNING_TRUNCATED : WARNING_BROKEN_REST);
  return NO_TEXT;
}

Text json_take_text(JsonReader *reader) {
  Text text = json_text(json_take(reader), &reader->unescaped);
  return buffer_check(&reader->unescaped, reader->error) ? text : NO_TEXT;
}

void json_skip(JsonReader *reader) {
  char first = json_look(reader);
  if (first != '{' && first != '[') {
    json_take(reader);
    return;
  }
  const char *end = json_skip_value(reader->input->at);
  if (end) {
    reader->input->at = end;
  } else {
    json_window_skip_value(reader->input, reader->error);
  }
}

// Advances to the `,{` before the next object, or the `}]` after the last.
static void skip_to_boundary(JsonReader *reader) {
  Window *input = reader->input;
  while (window_size(input)) {
    char passed = *input->at++;
    if (!window_fill(input, TYPICAL_VALUE_SIZE, reader->error)) return;
    const char *next = json_skip_space(input->at);
    if ((passed == '}' && *next == ']') || (*input->at == ',' && *json_skip_space(next + 1) == '{'))
      return;
  }
}

Text json_take_or_resume(JsonReader *reader) {
  JsonPeek found = peek(reader, MAX_FLAT_OBJECT_SIZE);
  if (found.outcome == JSON_FOUND) {
    return found.size <= max_string_size() ? consume(reader, found) : json_take_slow(reader);
  }
  if (found.outcome == JSON_CUT) stop(reader, WARNING_TRUNCATED);
  if (reader->stopped) return NO_TEXT;
  json_warn(reader, WARNING_BROKEN_JSON);
  skip_to_boundary(reader);
  return null_value();
}

bool json_finish(JsonReader *reader) {
  Window *input = reader->input;
  if (!reader->stopped && json_window_skip_space(input, reader->error) &&
      window_skip_zeros(input, reader->error) && window_size(input)) {
    json_warn(reader, WARNING_TRAILING_DATA);
  }
  return !error_occurred(reader->error);
}

void json_reader_free(JsonReader *reader) {
  BUFFERS_FREE(&reader->key, &reader->repaired, &reader->unescaped);
}
