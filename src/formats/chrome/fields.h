// Splits one Chrome event into its fields, which point into its text.
#ifndef TRACED_FORMATS_CHROME_FIELDS_H
#define TRACED_FORMATS_CHROME_FIELDS_H

#include "input/json/shapes.h"

typedef enum {
  FIELD_PH,
  FIELD_NAME,
  FIELD_CAT,
  FIELD_PID,
  FIELD_TID,
  FIELD_TS,
  FIELD_DUR,
  FIELD_TTS,
  FIELD_TDUR,
  FIELD_ARGS,
  FIELD_ID,
  FIELD_ID2,
  FIELD_SCOPE,
  FIELD_S,
  FIELD_BP,
  FIELD_BIND_ID,
  FIELD_FLOW_IN,
  FIELD_FLOW_OUT,
  FIELD_SF,
  FIELD_WEIGHT,
  FIELD_TRACE_EVENTS,  // not of an event, but of the document around them
  FIELD_OTHER,
  FIELD_END,  // the closing brace
  FIELD_COUNT,
} Field;

typedef struct {
  uint32_t present;  // bit 1 << Field
  Text values[FIELD_COUNT];
  Text object;  // all of it
} ChromeFields;

static inline bool has_field(const ChromeFields *fields, Field field) {
  return fields->present >> field & 1;
}

// The field's JSON, or NO_TEXT.
static inline Text field_value(const ChromeFields *fields, Field field) {
  return has_field(fields, field) ? fields->values[field] : NO_TEXT;
}

// Returns `args`, or NO_TEXT if they are empty or null.
static inline Text chrome_args(Text args) {
  return text_equal(args, TEXT("{}")) || text_equal(args, TEXT("null")) ? NO_TEXT : args;
}

// The bytes between two values, such as `,"tid":`, and the field that follows them.
typedef struct {
  uint64_t bytes[4];
  uint64_t mask[4];
  uint32_t size;
  Field field;
} Gap;

// gap_set and gap_matches always read sizeof gap->bytes from the input. `text` must fit in that.
void gap_set(Gap *gap, Text text, Field field);

static inline bool gap_matches(const Gap *gap, const char *at) {
  uint64_t different = 0;
  for (size_t i = 0; i < COUNT_OF(gap->bytes); i++) {
    uint64_t word;
    memcpy(&word, at + i * sizeof word, sizeof word);
    different |= (word ^ gap->bytes[i]) & gap->mask[i];
  }
  return !different && gap->size;
}

// A producer writes its keys in the same order each time, so comparing the next bytes with those of
// the last event mostly replaces parsing them. It starts zeroed, and its owner frees `args`.
typedef struct {
  Gap after[FIELD_COUNT];  // after FIELD_END comes an event's start
  JsonShapes args;
} KeyGuesses;

// Splits the object at `at`, in text padded as for input/json/scan.h. Returns the byte after its
// closing brace, or NULL if it is not strict JSON or has FIELD_TRACE_EVENTS. In both cases, the
// fields seen so far are marked as present.
const char *chrome_split_fields(const char *at, KeyGuesses *guesses, ChromeFields *fields);

#endif
