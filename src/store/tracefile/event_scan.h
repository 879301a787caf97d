// Iterates over the events of one kind that match a filter, in id order, and reads only the blocks
// that can hold them. A zeroed EventScan is finished. Its owner calls event_scan_stop.
//
//     EventScan scan = {0};
//     bool ok = event_scan_start(&scan, trace, EVENTS_SLICES, ALL_EVENTS, error);
//     while (ok && scan.block) {
//       use(event_column(&scan, SLICE_DUR, error));
//       ok = !error_occurred(error) && event_scan_next(&scan, error);
//     }
//     event_scan_stop(&scan);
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
  bool one_owner;  // if so, keys ascend from block to block
  uint64_t cost;   // so far, in rows: those selected or decoded, and one for each block considered

  // The current event.
  Block *block;  // NULL once finished
  size_t row;
  size_t end_row;
} EventScan;

// Moves to the first event. Also restarts a scan in progress.
bool event_scan_start(EventScan *scan, Trace *trace, EventKind kind, EventFilter filter,
                      Error *error);

// Starts a scan of the single event with this id. This is fastest near the scan's current event.
bool event_scan_find(EventScan *scan, Trace *trace, EventKind kind, int64_t id, Error *error);

// Skips the rest of the current block.
bool event_scan_next_block(EventScan *scan, Error *error);

static inline bool event_scan_next(EventScan *scan, Error *error) {
  return ++scan->row < scan->end_row || event_scan_next_block(scan, error);
}

static inline int64_t event_id(const EventScan *scan) {
  return scan->block->info->first_id + (int64_t)scan->row;
}

// Returns a column (see layout.h) of the current event. On failure it returns 0, so the caller must
// check `error`.
static inline int64_t event_column(const EventScan *scan, int column, Error *error) {
  const int64_t *values = block_column(scan->block, column, error);
  return values ? values[scan->row] : 0;
}

void event_scan_stop(EventScan *scan);

#endif
