#include "builder/ties.h"

#include <stdlib.h>

// Bounds memory if the clock never advances.
enum { MAX_TIED = 1 << 16 };

static int by_offset(const void *a, const void *b) {
  const SliceRecord *left = a;
  const SliceRecord *right = b;
  return (left->offset > right->offset) - (left->offset < right->offset);
}

static int by_order(const void *a, const void *b) {
  const SliceRecord *left = a;
  const SliceRecord *right = b;
  return left->order == right->order ? by_offset(a, b) : left->order < right->order ? -1 : 1;
}

static bool is_empty_and_unpaired(const SliceRecord *slice) {
  return !slice->order && !(slice->flags & IS_PAIRED);
}

static bool has_empty_before_begin(const SliceRecord *tied, size_t count) {
  int64_t last_begin = INT64_MIN;
  for (const SliceRecord *slice = tied; slice < tied + count; slice++) {
    if (slice->flags & IS_PAIRED) last_begin = max_int64(last_begin, slice->offset);
    if (is_empty_and_unpaired(slice) && slice->offset < last_begin) return true;
  }
  return false;
}

// `tied` is in file order.
static void move_empty_slices(SliceRecord *tied, size_t count) {
  int64_t order = 0;
  for (size_t i = count; i-- > 0;) {
    if (tied[i].flags & IS_PAIRED) {
      order = tied[i].order;
    } else if (order && is_empty_and_unpaired(&tied[i])) {
      tied[i].order = order;
      tied[i].flags |= IS_ZERO_LENGTH;
    }
  }
}

// A flow point that follows a moved slice in the file stays right after it, so that the point binds
// to the same slice as before. An instant encloses nothing.
static void move_flow_points(SliceRecord *tied, size_t count) {
  const SliceRecord *moved = NULL;
  for (SliceRecord *record = tied; record < tied + count; record++) {
    if (!(record->flags & (BINDS_TO_ENCLOSING | BINDS_TO_NEXT))) {
      moved = record->flags & IS_ZERO_LENGTH && !(record->flags & IS_PAIRED) ? record : NULL;
    } else if (moved && (record->flags & BINDS_TO_NEXT || !(moved->flags & IS_INSTANT))) {
      record->order = moved->order;
    }
  }
}

static void reorder(SliceRecord *tied, size_t count) {
  if (!has_empty_before_begin(tied, count)) return;
  qsort(tied, count, sizeof *tied, by_offset);
  move_empty_slices(tied, count);
  move_flow_points(tied, count);
  qsort(tied, count, sizeof *tied, by_order);
}

static bool read_tied(Ties *ties, Error *error) {
  const SliceRecord *next =
      ties->has_begun ? ties->following : build_next_record(ties->state, ties->slices, error);
  ties->has_begun = true;
  if (!next) return false;
  ties->tied.size = ties->taken = 0;
  int64_t track = next->track;
  int64_t ts = next->ts;
  size_t count = 0;
  do {
    if (!BUFFER_PUSH(&ties->tied, *next)) return FAIL_MEMORY(error);
    next = build_next_record(ties->state, ties->slices, error);
  } while (++count < MAX_TIED && next && next->ts == ts && next->track == track);
  ties->following = next;
  if (count > 1) reorder(BUFFER_ITEMS(SliceRecord, &ties->tied), count);
  return !error_occurred(error);
}

const SliceRecord *ties_next(Ties *ties, Error *error) {
  if (ties->taken == BUFFER_COUNT(SliceRecord, &ties->tied) && !read_tied(ties, error)) return NULL;
  return BUFFER_ITEMS(SliceRecord, &ties->tied) + ties->taken++;
}

void ties_free(Ties *ties) { buffer_free(&ties->tied); }
