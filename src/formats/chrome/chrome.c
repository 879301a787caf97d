// Finds the events in a file. They may be in an array, in a document's "traceEvents", or one on
// each line, and such parts may be concatenated. After damage, reading resumes at the next event.
#include "formats/chrome/chrome.h"

#include "formats/chrome/events.h"
#include "input/json/repair.h"
#include "input/json/scan.h"
#include "input/json/window.h"

enum {
  TYPICAL_EVENT_SIZE = 4 << 10,  // kept visible, so that few events meet the window's end
  MAX_METADATA_SIZE = 16 << 20,
  MAX_KEY_SIZE = 64 << 10,
  MAX_EPILOGUE_SIZE = 64 << 10,
};

typedef struct {
  Window *input;
  Warnings *warnings;
  ChromeEvents events;
  KeyGuesses guesses;
  ChromeFields fields;
  Buffer repaired;
  Buffer key;
  bool in_document;  // inside the object that has "traceEvents"
  bool in_list;      // inside an array of events
  bool saw_events;   // an event, or a list meant for them
} Reader;

bool chrome_recognise(const Head *head) {
  return head_member(head, "traceEvents").data || head_member(head, "ph").data ||
         head_member(head, "stackFrames").data || head_member_holds(head, "samples", "sf");
}

bool chrome_may_contain_events(const Head *head) {
  char first = *json_skip_space(head->bytes.data);
  // JSON, or else a trace whose start is lost or that follows a program's other output.
  return first == '{' || first == '[' || text_find(head->bytes, TEXT("\"traceEvents\"")) ||
         text_find(head->bytes, TEXT("\"ph\":"));
}

static void warn_here(Reader *reader, WarningKind kind) {
  warnings_add(reader->warnings, kind, window_offset(reader->input));
}

// Splits the object at the window's start into reader->fields, without consuming it.
static inline bool peek_object(Reader *reader, JsonPeek *peek, Error *error) {
  const char *at = reader->input->at;
  const char *end = chrome_split_fields(at, &reader->guesses, &reader->fields);
  *peek =
      (JsonPeek){.outcome = end ? JSON_FOUND : JSON_BROKEN, .size = end ? (size_t)(end - at) : 0};
  if (peek->size > max_string_size()) peek->outcome = JSON_TOO_LARGE;
  if (end || has_field(&reader->fields, FIELD_TRACE_EVENTS)) return true;
  // Outside a list, an object may be a whole document that only starts with something else.
  size_t limit =
      reader->saw_events || has_field(&reader->fields, FIELD_PH) ? max_string_size() : MAX_KEY_SIZE;
  if (!json_peek(reader->input, limit, &reader->repaired, peek, error)) return false;
  Text object = peek->outcome == JSON_FOUND ? peek->value : window_text(reader->input);
  chrome_split_fields(object.data, &reader->guesses, &reader->fields);
  return true;
}

// Whether the window holds `], "key": value ... }` and nothing more: the end of a document.
static bool at_epilogue(Reader *reader) {
  Window *input = reader->input;
  if (!input->ended || window_size(input) > MAX_EPILOGUE_SIZE) return false;
  Buffer *object = &reader->repaired;
  object->size = 0;
  buffer_add(object, TEXT("{\"\":["));
  buffer_add(object, window_text(input));
  const char *end = buffer_pad(object) ? json_skip_value(object->data) : NULL;
  return end && !*json_skip_space(end);
}

// Skips damage, from the byte after the window's start up to the next event or document.
static bool resume(Reader *reader, WarningKind reason, Error *error) {
  Window *input = reader->input;
  int64_t offset = window_offset(input);
  bool found = false;
  for (char previous = '\0'; !found && window_size(input);) {
    if (*input->at != ' ') previous = *input->at;
    input->at++;
    if (!window_fill(input, MAX_EPILOGUE_SIZE + 1, error)) return false;
    if (*input->at == ']') {
      found = reader->in_document && reason != WARNING_TRUNCATED && previous != '[' &&
              at_epilogue(reader);
    } else if (*input->at == '{' && previous != ':') {  // after a colon it is part of some args
      JsonPeek peek;
      if (!peek_object(reader, &peek, error)) return false;
      found =
          has_field(&reader->fields, FIELD_PH) || has_field(&reader->fields, FIELD_TRACE_EVENTS);
    }
  }
  reader->in_list = true;
  if (reason == WARNING_TRUNCATED && found) reason = WARNING_BROKEN_JSON;
  if (!found) reader->in_document = false;  // one warning is enough
  warnings_add(reader->warnings, reason, offset);
  return true;
}

static bool resume_after(Reader *reader, JsonOutcome outcome, Error *error) {
  if (outcome == JSON_TOO_DEEP) warn_here(reader, WARNING_TOO_DEEP);
  return resume(reader,
                outcome == JSON_TOO_LARGE ? WARNING_TOO_LARGE
                : outcome == JSON_CUT     ? WARNING_TRUNCATED
                                          : WARNING_BROKEN_JSON,
                error);
}

