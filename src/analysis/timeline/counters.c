#include "analysis/timeline/timeline.h"
#include "base/numbers.h"

typedef struct {
  TimeWindow window;
  uint64_t pixel;
  Buffer *out;
  VisibleCounter current;  // its count is 0 until the first value
} Downsampler;

static bool flush(Downsampler *downsampler) {
  return !downsampler->current.count || BUFFER_PUSH(downsampler->out, downsampler->current);
}

static bool add_values(Downsampler *downsampler, VisibleCounter next) {
  VisibleCounter *current = &downsampler->current;
  int64_t start = downsampler->window.start;
  if (current->count && current->ts >= start &&
      (uint64_t)next.ts - (uint64_t)current->ts < downsampler->pixel) {
    current->count += next.count;
    current->lowest = fmin(current->lowest, next.lowest);
    current->highest = fmax(current->highest, next.highest);
    current->last = next.last;
    return true;
  }
  // Only the last value before the window is kept.
  bool ok = next.ts < start || flush(downsampler);
  *current = next;
  return ok;
}

static bool add_block(Downsampler *downsampler, Block *block, Error *error) {
  const BlockInfo *info = block->info;
  if ((uint64_t)info->last_key - (uint64_t)info->first_key < downsampler->pixel &&
      info->first_key >= downsampler->window.start && info->last_key < downsampler->window.end) {
    const Buffer *stored = block_summary(block, 0, error);
    if (!stored) return false;
    if (stored->size == sizeof(CounterSummary)) {
      const CounterSummary *summary = BUFFER_ITEMS(CounterSummary, stored);
      VisibleCounter all = {info->owner,
                            info->first_key,
                            (int64_t)info->count,
                            real_from_bits(summary->lowest),
                            real_from_bits(summary->highest),
                            real_from_bits(summary->last)};
      return add_values(downsampler, all) || FAIL_MEMORY(error);
    }
  }
  const int64_t *ts = block_column(block, COUNTER_TS, error);
  const int64_t *bits = block_column(block, COUNTER_VALUE, error);
  const int64_t *is_real = block_column(block, COUNTER_IS_REAL, error);
  if (!ts || !bits || !is_real) return false;
  for (size_t row = 0; row < info->count && ts[row] < downsampler->window.end; row++) {
    double value = real_from_columns(bits[row], is_real[row]);
    if (!add_values(downsampler, (VisibleCounter){info->owner, ts[row], 1, value, value, value})) {
      return FAIL_MEMORY(error);
    }
  }
  return true;
}

bool timeline_counter(Trace *trace, int64_t track, TimeWindow window, Buffer *out, Error *error) {
  Downsampler downsampler = {.window = window, .pixel = time_window_pixel(window), .out = out};
  BlockRange all = block_index_owner(&trace->indexes[EVENTS_COUNTERS], track);
  BlockRange blocks = blocks_from_key(all, window.start);
  if (blocks.at > all.at) blocks.at--;
  bool ok = true;
  for (; ok && blocks.at < blocks.end && blocks.at->first_key < window.end; blocks.at++) {
    Block *block = block_acquire(trace->blocks, EVENTS_COUNTERS, blocks.at, error);
    ok = block && add_block(&downsampler, block, error);
    block_release(block);
  }
  return ok && (flush(&downsampler) || FAIL_MEMORY(error));
}
