// Passes over the slices that a query will surely drop, much sooner than SQLite would.
// Nothing here owns memory.
#ifndef TRACED_SQL_TABLES_SLICE_PREFILTER_H
#define TRACED_SQL_TABLES_SLICE_PREFILTER_H

#include "store/tracefile/event_scan.h"

// A zeroed one lets all through.
typedef struct {
  uint32_t name;     // the only one wanted, among the loaded stack table's strings
  int64_t shortest;  // not negative
} SlicePrefilter;

static inline bool prefilter_passes_all(SlicePrefilter prefilter) {
  return !prefilter.name && !prefilter.shortest;
}

// The first row from `row` on, in the scan's current block, that passes. Its `end_row` if there is
// none, and on failure.
size_t prefilter_search(SlicePrefilter prefilter, const EventScan *scan, size_t row, Error *error);

static inline size_t prefilter_next(SlicePrefilter prefilter, const EventScan *scan, size_t row,
                                    Error *error) {
  return prefilter_passes_all(prefilter) ? row : prefilter_search(prefilter, scan, row, error);
}

#endif
