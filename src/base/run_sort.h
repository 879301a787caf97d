// Orders one run of records in memory, for the sorter. Fast on the orders that tracers write.
#ifndef TRACED_BASE_RUN_SORT_H
#define TRACED_BASE_RUN_SORT_H

#include "base/buffer.h"

typedef struct {
  size_t words;      // int64_t in a record
  size_t key_words;  // how many of them, from the first, make up the key
} RecordShape;

static inline int compare_records(const int64_t *a, const int64_t *b, size_t key_words) {
  for (size_t i = 0; i < key_words; i++) {
    if (a[i] != b[i]) return a[i] < b[i] ? -1 : 1;
  }
  return 0;
}

// The indices of `records` in stable sorted order. They live in the caller's `workspace`.
// NULL if memory ran out.
const uint32_t *run_sort(const Buffer *records, RecordShape shape, Buffer *workspace);

#endif
