// Uses a Buffer as an array of uint32_t in which any index is valid. Values that were never written
// are 0, so an array of zeros takes no memory. After writing, check once with buffer_check.
#ifndef TRACED_BASE_ID_ARRAY_H
#define TRACED_BASE_ID_ARRAY_H

#include "base/buffer.h"

static inline uint32_t id_array_get(const Buffer *array, size_t at) {
  return at < BUFFER_COUNT(uint32_t, array) ? BUFFER_ITEMS(uint32_t, array)[at] : 0;
}

static inline void id_array_set(Buffer *array, size_t at, uint32_t value) {
  enum { GROWTH_STEP = 1024 };
  if (at < BUFFER_COUNT(uint32_t, array) ||
      (value && !array->failed && buffer_zero_extend(array, (at + GROWTH_STEP) * sizeof value))) {
    BUFFER_ITEMS(uint32_t, array)[at] = value;
  }
}

#endif
