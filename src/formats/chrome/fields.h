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

// The file's times are microseconds, and ours nanoseconds.
enum { MICROSECOND_DIGITS = 3 };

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

// NO_TEXT if they say nothing.
static inline Text chrome_args(Text args) {
  return text_equal(args, TEXT("{}")) || text_equal(args, TEXT("null")) ? NO_TEXT : args;
}

// The bytes that last stood between two values, such as `,"tid":`, and the field they led to.
typedef struct {
  uint64_t bytes[4];
  uint64_t mask[4];
  uint32_t size;
  Field field;
} Gap;

// Both read as many bytes as a gap can hold. `text` is no longer than that.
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

// A writer spells its keys the same way each time, so comparing the next bytes with the last
// event's mostly replaces parsing them. It starts zeroed, and its owner frees `args`.
typedef struct {
  Gap after[FIELD_COUNT];  // after FIELD_END comes an event's start
  JsonShapes args;
} KeyGuesses;

// `at` is an opening brace, in text padded as for input/json/scan.h. Returns the byte after the
// closing brace, or NULL if the object is not strict JSON or has FIELD_TRACE_EVENTS. The fields up
// to that point are marked present in either case.
const char *chrome_split_fields(const char *at, KeyGuesses *guesses, ChromeFields *fields);

#endif
