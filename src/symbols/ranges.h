// Finds the innermost of many address ranges that contains an address. A zeroed Ranges is empty.
// Its owner adds ranges, calls ranges_sort, and at last ranges_free.
#ifndef TRACED_SYMBOLS_RANGES_H
#define TRACED_SYMBOLS_RANGES_H

#include "base/buffer.h"

typedef struct {
  uint64_t start;
  uint64_t end;
  uint32_t id;     // the caller's. Of equal ranges, the one with the greatest is innermost
  uint32_t outer;  // the position, from 1, of the last range before it that is open at `start`
} Range;

typedef struct {
  Buffer items;  // Range
} Ranges;

// Ignores an empty range. A failure is reported by ranges_sort.
void ranges_add(Ranges *ranges, uint64_t start, uint64_t end, uint32_t id);

bool ranges_sort(Ranges *ranges, Error *error);

// Returns NULL if no range contains `address`.
const Range *ranges_find(const Ranges *ranges, uint64_t address);

void ranges_free(Ranges *ranges);

#endif
