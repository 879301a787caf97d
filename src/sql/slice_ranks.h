// The orders that slices can be sorted in, and the search for the longest ones.
// Nothing here keeps memory.
#ifndef TRACED_SQL_SLICE_RANKS_H
#define TRACED_SQL_SLICE_RANKS_H

#include "sql/session.h"
#include "sql/sieve.h"

typedef enum {
  BY_ID,  // as they are stored
  BY_NAME,
  BY_LENGTH,           // the longest first
  BY_FINISHED_LENGTH,  // the same, where an unfinished slice lasts -1
} SliceOrder;

// Slices ascend by rank, and then by id.
typedef struct {
  int64_t rank;
  int64_t id;
} Place;

#define FIRST_PLACE ((Place){INT64_MIN, 0})
#define LAST_PLACE ((Place){INT64_MAX, INT64_MAX})

static inline bool place_is_after(Place a, Place b) {
  return a.rank != b.rank ? a.rank > b.rank : a.id > b.id;
}

typedef struct {
  SliceOrder order;
  EventFilter filter;
  Sieve sieve;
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

static inline Place place_by_length(const Lengths *lengths, size_t row) {
  int64_t dur = lengths->unfinished && lengths->unfinished[row] ? -1 : lengths->durs[row];
  return (Place){~dur, lengths->first_id + (int64_t)row};
}

// No slice of the block comes before it.
static inline Place best_place_by_length(const BlockInfo *info) {
  return (Place){~info->longest_dur, info->first_id};
}

// The place of the last of the `count` longest slices, or LAST_PLACE if there are fewer. It reads
// little more than the blocks that hold those.
Place place_of_longest(SqlSession *session, const SliceChoice *choice, size_t count);

#endif
