// One SQL value, such as a cell of a table. A Value borrows its text.
#ifndef TRACED_BASE_VALUE_H
#define TRACED_BASE_VALUE_H

#include "base/numbers.h"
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

// Ids count from 1 everywhere, so 0 becomes NULL.
static inline Value id_value(int64_t id) { return id ? integer_value(id) : NULL_VALUE; }

static inline Value time_value(int64_t time) {
  return time == NO_TIME ? NULL_VALUE : integer_value(time);
}

// number_as_real and number_add take integers and reals, and treat NULL as 0.

static inline double number_as_real(Value number) {
  return number.type == VALUE_REAL ? number.real : (double)number.integer;
}

// The sum of two integers stays an integer, and saturates.
static inline Value number_add(Value a, Value b) {
  return a.type == VALUE_REAL || b.type == VALUE_REAL
             ? real_value(number_as_real(a) + number_as_real(b))
             : integer_value(saturating_add(a.integer, b.integer));
}

// Returns an integer Value for a whole number such as 3.0, if it is below 2^53; otherwise a real.
static inline Value simplest_number(double real) {
  bool is_exact = real > -0x1p53 && real < 0x1p53 && real == (double)(int64_t)real;
  return is_exact ? integer_value((int64_t)real) : real_value(real);
}

#endif
