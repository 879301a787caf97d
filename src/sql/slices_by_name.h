// Gives the slices of a scan in the order of their names, for GROUP BY name: sorting a few integers
// by rank takes a fraction of the time that SQLite's sorter needs for rows of text.
// A zeroed SlicesByName is inactive, and its owner calls slices_by_name_stop. It must not be moved.
#ifndef TRACED_SQL_SLICES_BY_NAME_H
#define TRACED_SQL_SLICES_BY_NAME_H

#include "sql/session.h"

typedef struct {
  Sorter *sorter;  // NULL unless it is active
  uint32_t columns;
  int64_t stack;
  BlockInfo info;
  Block block;  // of one row, in the sorter's current record
} SlicesByName;

// Whether it can carry these columns of layout.h, given as bits.
bool slices_by_name_can_carry(uint32_t columns);

// Reads `scan` to its end, and leaves it at the first slice by name. From then on, only `columns`
// may be read through it, and only the functions here may move or stop it.
bool slices_by_name_start(SlicesByName *sorted, EventScan *scan, uint32_t columns,
                          SqlSession *session);

bool slices_by_name_next(SlicesByName *sorted, EventScan *scan, Error *error);

// Harmless if it is inactive.
void slices_by_name_stop(SlicesByName *sorted, EventScan *scan);

#endif
