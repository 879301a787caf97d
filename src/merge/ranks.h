// The ranks of a training job, which are sources with a label such as "rank 3", and the order in
// which to list them. A zeroed RankOrder is empty, and its owner calls rank_order_free.
//
// Items are sources, or parts of a merge. Those with ranks are sorted by number, and the others
// keep their positions. Several runs stay apart: a directory that repeats a rank of the directories
// before it begins another run.
#ifndef TRACED_MERGE_RANKS_H
#define TRACED_MERGE_RANKS_H

#include "base/interner.h"

// SQL for the number of the rank that a row of `sources` is, or NULL.
#define SOURCE_RANK "iif(label GLOB 'rank [0-9]*', CAST(substr(label, 6) AS INTEGER), NULL)"

typedef struct {
  Interner directories;
  Buffer ranks;
} RankOrder;

// Says that the item with this index has a rank, in a source with this name. Add the items in the
// order of their indexes. One that has several ranks is sorted by the lowest.
bool rank_order_add(RankOrder *order, uint32_t item, int64_t rank, Text name, Error *error);

// Fills `sorted`, which must be empty, with the indexes of all `item_count` items as uint32_t.
bool rank_order_sort(RankOrder *order, size_t item_count, Buffer *sorted, Error *error);

void rank_order_free(RankOrder *order);

#endif
