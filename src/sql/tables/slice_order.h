// The orders that slices can be sorted in, and the search for the longest ones.
// Nothing here keeps memory.
#ifndef TRACED_SQL_TABLES_SLICE_ORDER_H
#define TRACED_SQL_TABLES_SLICE_ORDER_H

#include "sql/session.h"
#include "sql/tables/slice_prefilter.h"

typedef enum {
  ORDER_BY_ID,  // as they are stored
  ORDER_BY_NAME,
  ORDER_BY_DUR,           // the longest first
  ORDER_BY_FINISHED_DUR,  // the same, where an unfinished slice lasts -1
} SliceOrder;

// Slices ascend by rank, and then by id.
typedef struct {
  int64_t rank;
  int64_t id;
} SortKey;

#define FIRST_SORT_KEY ((SortKey){INT64_MIN, 0})
#define LAST_SORT_KEY ((SortKey){INT64_MAX, INT64_MAX})

static inline bool sort_key_is_after(SortKey a, SortKey b) {
  return a.rank != b.rank ? a.rank > b.rank : a.id > b.id;
}

typedef struct {
  SliceOrder order;
  EventFilter filter;
  SlicePrefilter prefilter;
} SliceChoice;

// Fills `ranks` with a uint32_t for each stack. As in SQL, no name at all comes first.
bool rank_stacks_by_name(Trace *trace, Buffer *ranks, Error *error);

// The places of one block's slices, in an order by length.
typedef struct {
  const int64_t *durs;
  const int64_t *unfinished;  // or NULL
  int64_t first_id;
} Lengths;

bool read_lengths(Block *block, SliceOrder order, Lengths *lengths, Error *error);

static inline SortKey sort_key_by_dur(const Lengths *lengths, size_t row) {
  int64_t dur = lengths->unfinished && lengths->unfinished[row] ? -1 : lengths->durs[row];
  return (SortKey){~dur, lengths->first_id + (int64_t)row};
}

// No slice of the block comes before it.
static inline SortKey first_sort_key_by_dur(const BlockInfo *info) {
  return (SortKey){~info->longest_dur, info->first_id};
}

// The place of the last of the `count` longest slices, or LAST_SORT_KEY if there are fewer. It
// reads little more than the blocks that hold those.
SortKey sort_key_of_nth_longest(SqlSession *session, const SliceChoice *choice, size_t count);

#endif
