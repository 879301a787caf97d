// Skips the slices that a query's conditions on name and dur are sure to reject, much faster than
// SQLite would. Nothing here owns memory.
#ifndef TRACED_SQL_TABLES_SLICE_PREFILTER_H
#define TRACED_SQL_TABLES_SLICE_PREFILTER_H

#include "store/tracefile/event_scan.h"

// A zeroed SlicePrefilter passes every slice.
typedef struct {
  Text name;        // or NO_TEXT for any
  int64_t min_dur;  // never negative
} SlicePrefilter;

static inline bool prefilter_passes_all(SlicePrefilter prefilter) {
  return !prefilter.name.data && !prefilter.min_dur;
}

// Returns the first row of the scan's current block, from `row` on, that passes. Returns
// scan->end_row if there is none, and on failure.
size_t prefilter_search(SlicePrefilter prefilter, const EventScan *scan, size_t row, Error *error);

static inline size_t prefilter_next(SlicePrefilter prefilter, const EventScan *scan, size_t row,
                                    Error *error) {
  return prefilter_passes_all(prefilter) ? row : prefilter_search(prefilter, scan, row, error);
}

#endif