static bool skip_separators(Window *input, Error *error) {
  for (;; input->at++) {
    input->at = json_skip_space(input->at);
    if (input->at == input->end && !json_window_skip_space(input, error)) return false;
    if (*input->at != ',') return true;
  }
}

// Reads a key and its colon into reader->key, or finds that there is none.
static bool read_key(Reader *reader, bool *found, Error *error) {
  Window *input = reader->input;
  if (!window_fill(input, MAX_KEY_SIZE, error)) return false;
  const char *end = *input->at == '"' ? json_skip_string(input->at) : NULL;
  *found = end && *json_skip_space(end) == ':';
  if (!*found) return true;
  reader->key.size = 0;
  buffer_add(&reader->key, json_text(text_between(input->at, end), &reader->repaired));
  input->at = json_skip_space(end) + 1;
  return buffer_check(&reader->key, error) && json_window_skip_space(input, error);
}

// Whether the value starts with `opener`, and its contents with `first`.
static bool opens_with(const char *value, char opener, char first) {
  return *value == opener && *json_skip_space(value + 1) == first;
}

static void read_samples(Reader *reader, JsonReader *json) {
  for (JsonWalk walk = json_walk_array(json); json_step(&walk);) {
    int64_t offset = window_offset(reader->input);
    Text sample = json_take_or_resume(json);
    if (json_is_object(sample)) {
      chrome_split_fields(sample.data, &reader->guesses, &reader->fields);
      if (reader->fields.present)
        chrome_add_sample(&reader->events, &reader->fields, offset, json->error);
    } else if (sample.data && !text_equal(sample, TEXT("null"))) {
      warnings_add(reader->warnings, WARNING_BAD_RECORD, offset);
    }
  }
}

static void read_stack_frames(Reader *reader, JsonReader *json) {
  chrome_read_stack_frames(reader->events.samples, json);
}

// VizTracer's {"files": {PATH: [TEXT, LINE_COUNT]}}, if it is too large to be kept as metadata.
static void read_file_info(Reader *reader, JsonReader *json) {
  for (JsonWalk members = json_walk_object(json); json_step(&members);) {
    if (!json_at_key(json, "files")) {
      json_skip(json);
      continue;
    }
    for (JsonWalk files = json_walk_object(json); json_step(&files);) {
      JsonItems first = json_items(json_take(json));
      if (!json_next_item(&first) || !json_is_string(first.value)) continue;
      Text text = json_text(first.value, &reader->repaired);
      if (buffer_check(&reader->repaired, json->error))
        builder_source_file(reader->events.builder, buffer_text(&json->key), text, json->error);
    }
  }
}

// Reads a member of any size. Damage that stops `read` spares the events, if they follow.
static bool read_section(Reader *reader, void (*read)(Reader *, JsonReader *), Error *error) {
  JsonReader json = reading_json(reader->events.reading);
  read(reader, &json);
  json_reader_free(&json);
  if (json.stopped && window_skip_to(reader->input, TEXT("\"traceEvents\""), error)) {
    reader->in_document = window_size(reader->input);
  }
  return !error_occurred(error);
}

static bool is_unread_section(Text key, const char *value) {
  char first = *json_skip_space(value + 1);
  bool has_content = (*value == '[' && first != ']') || (*value == '{' && first != '}') ||
                     (*value == '"' && first != '"');
  return has_content && text_equal(key, TEXT("systemTraceEvents"));
}

// Reads the value of reader->key, which is not a list of events.
static bool read_member_value(Reader *reader, Error *error) {
  Window *input = reader->input;
  Text key = buffer_text(&reader->key);
  if (!window_fill(input, TYPICAL_EVENT_SIZE, error)) return false;
  if (text_equal(key, TEXT("samples")) && opens_with(input->at, '[', '{')) {
    return read_section(reader, read_samples, error);
  }
  if (text_equal(key, TEXT("stackFrames")) && opens_with(input->at, '{', '"')) {
    return read_section(reader, read_stack_frames, error);
  }
  if (is_unread_section(key, input->at)) {
    warn_here(reader, WARNING_UNSUPPORTED_SECTION);
    return json_window_skip_value(input, error);
  }
  JsonPeek peek;
  if (!json_peek(input, min_size(MAX_METADATA_SIZE, max_string_size()), &reader->repaired, &peek,
                 error))
    return false;
  if (peek.outcome == JSON_TOO_LARGE) {
    if (text_equal(key, TEXT("file_info"))) return read_section(reader, read_file_info, error);
    warn_here(reader, WARNING_TOO_LARGE);
    return json_window_skip_value(input, error);
  }
  if (peek.outcome != JSON_FOUND) return resume_after(reader, peek.outcome, error);
  json_record_repairs(peek.repairs, reader->warnings, window_offset(input));
  input->at += peek.size;
  return chrome_add_metadata(&reader->events, key, peek.value);
}

