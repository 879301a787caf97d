// Each thread's allocations are stored in time order, so a min-heap with a cursor for each thread
// merges them.
#include "analysis/memory.h"

#include "analysis/timeline/timeline.h"
#include "store/tracefile/event_scan.h"

typedef struct {
  int64_t ts;
  EventScan scan;
} Cursor;

typedef struct {
  const Scope *scope;
  int64_t counted_from;
  TimeWindow window;
  Buffer *curve;
  MemoryPeak *peak;
  Buffer heap;  // Cursor, the earliest first
  int64_t live;
  int64_t allocated;
} Sweep;

static void sift_down(Buffer *heap, size_t at) {
  Cursor *cursors = BUFFER_ITEMS(Cursor, heap);
  size_t count = BUFFER_COUNT(Cursor, heap);
  for (size_t child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count && cursors[child + 1].ts < cursors[child].ts) child++;
    if (cursors[at].ts <= cursors[child].ts) return;
    Cursor moved = cursors[at];
    cursors[at] = cursors[child];
    cursors[child] = moved;
  }
}

static bool open_cursors(Sweep *sweep, Error *error) {
  const Scope *scope = sweep->scope;
  const Buffer *owners = &scope->trace->indexes[EVENTS_ALLOCATIONS].owners;
  Bounds times = {max_int64(sweep->counted_from, NO_TIME + 1),
                  saturating_subtract(scope->selection->end, 1)};
  for (size_t i = 0; i < BUFFER_COUNT(BlockRange, owners) && !error_occurred(error); i++) {
    int64_t thread = BUFFER_ITEMS(BlockRange, owners)[i].at->owner;
    Cursor cursor = {0};
    if (event_scan_start(&cursor.scan, scope->trace, EVENTS_ALLOCATIONS,
                         (EventFilter){UNBOUNDED, {thread, thread}, times}, error) &&
        cursor.scan.block) {
      cursor.ts = event_column(&cursor.scan, ALLOCATION_TS, error);
      if (BUFFER_PUSH(&sweep->heap, cursor)) continue;
    }
    event_scan_stop(&cursor.scan);
  }
  for (size_t i = BUFFER_COUNT(Cursor, &sweep->heap) / 2; i-- > 0;) sift_down(&sweep->heap, i);
  return buffer_check(&sweep->heap, error) && !error_occurred(error);
}

static void count_event(Sweep *sweep, const Cursor *cursor, Error *error) {
  const EventScan *event = &cursor->scan;
  int64_t bytes = event_column(event, ALLOCATION_BYTES, error);
  int64_t thread =
      bytes < 0 ? event_column(event, ALLOCATION_ORIGIN_THREAD, error) : event->block->info->owner;
  int64_t allocated_at =
      saturating_subtract(cursor->ts, event_column(event, ALLOCATION_LIFETIME, error));
  if (allocated_at >= sweep->counted_from && scope_includes(&sweep->scope->threads, thread) &&
      scope_includes(&sweep->scope->heaps, event_column(event, ALLOCATION_HEAP, error))) {
    sweep->live = saturating_add(sweep->live, bytes);
    sweep->allocated = saturating_add(sweep->allocated, max_int64(bytes, 0));
  }
}

static void advance(Sweep *sweep, Error *error) {
  Cursor *first = BUFFER_ITEMS(Cursor, &sweep->heap);
  if (event_scan_next(&first->scan, error) && first->scan.block) {
    first->ts = event_column(&first->scan, ALLOCATION_TS, error);
    if (!first->scan.row) progress_update(sweep->scope->progress, 0, error);
  } else {
    event_scan_stop(&first->scan);
    *first = *BUFFER_LAST(Cursor, &sweep->heap);
    sweep->heap.size -= sizeof *first;
  }
  sift_down(&sweep->heap, 0);
}

// Call this once all events at `ts` have been counted.
static void record_moment(Sweep *sweep, int64_t ts) {
  if (sweep->peak->ts == NO_TIME || sweep->live > sweep->peak->live) {
    *sweep->peak = (MemoryPeak){ts, sweep->live};
  }
  if (!sweep->curve) return;
  MemoryPoint *last = BUFFER_LAST(MemoryPoint, sweep->curve);
  MemoryPoint point = {ts, sweep->live, sweep->live, sweep->live, sweep->allocated};
  if (last &&
      time_window_pixel_of(sweep->window, last->ts) == time_window_pixel_of(sweep->window, ts)) {
    *last = (MemoryPoint){last->ts, min_int64(last->lowest, point.live),
                          max_int64(last->highest, point.live), point.live, point.allocated};
  } else {
    BUFFER_PUSH(sweep->curve, point);
  }
}

bool memory_over_time(const Scope *scope, bool since_start, Buffer *curve, MemoryPeak *peak,
                      Error *error) {
  const Selection *selection = scope->selection;
  Sweep sweep = {scope, since_start ? INT64_MIN : selection->start, .curve = curve, .peak = peak};
  int64_t start = max_int64(selection->start, scope->trace->start_ts);
  int64_t end = min_int64(selection->end, saturating_add(scope->trace->end_ts, 1));
  sweep.window = (TimeWindow){start, end, selection->width};
  *peak = (MemoryPeak){NO_TIME, 0};
  if (start < end) open_cursors(&sweep, error);
  while (sweep.heap.size && !error_occurred(error)) {
    const Cursor *first = BUFFER_ITEMS(Cursor, &sweep.heap);
    // Events before the window count towards the value at its start.
    int64_t moment = max_int64(first->ts, start);
    count_event(&sweep, first, error);
    advance(&sweep, error);
    if (!sweep.heap.size || first->ts > moment) record_moment(&sweep, moment);
  }
  for (size_t i = 0; i < BUFFER_COUNT(Cursor, &sweep.heap); i++) {
    event_scan_stop(&BUFFER_ITEMS(Cursor, &sweep.heap)[i].scan);
  }
  buffer_free(&sweep.heap);
  return !error_occurred(error) && (!curve || buffer_check(curve, error));
}
