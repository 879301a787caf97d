// The values of one arg, by slice id. It is filled a page of ids at a time, so that args are read
// in their stored order however they are asked for. A zeroed ArgCache is empty, and its owner calls
// arg_cache_free.
#ifndef TRACED_SQL_TABLES_ARG_CACHE_H
#define TRACED_SQL_TABLES_ARG_CACHE_H

#include "base/interner.h"
#include "base/value.h"

typedef struct {
  Buffer page_starts;  // size_t, by page: 1 + its first index in `cells`, or 0 if it is not filled
  Buffer cells;        // int64_t: a small integer, or else an id in `others`
  Interner others;     // a value's type, and then its bytes
  Buffer scratch;
} ArgCache;

// Returns the value of the slice `id`, which is NULL if there is no such slice.
typedef Value (*ArgReader)(void *context, int64_t id, Error *error);

// `id` is that of a slice. The result is valid until the next call.
Value arg_cache_get(ArgCache *cache, int64_t id, ArgReader read, void *context, Error *error);

void arg_cache_free(ArgCache *cache);

#endif