// Reads what comes next in a document: a member, the start of its events, or its end.
static bool read_member(Reader *reader, Error *error) {
  Window *input = reader->input;
  if (*input->at == '}') {
    input->at++;
    reader->in_document = false;
    return true;
  }
  bool has_key;
  if (!read_key(reader, &has_key, error)) return false;
  if (!has_key) return resume(reader, WARNING_BROKEN_JSON, error);
  if (*input->at != '[' || !text_equal(buffer_text(&reader->key), TEXT("traceEvents"))) {
    return read_member_value(reader, error);
  }
  input->at++;
  reader->in_list = reader->saw_events = true;
  return true;
}

static inline bool read_object(Reader *reader, Error *error) {
  Window *input = reader->input;
  if (chrome_add_by_pattern(&reader->events, input, error)) return !error_occurred(error);
  const ChromeFields *fields = &reader->fields;
  JsonPeek peek;
  if (!peek_object(reader, &peek, error)) return false;
  bool is_event = has_field(fields, FIELD_PH);
  bool may_be_event = is_event || has_field(fields, FIELD_TS) || has_field(fields, FIELD_PID);
  if (has_field(fields, FIELD_TRACE_EVENTS) || (!reader->in_list && !may_be_event)) {
    if (reader->in_document) warn_here(reader, WARNING_TRUNCATED);
    input->at++;
    reader->in_document = true;
    reader->in_list = false;
    return true;
  }
  if (peek.outcome != JSON_FOUND) return resume_after(reader, peek.outcome, error);

  int64_t offset = window_offset(input);
  if (peek.repairs) json_record_repairs(peek.repairs, reader->warnings, offset);
  if (!is_event && fields->present) warn_here(reader, WARNING_NOT_AN_EVENT);
  input->at += peek.size;
  reader->saw_events |= is_event;
  return !is_event || chrome_add_event(&reader->events, fields, offset, error);
}

// Zeros that pad the end of a file are harmless. Anywhere else, they stand for something lost.
static bool read_zeros(Reader *reader, Error *error) {
  int64_t offset = window_offset(reader->input);
  if (!window_skip_zeros(reader->input, error)) return false;
  if (window_size(reader->input)) warnings_add(reader->warnings, WARNING_BROKEN_JSON, offset);
  return true;
}

// A string, number or word among the events is dropped alone. Anything else there is damage.
static bool read_stray_value(Reader *reader, Error *error) {
  const char *end = json_skip_value(reader->input->at);
  if (!reader->in_list || !end || (*json_skip_space(end) != ',' && *json_skip_space(end) != ']')) {
    return resume(reader, WARNING_BROKEN_JSON, error);
  }
  warn_here(reader, WARNING_NOT_AN_EVENT);
  reader->input->at = end;
  return true;
}

static inline bool read_next(Reader *reader, Error *error) {
  Window *input = reader->input;
  char next = *input->at;
  if (next == '{' && (reader->in_list || !reader->in_document)) return read_object(reader, error);
  if (!next) return read_zeros(reader, error);
  if (reader->in_document && !reader->in_list) {
    if (next != '{') return read_member(reader, error);
    reader->in_list = true;  // a stray bracket ended the list early
    warn_here(reader, WARNING_BROKEN_JSON);
    return true;
  }
  if (next == '[' || next == ']') {
    input->at++;
    reader->in_list = next == '[';
    return true;
  }
  if (text_starts_with(window_text(input), BYTE_ORDER_MARK)) {
    input->at += BYTE_ORDER_MARK.size;
    return true;
  }
  return read_stray_value(reader, error);
}

static bool read_all(Reader *reader, Error *error) {
  Window *input = reader->input;
  for (;;) {
    if (!skip_separators(input, error) || !window_fill(input, TYPICAL_EVENT_SIZE, error))
      return false;
    if (!window_size(input)) break;
    if (!read_next(reader, error)) return false;
  }
  if (reader->in_document) warn_here(reader, WARNING_TRUNCATED);
  return chrome_events_finish(&reader->events, error);
}

bool chrome_read(const Reading *reading) {
  Error *error = reading->error;
  ChromeSamples samples;
  chrome_samples_open(&samples, reading);
  Reader reader = {
      .input = reading->input,
      .warnings = reading->warnings,
      .events = {reading, reading->builder, &samples, .patterns.args_shapes = &reader.guesses.args,
                 .zero_times = zero_times_open(reading)}};
  bool ok = read_all(&reader, error) && chrome_samples_finish(&samples);
  chrome_samples_free(&samples);
  chrome_events_free(&reader.events);
  json_shapes_free(&reader.guesses.args);
  buffer_free(&reader.repaired);
  buffer_free(&reader.key);
  if (!ok || !builder_is_empty(reading->builder)) return ok;
  const char *what = "the file is JSON, but not a trace: it has no trace events";
  if (warnings_tally(reading->warnings, WARNING_BROKEN_JSON).count)
    what = "the file is plain text or broken JSON, with no trace events";
  if (reader.saw_events) what = "the trace is empty: its JSON has no usable events";
  return FAIL(error, ERROR_BAD_INPUT, "%s (read to byte %lld)", what,
              (long long)window_offset(reading->input));
}
