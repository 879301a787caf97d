// Returns the events of a scan in an EventOrder. This is much faster than leaving the sort to
// SQLite: it sorts a few integers instead of whole rows, and finds the first rows without sorting
// the rest. A zeroed SortedEvents is inactive, and its owner calls sorted_events_stop.
#ifndef TRACED_SQL_TABLES_SORTED_EVENTS_H
#define TRACED_SQL_TABLES_SORTED_EVENTS_H

#include "sql/tables/event_order.h"
#include "sql/tables/row_filter.h"

// Which events to return, and how. The pointers are borrowed until sorted_events_stop.
typedef struct {
  EventKind kind;
  EventFilter range;
  const RowFilter *filter;
  EventOrder *order;
  uint32_t columns;   // to copy, as in event_copy.h
  size_t first_rows;  // how many may be all that is read, or 0 if all will be read
} SortRequest;

// An event's place in the order: the rank of each term, and then its position.
enum { MAX_SORT_KEY_WORDS = MAX_ORDER_TERMS + 1 };

// The first rows are found in one pass. The others are sorted only if they are read.
typedef struct {
  SqlSession *session;
  SortRequest request;
  Buffer first_records;
  size_t read_size;  // how many bytes of first_records have been returned
  bool has_last;     // whether request.first_rows were found, so that others may follow
  int64_t last[MAX_SORT_KEY_WORDS];  // the key of the last of them
  Sorter *others;                    // NULL until a row after the first ones is read
} SortedEvents;

bool sorted_events_start(SortedEvents *sorted, const SortRequest *request, SqlSession *session);

// Returns a record of event_copy.h, which is valid until the next call. Returns NULL at the end,
// and on failure.
const int64_t *sorted_events_next(SortedEvents *sorted);

void sorted_events_stop(SortedEvents *sorted);

#endif
