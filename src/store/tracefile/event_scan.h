// Walks the events of one kind that a filter selects, in the order of their ids, touching only the
// blocks that can hold them. A zeroed EventScan is finished; its owner calls event_scan_stop.
#ifndef TRACED_STORE_TRACEFILE_EVENT_SCAN_H
#define TRACED_STORE_TRACEFILE_EVENT_SCAN_H

#include "store/tracefile/trace.h"

// From `low` to `high`, both included.
typedef struct {
  int64_t low;
  int64_t high;
} Bounds;

#define UNBOUNDED ((Bounds){INT64_MIN, INT64_MAX})

typedef struct {
  Bounds id;
  Bounds owner;
  Bounds key;
} EventFilter;

#define ALL_EVENTS ((EventFilter){UNBOUNDED, UNBOUNDED, UNBOUNDED})

typedef struct {
  Trace *trace;
  EventKind kind;
  EventFilter filter;
  BlockRange rest;
  bool one_owner;  // so keys ascend from block to block

  // The current event.
  Block *block;  // NULL once finished
  size_t row;
  size_t end_row;
} EventScan;

// Moves to the first event. Also restarts a scan in progress.
bool event_scan_start(EventScan *scan, Trace *trace, EventKind kind, EventFilter filter,
                      Error *error);

// The same for the one event with this id.
bool event_scan_find(EventScan *scan, Trace *trace, EventKind kind, int64_t id, Error *error);

bool event_scan_next_block(EventScan *scan, Error *error);

static inline bool event_scan_next(EventScan *scan, Error *error) {
  return ++scan->row < scan->end_row || event_scan_next_block(scan, error);
}

static inline int64_t event_id(const EventScan *scan) {
  return scan->block->info->first_id + (int64_t)scan->row;
}

// A column of layout.h for the current event. 0 on failure, which the caller checks for.
static inline int64_t event_column(const EventScan *scan, int column, Error *error) {
  const int64_t *values = block_column(scan->block, column, error);
  return values ? values[scan->row] : 0;
}

void event_scan_stop(EventScan *scan);

#endif
