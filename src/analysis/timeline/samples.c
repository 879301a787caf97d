// Builds a flame chart from samples. If the metric is a time, a sample's value is its duration.
// Otherwise it lasts until the next sample. Only one sample is drawn for each pixel, and it stands
// for the skipped ones that follow it. A sample that is longer than a pixel is never skipped for a
// shorter one.
#include <stdlib.h>

#include "analysis/timeline/timeline.h"
#include "store/tracefile/column_codec.h"

typedef struct {
  Trace *trace;
  TimeWindow window;
  int64_t pixel;
  int64_t thread;
  int64_t metric;
  bool is_timed;
  int64_t spacing;  // the median time between samples, or 0 if unknown
  Buffer *out;
  Buffer open;  // size_t, by depth: the index in `out` of the slice that may still grow

  // The sample that is being drawn.
  bool has_sample;
  int64_t ts;
  int64_t end;
  int64_t stack;
} FlameChart;

// A key of `trace->thread_metrics`: the thread has totals of the metric.
typedef struct {
  int64_t thread;
  int64_t metric;
} ThreadMetric;

static bool load_thread_metrics(Trace *trace, Error *error) {
  if (interner_count(&trace->thread_metrics)) return true;
  PackedPage page = packed_page(trace->packed, TABLE_stack_totals);
  bool ok = true;
  while (ok && packed_page_next(&page)) {
    const int64_t *threads = packed_integers(&page, COLUMN_OF(stack_totals, thread_id), error);
    const int64_t *metrics = packed_integers(&page, COLUMN_OF(stack_totals, metric_id), error);
    ok = threads && metrics;
    for (size_t row = 0; ok && row < page.count; row++) {
      if (row && threads[row] == threads[row - 1] && metrics[row] == metrics[row - 1]) continue;
      ThreadMetric pair = {threads[row], metrics[row]};
      ok = interner_add(&trace->thread_metrics, KEY_OF(pair), error);
    }
  }
  packed_page_free(&page);
  if (!ok) interner_free(&trace->thread_metrics);
  return ok;
}

static bool choose_metric(FlameChart *chart, Error *error) {
  if (!load_thread_metrics(chart->trace, error)) return false;
  sqlite3_stmt *rows = db_prepare(
      chart->trace->db,
      "SELECT id, unit = 'ns' FROM metrics WHERE name NOT IN ('alloc_bytes', 'live_bytes')"
      " ORDER BY name = 'time' DESC, name = 'samples' DESC, id",
      NO_VALUES, error);
  while (!chart->metric && db_step(rows, error)) {
    ThreadMetric pair = {chart->thread, sqlite3_column_int64(rows, 0)};
    if (!interner_find(&chart->trace->thread_metrics, KEY_OF(pair))) continue;
    chart->metric = pair.metric;
    chart->is_timed = sqlite3_column_int(rows, 1);
  }
  sqlite3_finalize(rows);
  return !error_occurred(error);
}

static VisibleSlice *open_slice(const FlameChart *chart, size_t depth) {
  return BUFFER_ITEMS(VisibleSlice, chart->out) + BUFFER_ITEMS(size_t, &chart->open)[depth];
}

// Draws the current sample up to `end`. Frames shared with the previous sample extend their slices,
// and the other frames start new ones.
static bool draw(FlameChart *chart, int64_t end, bool joins_next, Error *error) {
  StackTable *stacks = &chart->trace->stacks;
  if (!chart->has_sample || chart->ts >= chart->window.end ||
      (chart->ts < chart->window.start && end <= chart->window.start)) {
    return true;
  }
  size_t known = BUFFER_COUNT(size_t, &chart->open);
  int64_t stack = chart->stack;
  if (stack && !stack_table_get(stacks, stack, error)) return false;
  size_t levels = stack ? stack_entry(stacks, stack)->depth + (size_t)1 : 0;
  if (!buffer_zero_extend(&chart->open, levels * sizeof(size_t))) return FAIL_MEMORY(error);
  for (size_t depth = levels; depth-- > 0; stack = stack_entry(stacks, stack)->parent) {
    if (!stack_table_get(stacks, stack, error)) return false;
    if (depth >= known || open_slice(chart, depth)->stack != stack) {
      BUFFER_ITEMS(size_t, &chart->open)[depth] = BUFFER_COUNT(VisibleSlice, chart->out);
      VisibleSlice slice = {.stack = stack, .track = chart->thread, .ts = chart->ts};
      if (!BUFFER_PUSH(chart->out, slice)) return FAIL_MEMORY(error);
    }
    open_slice(chart, depth)->dur = saturating_subtract(end, open_slice(chart, depth)->ts);
  }
  chart->open.size = joins_next ? levels * sizeof(size_t) : 0;
  return true;
}

