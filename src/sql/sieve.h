// Passes over the slices that a query will surely drop, much sooner than SQLite would.
// Nothing here owns memory.
#ifndef TRACED_SQL_SIEVE_H
#define TRACED_SQL_SIEVE_H

#include "store/event_scan.h"

// A zeroed one lets all through.
typedef struct {
  uint32_t name;     // the only one wanted, among the loaded stack table's strings
  int64_t shortest;  // not negative
} Sieve;

static inline bool sieve_is_open(Sieve sieve) { return !sieve.name && !sieve.shortest; }

// The first row from `row` on, in the scan's current block, that passes. Its `end_row` if there is
// none, and on failure.
size_t sieve_search(Sieve sieve, const EventScan *scan, size_t row, Error *error);

static inline size_t sieve_next(Sieve sieve, const EventScan *scan, size_t row, Error *error) {
  return sieve_is_open(sieve) ? row : sieve_search(sieve, scan, row, error);
}

#endif
