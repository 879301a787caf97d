// Gives the slices of a scan in another order: sorting a few integers takes a fraction of the time
// that SQLite's sorter needs for rows, and the longest slices lie in few blocks.
// A zeroed SortedSlices is inactive, and its owner calls sorted_slices_stop. It must not be moved.
#ifndef TRACED_SQL_TABLES_SORTED_SLICES_H
#define TRACED_SQL_TABLES_SORTED_SLICES_H

#include "sql/tables/slice_order.h"

typedef struct {
  Sorter *sorter;  // NULL unless it is active
  SqlSession *session;
  SliceChoice choice;
  uint32_t columns;
  SortKey last;  // the sorter has none after it; those are sorted only if they are asked for
  int64_t stack;
  BlockInfo info;
  Block block;  // of one row, in the sorter's current record
} SortedSlices;

// Moves `scan` to the first slice. From then on, only `columns` may be read through it, which are
// those of layout.h as bits, and only the functions here may move or stop it.
// In an order by length, `expected` is how many slices will probably be asked for, at least 1.
bool sorted_slices_start(SortedSlices *sorted, EventScan *scan, const SliceChoice *choice,
                         uint32_t columns, size_t expected, SqlSession *session);

bool sorted_slices_next(SortedSlices *sorted, EventScan *scan);

// Harmless if it is inactive.
void sorted_slices_stop(SortedSlices *sorted, EventScan *scan);

#endif
