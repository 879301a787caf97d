// Sorts any number of fixed-size records in bounded memory, spilling sorted runs to a scratch file.
//
// A record is a struct of up to MAX_RECORD_WORDS 64-bit words, whose first `key_words` members are
// int64_t. It sorts by those, ascending and stably. Add all records, then read them back once.
// The owner calls sorter_destroy.
#ifndef TRACED_BASE_SORTER_H
#define TRACED_BASE_SORTER_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct Sorter Sorter;

// Where sorters spill, and when. It must outlive them.
typedef struct {
  const char *directory;
  size_t
      run_size;  // the most bytes of records sorted at once; a sorter needs up to four times this
} SortSpace;

enum { DEFAULT_RUN_SIZE = 4 << 20, MAX_RECORD_WORDS = 12 };

Sorter *sorter_create(const SortSpace *space, size_t record_size, size_t key_words, Error *error);

bool sorter_add(Sorter *sorter, const void *record, Error *error);

// The next record in order, valid until the next call. NULL at the end, which frees the sorter's
// memory and disk space, and on failure.
const void *sorter_next(Sorter *sorter, Error *error);

// The share of the records that has been read back.
double sorter_share_read(const Sorter *sorter);

// Accepts NULL.
void sorter_destroy(Sorter *sorter);

#endif
