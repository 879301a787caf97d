#include "store/summary.h"

#include "base/numbers.h"

typedef struct {
  SliceSummary earlier;
  SliceSummary last;
} DepthSummary;

static void absorb(SliceSummary *into, const SliceSummary *next) {
  SliceSummary joined = !into->count || next->longest_dur > into->longest_dur ? *next : *into;
  joined.start = into->count ? into->start : next->start;
  joined.dur = saturating_add(next->start - joined.start, next->dur);
  joined.count = into->count + next->count;
  *into = joined;
}

static void summarize_slices(const int64_t (*columns)[BLOCK_ROWS], size_t count, Buffer *summary) {
  int64_t shallowest = INT64_MAX;
  int64_t deepest = 0;
  for (size_t row = 0; row < count; row++) {
    shallowest = min_int64(shallowest, columns[SLICE_DEPTH][row]);
    deepest = max_int64(deepest, columns[SLICE_DEPTH][row]);
  }
  Buffer depths = {0};
  if (!buffer_zero_extend(&depths, (size_t)(deepest - shallowest + 1) * sizeof(DepthSummary))) {
    summary->failed = true;
    return;
  }
  for (size_t row = 0; row < count; row++) {
    DepthSummary *at = BUFFER_ITEMS(DepthSummary, &depths) + columns[SLICE_DEPTH][row] - shallowest;
    if (at->last.count) absorb(&at->earlier, &at->last);
    at->last =
        (SliceSummary){.start = saturating_subtract(columns[SLICE_TS][row], columns[SLICE_TS][0]),
                       .dur = columns[SLICE_DUR][row],
                       .count = 1,
                       .longest_row = (int64_t)row,
                       .longest_dur = columns[SLICE_DUR][row],
                       .longest_stack = columns[SLICE_STACK][row]};
  }
  for (size_t i = 0; i < BUFFER_COUNT(SliceSummary, &depths); i++) {
    const SliceSummary *entry = BUFFER_ITEMS(SliceSummary, &depths) + i;
    if (entry->count) BUFFER_PUSH(summary, *entry);
  }
  buffer_free(&depths);
}

static void summarize_counters(const int64_t (*columns)[BLOCK_ROWS], size_t count,
                               Buffer *summary) {
  struct {
    double lowest, highest, last;
  } values = {NAN, NAN, NAN};
  _Static_assert(sizeof values == sizeof(CounterSummary), "the same three numbers");
  for (size_t row = 0; row < count; row++) {
    values.last = real_from_columns(columns[COUNTER_VALUE][row], columns[COUNTER_IS_REAL][row]);
    values.lowest = fmin(values.lowest, values.last);
    values.highest = fmax(values.highest, values.last);
  }
  BUFFER_PUSH(summary, values);
}

void summarize_block(EventKind kind, const int64_t (*columns)[BLOCK_ROWS], size_t count,
                     Buffer *summary) {
  // A few rows are read as quickly as their summary.
  enum { FEWEST_ROWS = 256 };
  summary->size = 0;
  if (count < FEWEST_ROWS) return;
  if (kind == EVENTS_SLICES) summarize_slices(columns, count, summary);
  if (kind == EVENTS_COUNTERS) summarize_counters(columns, count, summary);
}
