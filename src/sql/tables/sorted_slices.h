// Returns the slices of a scan ordered by name or dur. This is much faster than leaving the sort to
// SQLite: it sorts a few integers instead of whole rows, and the longest slices are in few blocks.
// A zeroed SortedSlices is inactive, and its owner calls sorted_slices_stop. The struct points into
// itself, so it must not be moved.
#ifndef TRACED_SQL_TABLES_SORTED_SLICES_H
#define TRACED_SQL_TABLES_SORTED_SLICES_H

#include "sql/tables/slice_order.h"

typedef struct {
  Sorter *sorter;  // NULL while inactive
  SqlSession *session;
  SliceRequest request;
  uint32_t columns;
  SortKey last;  // the sorter holds keys up to this one; the rest are sorted on demand
  int64_t stack;
  BlockInfo info;
  Block block;  // a one-row block whose columns point into the sorter's current record
} SortedSlices;

// Moves `scan` to the first slice. `columns` has a bit for each column of layout.h that will be
// read. From then on, only those columns may be read through `scan`, and only the functions here
// may advance or stop it. When ordering by dur, `expected` is how many slices the caller will
// probably read, and at least 1.
bool sorted_slices_start(SortedSlices *sorted, EventScan *scan, const SliceRequest *request,
                         uint32_t columns, size_t expected, SqlSession *session);

bool sorted_slices_next(SortedSlices *sorted, EventScan *scan);

// Does nothing if `sorted` is inactive.
void sorted_slices_stop(SortedSlices *sorted, EventScan *scan);

#endif
