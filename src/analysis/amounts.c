#include "analysis/amounts.h"

// Growing by many values at once keeps most writes on the inline paths.
enum { GROWTH_STEP = 1024 };

static AmountsType type_for(Amount value) {
  if (!(value >= -0x1p63L && value < 0x1p63L) || (Amount)(int64_t)value != value) {
    return AMOUNTS_REAL;
  }
  return value >= INT32_MIN && value <= INT32_MAX ? AMOUNTS_INT32 : AMOUNTS_INT64;
}

// Converts in place, from the end, so that no value is overwritten before it is read. memcpy tells
// the compiler that the two types share their memory.
static bool widen(Amounts *amounts, AmountsType type) {
  if (!buffer_zero_extend(&amounts->values, amounts->count * amounts_value_size(type)))
    return false;
  for (size_t at = amounts->count; at-- > 0;) {
    int64_t integer = amounts_integer(amounts, at);
    if (type == AMOUNTS_INT64) {
      memcpy(BUFFER_ITEMS(int64_t, &amounts->values) + at, &integer, sizeof integer);
    } else {
      memcpy(BUFFER_ITEMS(Amount, &amounts->values) + at, &(Amount){(Amount)integer},
             sizeof(Amount));
    }
  }
  amounts->type = type;
  return true;
}

static bool make_room(Amounts *amounts, size_t at, AmountsType type) {
  if (amounts->values.failed || (type > amounts->type && !widen(amounts, type))) return false;
  if (at < amounts->count) return true;
  if (!buffer_zero_extend(&amounts->values,
                          (at + GROWTH_STEP) * amounts_value_size(amounts->type))) {
    return false;
  }
  amounts->count = at + GROWTH_STEP;
  return true;
}

void amounts_set(Amounts *amounts, size_t at, Amount value) {
  if (value == 0 && at >= amounts->count) return;
  if (!make_room(amounts, at, amounts->type == AMOUNTS_REAL ? AMOUNTS_REAL : type_for(value))) {
    return;
  }
  if (amounts->type == AMOUNTS_INT32) BUFFER_ITEMS(int32_t, &amounts->values)[at] = (int32_t)value;
  if (amounts->type == AMOUNTS_INT64) BUFFER_ITEMS(int64_t, &amounts->values)[at] = (int64_t)value;
  if (amounts->type == AMOUNTS_REAL) BUFFER_ITEMS(Amount, &amounts->values)[at] = value;
}

void amounts_add(Amounts *amounts, size_t at, Amount value) {
  amounts_set(amounts, at, amounts_get(amounts, at) + value);
}

void amounts_free(Amounts *amounts) {
  buffer_free(&amounts->values);
  *amounts = (Amounts){0};
}
