// Sorts one run of records in memory, for the sorter. It has fast paths for the orders in which
// tracers write events. The caller owns all the memory.
#ifndef TRACED_BASE_RUN_SORT_H
#define TRACED_BASE_RUN_SORT_H

#include "base/buffer.h"

typedef struct {
  size_t words;      // the number of int64_t in a record
  size_t key_words;  // how many leading words make up the key
} RecordShape;

static inline int compare_records(const int64_t *a, const int64_t *b, size_t key_words) {
  for (size_t i = 0; i < key_words; i++) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  }
  return 0;
}

// Returns the indices of `records` in stable sorted order, or NULL if memory ran out. The indices
// are stored in `workspace`.
const uint32_t *run_sort(const Buffer *records, RecordShape shape, Buffer *workspace);

#endif
