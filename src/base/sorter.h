// An external merge sort: sorts any number of fixed-size records in bounded memory, by spilling
// sorted runs to a scratch file. The owner calls sorter_destroy.
//
// A record is a struct of up to MAX_RECORD_WORDS 64-bit words. Its first `key_words` members are
// int64_t and form the key. The sort is ascending and stable. Add all records, then read them back
// once:
//
//     typedef struct { int64_t ts, value; } Sample;
//
//     Sorter *sorter = sorter_create(&space, sizeof(Sample), 1, error);  // by ts
//     if (!sorter) return false;
//     while (read_sample(&sample) && sorter_add(sorter, &sample, error)) continue;
//     for (const Sample *next; !error_occurred(error) && (next = sorter_next(sorter, error));) {
//       use_sample(next);
//     }
//     sorter_destroy(sorter);
#ifndef TRACED_BASE_SORTER_H
#define TRACED_BASE_SORTER_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef struct Sorter Sorter;

// Where sorters spill, and at what size. It must outlive the sorters that use it.
typedef struct {
  const char *directory;
  // The most bytes of records that are sorted at once. A sorter needs up to four times this.
  size_t run_size;
} SortSpace;

enum { DEFAULT_RUN_SIZE = 4 << 20, MAX_RECORD_WORDS = 12 };

Sorter *sorter_create(const SortSpace *space, size_t record_size, size_t key_words, Error *error);

bool sorter_add(Sorter *sorter, const void *record, Error *error);

// Adds a record for the caller to fill in before the next call, or returns NULL on failure. This is
// faster than sorter_add, since copying a struct right after writing its members stalls the CPU.
void *sorter_add_blank(Sorter *sorter, Error *error);

// Returns the next record in order, which is valid until the next call. Returns NULL on failure and
// at the end. Reaching the end frees the sorter's buffers and its scratch file.
const void *sorter_next(Sorter *sorter, Error *error);

// The fraction of the records that has been read back.
double sorter_fraction_read(const Sorter *sorter);

// Accepts NULL.
void sorter_destroy(Sorter *sorter);

#endif
