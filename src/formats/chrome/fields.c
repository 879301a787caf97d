#include "formats/chrome/fields.h"

#include "input/json/scan.h"

static Field field_named(Text key) {
#define KEY(name) \
  { name, sizeof(name) - 1 }
  static const Text KEYS[FIELD_OTHER] = {
      [FIELD_PH] = KEY("ph"),
      [FIELD_NAME] = KEY("name"),
      [FIELD_CAT] = KEY("cat"),
      [FIELD_PID] = KEY("pid"),
      [FIELD_TID] = KEY("tid"),
      [FIELD_TS] = KEY("ts"),
      [FIELD_DUR] = KEY("dur"),
      [FIELD_TTS] = KEY("tts"),
      [FIELD_TDUR] = KEY("tdur"),
      [FIELD_ARGS] = KEY("args"),
      [FIELD_ID] = KEY("id"),
      [FIELD_ID2] = KEY("id2"),
      [FIELD_SCOPE] = KEY("scope"),
      [FIELD_S] = KEY("s"),
      [FIELD_BP] = KEY("bp"),
      [FIELD_BIND_ID] = KEY("bind_id"),
      [FIELD_FLOW_IN] = KEY("flow_in"),
      [FIELD_FLOW_OUT] = KEY("flow_out"),
      [FIELD_SF] = KEY("sf"),
      [FIELD_WEIGHT] = KEY("weight"),
      [FIELD_TRACE_EVENTS] = KEY("traceEvents"),
  };
  Buffer unescaped = {0};
  Text name = json_text(key, &unescaped);
  Field field = 0;
  while (field < FIELD_OTHER && !text_equal(KEYS[field], name)) field++;
  if (unescaped.data) buffer_free(&unescaped);
  return field;
}

// Parses from a value's end, or the opening brace, to the next value or past the closing brace.
static const char *parse_gap(const char *start, bool is_first, Field *field) {
  const char *at = json_skip_space(start + is_first);
  if (*at == '}') {
    *field = FIELD_END;
    return at + 1;
  }
  if (!is_first) {
    if (*at != ',') return NULL;
    at = json_skip_space(at + 1);
  }
  const char *key_end = *at == '"' ? json_skip_string(at) : NULL;
  if (!key_end || *json_skip_space(key_end) != ':') return NULL;
  *field = field_named(text_between(at, key_end));
  return json_skip_space(json_skip_space(key_end) + 1);
}

void gap_set(Gap *gap, Text text, Field field) {
  memcpy(gap->bytes, text.data, sizeof gap->bytes);
  memset(gap->mask, 0, sizeof gap->mask);
  memset(gap->mask, 0xFF, text.size);
  gap->size = (uint32_t)text.size;
  gap->field = field;
}

const char *chrome_split_fields(const char *at, KeyGuesses *guesses, ChromeFields *fields) {
  const char *object = at;
  fields->present = 0;
  for (Field field = FIELD_END;;) {
    Gap *gap = &guesses->after[field];
    if (gap_matches(gap, at)) {
      at += gap->size;
      field = gap->field;
    } else {
      const char *start = at;
      if (!(at = parse_gap(start, field == FIELD_END, &field))) return NULL;
      if ((size_t)(at - start) <= sizeof gap->bytes) gap_set(gap, text_between(start, at), field);
    }
    if (field == FIELD_END) {
      fields->object = text_between(object, at);
      return at;
    }
    fields->present |= 1U << field;
    if (field == FIELD_TRACE_EVENTS) return NULL;
    const char *value = json_skip_space(at);
    at = field == FIELD_ARGS ? json_skip_by_shape(&guesses->args, value) : json_skip_value(value);
    if (!at) return NULL;
    fields->values[field] = text_between(value, at);
  }
}
