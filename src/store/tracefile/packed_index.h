// The transient indexes of one packed table. They outlast statements, since some callers run one
// for each lookup. The table owns the list, and calls packed_indexes_free.
#ifndef TRACED_STORE_TRACEFILE_PACKED_INDEX_H
#define TRACED_STORE_TRACEFILE_PACKED_INDEX_H

#include "store/db/transient_index.h"
#include "store/tracefile/packed_page.h"

// Each has a bit for each of the first MAX_INDEX_KEYS columns.
typedef struct {
  unsigned all;
  unsigned with_is;  // compared with IS rather than =
} KeyColumns;

typedef struct PackedIndex {
  struct PackedIndex *next;
  KeyColumns columns;
  uint64_t waste;       // what scans have spent on other rows, in comparisons of integers
  TransientIndex rows;  // a record is a row's index, and the keys are in the order of their columns
} PackedIndex;

// Finds or adds the list's index on these columns, and builds it once scans have wasted as much as
// that takes. Returns NULL on failure.
PackedIndex *packed_index_get(PackedIndex **list, KeyColumns columns, PackedReader *reader,
                              StoredTableId table, Error *error);

void packed_indexes_free(PackedIndex *list);

#endif