// Timers jitter, so a gap shorter than the sample's duration is bridged. A timer may also be much
// coarser than the requested interval, and then gaps of up to three times the median spacing are
// bridged.
static bool add_sample(FlameChart *chart, int64_t ts, int64_t dur, int64_t stack, Error *error) {
  int64_t end = saturating_add(ts, dur);
  if (chart->has_sample && saturating_subtract(ts, chart->ts) < chart->pixel) {
    if (dur > chart->pixel && end > chart->end) chart->stack = stack;
    chart->end = max_int64(chart->end, end);
    return true;
  }
  int64_t bridged = chart->spacing / 2 > dur ? 3 * chart->spacing : dur;
  bool joins =
      !chart->is_timed || saturating_subtract(ts, chart->end) < max_int64(bridged, chart->pixel);
  if (!draw(chart, joins ? ts : chart->end, joins, error)) return false;
  chart->has_sample = true;
  chart->ts = ts;
  chart->end = end;
  chart->stack = stack;
  return true;
}

static bool add_block(FlameChart *chart, Block *block, Error *error) {
  const int64_t *columns[SAMPLE_LABELS];
  for (int i = 0; i < SAMPLE_LABELS; i++) {
    if (!(columns[i] = block_column(block, i, error))) return false;
  }
  for (size_t row = 0; row < block->info->count; row++) {
    int64_t stack = columns[SAMPLE_STACK][row];
    if (columns[SAMPLE_METRIC][row] != chart->metric || columns[SAMPLE_TS][row] == NO_TIME)
      continue;
    if (stack && !stack_table_has(&chart->trace->stacks, stack)) {
      return FAIL_DAMAGED(error, "a sample names a stack that is missing");
    }
    bool has_dur = chart->is_timed && !columns[SAMPLE_IS_REAL][row];
    if (!add_sample(chart, columns[SAMPLE_TS][row],
                    has_dur ? max_int64(columns[SAMPLE_VALUE][row], 0) : 0, stack, error)) {
      return false;
    }
  }
  return true;
}

static int compare_gaps(const void *a, const void *b) {
  int64_t left = *(const int64_t *)a;
  int64_t right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

// Sets `spacing` to the median gap between the thread's first samples, or to 0 if there are too
// few.
static bool measure_spacing(FlameChart *chart, BlockRange all, Error *error) {
  enum { MIN_GAPS = 32, MAX_GAPS = 255 };
  if (all.at == all.end) return true;
  Block *block = block_acquire(chart->trace->blocks, EVENTS_SAMPLES, all.at, error);
  const int64_t *times = block ? block_column(block, SAMPLE_TS, error) : NULL;
  int64_t gaps[MAX_GAPS];
  size_t count = 0;
  for (size_t row = 1; times && row < block->info->count && count < MAX_GAPS; row++) {
    if (times[row - 1] != NO_TIME && times[row] > times[row - 1]) {
      gaps[count++] = min_int64(saturating_subtract(times[row], times[row - 1]), INT64_MAX / 3);
    }
  }
  block_release(block);
  qsort(gaps, count, sizeof *gaps, compare_gaps);
  chart->spacing = count < MIN_GAPS ? 0 : gaps[count / 2];
  return times != NULL;
}

bool timeline_samples(Trace *trace, int64_t thread, TimeWindow window, Buffer *out, Error *error) {
  FlameChart chart = {trace, window, (int64_t)(time_window_pixel(window) & INT64_MAX), thread,
                      .out = out};
  bool ok = choose_metric(&chart, error);
  BlockRange all = block_index_owner(&trace->indexes[EVENTS_SAMPLES], thread);
  ok = ok && measure_spacing(&chart, all, error);
  BlockRange blocks = blocks_from_key(all, window.start);
  if (blocks.at > all.at) blocks.at--;  // its last sample may reach into the window
  for (; ok && blocks.at < blocks.end && (!chart.has_sample || chart.ts < window.end);
       blocks.at++) {
    if (chart.has_sample && blocks.at + 1 < blocks.end &&
        saturating_subtract(blocks.at[1].first_key, chart.ts) < chart.pixel) {
      continue;
    }
    Block *block = block_acquire(trace->blocks, EVENTS_SAMPLES, blocks.at, error);
    ok = block && add_block(&chart, block, error);
    block_release(block);
  }
  ok = ok && draw(&chart, chart.end, false, error);
  buffer_free(&chart.open);
  return ok;
}
