#include "analysis/timeline/timeline.h"

static bool count_block(Trace *trace, EventKind kind, const BlockInfo *info, TimeWindow window,
                        int64_t *counts, Error *error) {
  if (info->last_key < window.start || info->first_key >= window.end) return true;
  uint64_t first = time_window_pixel_of(window, max_int64(info->first_key, window.start));
  uint64_t last = time_window_pixel_of(window, min_int64(info->last_key, window.end - 1));
  if (first == last && info->first_key >= window.start && info->last_key < window.end) {
    counts[first] += (int64_t)info->count;
    return true;
  }
  Block *block = block_acquire(trace->blocks, kind, info, error);
  const int64_t *times = block ? block_column(block, KEY_COLUMN, error) : NULL;
  size_t row = times ? first_row_from_key(times, info->count, window.start) : info->count;
  while (row < info->count && times[row] >= window.start && times[row] < window.end) {
    uint64_t pixel = time_window_pixel_of(window, times[row]);
    int64_t end = pixel >= last ? window.end
                                : wrapping_add(window.start,
                                               (int64_t)((pixel + 1) * time_window_pixel(window)));
    size_t count = max_size(first_row_from_key(times + row, info->count - row, end), 1);
    counts[pixel] += (int64_t)count;
    row += count;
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
