// An array of Amounts that takes as little memory as its values allow. It holds 32-bit integers,
// and widens to 64-bit ones and then to Amounts when a value does not fit, so sums are exactly
// those of an array of Amounts. Any index is valid: values that were never written are 0.
//
// A zeroed Amounts is empty, and its owner calls amounts_free. As with a Buffer, a failed
// allocation is remembered, so check once after writing, with amounts_check.
#ifndef TRACED_ANALYSIS_AMOUNTS_H
#define TRACED_ANALYSIS_AMOUNTS_H

#include "analysis/request.h"

typedef enum { AMOUNTS_INT32, AMOUNTS_INT64, AMOUNTS_REAL } AmountsType;

typedef struct {
  Buffer values;
  size_t count;  // the values from this index on are 0
  AmountsType type;
} Amounts;

static inline size_t amounts_value_size(AmountsType type) {
  return type == AMOUNTS_INT32   ? sizeof(int32_t)
         : type == AMOUNTS_INT64 ? sizeof(int64_t)
                                 : sizeof(Amount);
}

// Rounds, if the type is AMOUNTS_REAL.
static inline int64_t amounts_integer(const Amounts *amounts, size_t at) {
  if (at >= amounts->count) return 0;
  if (amounts->type == AMOUNTS_INT32) return BUFFER_ITEMS(int32_t, &amounts->values)[at];
  return amounts->type == AMOUNTS_INT64
             ? BUFFER_ITEMS(int64_t, &amounts->values)[at]
             : amount_as_integer(BUFFER_ITEMS(Amount, &amounts->values)[at]);
}

static inline Amount amounts_get(const Amounts *amounts, size_t at) {
  if (amounts->type != AMOUNTS_REAL) return (Amount)amounts_integer(amounts, at);
  return at < amounts->count ? BUFFER_ITEMS(Amount, &amounts->values)[at] : 0;
}

static inline void amounts_prefetch(const Amounts *amounts, size_t at) {
  if (at < amounts->count)
    __builtin_prefetch(amounts->values.data + at * amounts_value_size(amounts->type));
}

void amounts_set(Amounts *amounts, size_t at, Amount value);
void amounts_add(Amounts *amounts, size_t at, Amount value);

// The functions below are much faster than the two above, as long as all values are integers.

static inline void amounts_add_integer(Amounts *amounts, size_t at, int64_t value) {
  if (!value) return;
  int32_t narrow;
  int64_t wide;
  if (at < amounts->count && amounts->type == AMOUNTS_INT32 &&
      !__builtin_add_overflow(BUFFER_ITEMS(int32_t, &amounts->values)[at], value, &narrow)) {
    BUFFER_ITEMS(int32_t, &amounts->values)[at] = narrow;
  } else if (at < amounts->count && amounts->type == AMOUNTS_INT64 &&
             !__builtin_add_overflow(BUFFER_ITEMS(int64_t, &amounts->values)[at], value, &wide)) {
    BUFFER_ITEMS(int64_t, &amounts->values)[at] = wide;
  } else {
    amounts_add(amounts, at, (Amount)value);
  }
}

// Adds a value of `source`, which may be the same array.
static inline void amounts_add_from(Amounts *amounts, size_t at, const Amounts *source,
                                    size_t source_at) {
  if (source->type == AMOUNTS_REAL) {
    amounts_add(amounts, at, amounts_get(source, source_at));
  } else {
    amounts_add_integer(amounts, at, amounts_integer(source, source_at));
  }
}

// Returns a value, and leaves 0 in its place.
static inline Amount amounts_take(Amounts *amounts, size_t at) {
  Amount value = amounts_get(amounts, at);
  if (at >= amounts->count) return value;
  if (amounts->type == AMOUNTS_INT32) BUFFER_ITEMS(int32_t, &amounts->values)[at] = 0;
  if (amounts->type == AMOUNTS_INT64) BUFFER_ITEMS(int64_t, &amounts->values)[at] = 0;
  if (amounts->type == AMOUNTS_REAL) BUFFER_ITEMS(Amount, &amounts->values)[at] = 0;
  return value;
}

static inline bool amounts_check(const Amounts *amounts, Error *error) {
  return buffer_check(&amounts->values, error);
}

// Leaves the array empty and usable.
void amounts_free(Amounts *amounts);

#endif
