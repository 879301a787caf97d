// The orders in which a scan can return slices, and a top-k search for the longest slices. Nothing
// here owns memory.
#ifndef TRACED_SQL_TABLES_SLICE_ORDER_H
#define TRACED_SQL_TABLES_SLICE_ORDER_H

#include "sql/session.h"
#include "sql/tables/slice_prefilter.h"

typedef enum {
  ORDER_BY_ID,  // as they are stored
  ORDER_BY_NAME,
  ORDER_BY_DUR,           // the longest first
  ORDER_BY_FINISHED_DUR,  // longest first, but an unfinished slice counts as dur -1
} SliceOrder;

// Slices are sorted by ascending rank, and then by id.
typedef struct {
  int64_t rank;
  int64_t id;
} SortKey;

#define FIRST_SORT_KEY ((SortKey){INT64_MIN, 0})
#define LAST_SORT_KEY ((SortKey){INT64_MAX, INT64_MAX})

static inline bool sort_key_is_after(SortKey a, SortKey b) {
  return a.rank != b.rank ? a.rank > b.rank : a.id > b.id;
}

// Which slices to return, and in what order.
typedef struct {
  SliceOrder order;
  EventFilter filter;
  SlicePrefilter prefilter;
} SliceRequest;

// Fills `ranks` with a uint32_t for each stack id: the rank of its name in sorted order. As in SQL,
// a NULL name comes first.
bool rank_stacks_by_name(Trace *trace, Buffer *ranks, Error *error);

// The columns of one block that are needed to order its slices by dur.
typedef struct {
  const int64_t *durs;
  const int64_t *unfinished;  // NULL unless the order is ORDER_BY_FINISHED_DUR
  int64_t first_id;
} Durations;

bool read_durations(Block *block, SliceOrder order, Durations *durations, Error *error);

static inline SortKey sort_key_by_dur(const Durations *durations, size_t row) {
  int64_t dur = durations->unfinished && durations->unfinished[row] ? -1 : durations->durs[row];
  return (SortKey){~dur, durations->first_id + (int64_t)row};
}

// A lower bound on the sort keys of a block's slices.
static inline SortKey first_sort_key_by_dur(const BlockInfo *info) {
  return (SortKey){~info->longest_dur, info->first_id};
}

// Returns the sort key of the `count`th longest slice, or LAST_SORT_KEY if there are fewer slices.
// It reads little more than the blocks that hold the longest ones.
SortKey sort_key_of_nth_longest(SqlSession *session, const SliceRequest *request, size_t count);

#endif
