// One cell of a table, as SQL knows it. A Value borrows its text.
#ifndef TRACED_BASE_VALUE_H
#define TRACED_BASE_VALUE_H

#include "base/text.h"

typedef enum { VALUE_NULL, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT, VALUE_BLOB } ValueType;

typedef struct {
  ValueType type;
  union {
    int64_t integer;
    double real;
    Text text;  // also a blob's bytes
  };
} Value;

#define NULL_VALUE ((Value){.type = VALUE_NULL})

static inline Value integer_value(int64_t integer) {
  return (Value){.type = VALUE_INTEGER, .integer = integer};
}

static inline Value real_value(double real) { return (Value){.type = VALUE_REAL, .real = real}; }

static inline Value text_value(Text text) {
  return text.data ? (Value){.type = VALUE_TEXT, .text = text} : NULL_VALUE;
}

static inline Value string_value(const char *string) { return text_value(text_of(string)); }

static inline Value blob_value(Text bytes) { return (Value){.type = VALUE_BLOB, .text = bytes}; }

// Ids count from 1 everywhere, so 0 is NULL.
static inline Value id_value(int64_t id) { return id ? integer_value(id) : NULL_VALUE; }

#endif
