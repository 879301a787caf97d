// A set of ids, as a bit for each in a Buffer that the caller owns.
#ifndef TRACED_ANALYSIS_TIMELINE_BIT_SET_H
#define TRACED_ANALYSIS_TIMELINE_BIT_SET_H

#include "base/buffer.h"

// Accepts any id.
static inline bool bit_set_has(const Buffer *set, int64_t id) {
  uint64_t index = (uint64_t)id / 8;
  return index < set->size && (BUFFER_ITEMS(uint8_t, set)[index] >> (uint64_t)id % 8 & 1);
}

static inline bool bit_set_add(Buffer *set, size_t id, Error *error) {
  if (!buffer_zero_extend(set, id / 8 + 1)) return FAIL_MEMORY(error);
  BUFFER_ITEMS(uint8_t, set)[id / 8] |= (uint8_t)(1 << id % 8);
  return true;
}

#endif
