#include "analysis/timeline.h"

// A block this narrow is spread evenly over its pixels without being read.
enum { WIDEST_UNREAD_PIXELS = 4 };

static bool count_block(Trace *trace, EventKind kind, const BlockInfo *info, TimeWindow window,
                        int64_t *counts, Error *error) {
  if (info->first_key >= window.start && info->last_key < window.end &&
      info->first_key <= info->last_key) {
    uint64_t first = time_window_pixel_of(window, info->first_key);
    uint64_t pixels = time_window_pixel_of(window, info->last_key) - first + 1;
    for (uint64_t i = 0; pixels <= WIDEST_UNREAD_PIXELS && i < pixels; i++) {
      counts[first + i] += (int64_t)((info->count + i) / pixels);
    }
    if (pixels <= WIDEST_UNREAD_PIXELS) return true;
  }
  if (info->last_key < window.start) return true;
  Block *block = block_acquire(trace->blocks, kind, info, error);
  const int64_t *times = block ? block_column(block, KEY_COLUMN, error) : NULL;
  for (size_t row = 0; times && row < info->count; row++) {
    if (times[row] >= window.start && times[row] < window.end)
      counts[time_window_pixel_of(window, times[row])]++;
  }
  block_release(block);
  return times != NULL;
}

bool timeline_overview(Trace *trace, TimeWindow window, Buffer *counts, Error *error) {
  static const EventKind KINDS[] = {EVENTS_SLICES, EVENTS_SAMPLES, EVENTS_ALLOCATIONS};
  size_t pixels = (size_t)time_window_pixel_of(window, window.end - 1) + 1;
  bool ok = buffer_zero_extend(counts, pixels * sizeof(int64_t)) || FAIL_MEMORY(error);
  for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
    for (BlockRange blocks = block_index_all(&trace->indexes[KINDS[i]]);
         ok && blocks.at < blocks.end; blocks.at++) {
      ok = count_block(trace, KINDS[i], blocks.at, window, BUFFER_ITEMS(int64_t, counts), error);
    }
  }
  return ok;
}
