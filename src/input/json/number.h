// Reads JSON numbers exactly, also when they are quoted. Values are padded as for
// input/json/scan.h.
#ifndef TRACED_INPUT_JSON_NUMBER_H
#define TRACED_INPUT_JSON_NUMBER_H

#include "base/value.h"
#include "input/json/scan.h"

static const uint64_t JSON_POWERS_OF_TEN[] = {1,      10,      100,      1000,      10000,
                                              100000, 1000000, 10000000, 100000000, 1000000000};

// The value of the first `count` bytes of `word`, which are from 1 to 8 digits.
static inline uint64_t json_value_of_digits(uint64_t word, unsigned count) {
  word = (word & 0x0F0F0F0F0F0F0F0F) << (64 - 8 * count);
  word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return word * (10000ULL << 32 | 1) >> 32;
}

// Appends the digits at `at` to the decimal number `sum`, eight at a time, and returns their end.
static inline const char *json_append_digits(const char *at, uint64_t *sum) {
  uint64_t word = load_le64(at);
  unsigned count = json_count_digits(word);
  for (; count == 8; count = json_count_digits(word)) {
    *sum = *sum * JSON_POWERS_OF_TEN[8] + json_value_of_digits(word, 8);
    word = load_le64(at += 8);
  }
  if (count) *sum = *sum * JSON_POWERS_OF_TEN[count] + json_value_of_digits(word, count);
  return at + count;
}

// Reads up to 18 plain digits, and returns where they end. NULL if there are none or more.
static inline const char *json_take_digits(const char *at, int64_t *number) {
  enum { MAX_DIGITS = 18 };
  uint64_t sum = 0;
  const char *end = json_append_digits(at, &sum);
  *number = (int64_t)sum;
  return end > at && end - at <= MAX_DIGITS ? end : NULL;
}

// The fast path for timestamps, which are nearly always plain digits with at most `scale` decimals.
// Reads such a number times 10^`scale` and returns its end, or returns NULL for any other number.
// The caller checks that no exponent follows.
static inline const char *json_take_scaled_digits(const char *at, unsigned scale, int64_t *number) {
  enum { DIGITS_THAT_FIT = 19 };
  uint64_t sum = 0;
  const char *end = json_append_digits(at, &sum);
  if (end == at || (size_t)(end - at) + scale > DIGITS_THAT_FIT) return NULL;
  if (*end == '.') {
    const char *first = end + 1;
    end = json_append_digits(first, &sum);
    if (end == first || (size_t)(end - first) > scale) return NULL;
    scale -= (unsigned)(end - first);
  }
  sum *= JSON_POWERS_OF_TEN[scale];
  *number = (int64_t)sum;
  return sum <= INT64_MAX ? end : NULL;
}

// The number times 10^`scale`, rounded to the nearest integer with halves away from zero. No double
// is involved. False if it is no number or does not fit. `scale` is at most 9.
bool json_scaled_integer(Text value, unsigned scale, int64_t *result);

enum { BILLION = 1000000000 };

// Like json_scaled_integer, but instead of rounding it also gives the first nine decimals. Both
// parts have the number's sign.
bool json_scaled_parts(Text value, unsigned scale, int64_t *whole, int32_t *billionths);

// An integer if it is written as one and fits 64 bits, else a real. NULL_VALUE if it is not a
// finite number.
Value json_number(Text value);

#endif
