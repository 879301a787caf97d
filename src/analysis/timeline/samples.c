// Builds a flame chart from samples. If the metric is a time, a sample's value is its duration.
// Otherwise it lasts until the next sample.
//
// A frame may begin long before a window and end long after it. So the first window that needs it
// reads the whole thread, and keeps a checkpoint for the start of each block. Later windows read
// only their own blocks.
#include <assert.h>
#include <stdlib.h>

#include "analysis/timeline/downsampler.h"
#include "store/tracefile/column_codec.h"

// The latest sample, which is drawn once the next one has shown where it ends.
typedef struct {
  bool exists;
  int64_t ts;
  int64_t end;
  int64_t stack;
} PendingSample;

// A frame that consecutive samples share. `trace->chart_frames` has those that are open at a
// checkpoint, and their numbers count from 1.
typedef struct {
  int64_t stack;
  int64_t ts;
  int64_t end;    // only in `trace->chart_frames`
  size_t number;  // 0 if it is not kept there
  size_t caller;  // the number of the frame above a kept one, or 0
} ChartFrame;

// `trace->chart_checkpoints` has one for each block of samples.
typedef struct {
  bool is_known;  // set in a thread's first block, for all of them
  PendingSample sample;
  size_t innermost;  // the number of the deepest open frame, or 0
} ChartCheckpoint;

typedef struct {
  Trace *trace;
  int64_t thread;
  int64_t metric;
  bool is_timed;
  int64_t spacing;           // the median time between samples, or 0 if unknown
  Downsampler *downsampler;  // NULL while the checkpoints are made
  Buffer open;               // ChartFrame, by depth: those that may still grow
  PendingSample sample;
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

static ChartFrame *kept_frame(const FlameChart *chart, size_t number) {
  return BUFFER_ITEMS(ChartFrame, &chart->trace->chart_frames) + (number - 1);
}

static bool close_frame(FlameChart *chart, const ChartFrame *frame, int64_t end, Error *error) {
  if (!chart->downsampler) {
    if (frame->number) kept_frame(chart, frame->number)->end = end;
    return true;
  }
  int64_t dur = saturating_subtract(end, frame->ts);
  if (!is_visible(chart->downsampler->window, frame->ts, dur)) return true;
  VisibleSlice slice = {.longest_ts = frame->ts,
                        .stack = frame->stack,
                        .longest_dur = dur,
                        .track = chart->thread,
                        .ts = frame->ts,
                        .dur = dur,
                        .count = 1};
  return add_slice(chart->downsampler, &slice) || FAIL_MEMORY(error);
}

// Closes the frames from `depth` down.
static bool close_frames(FlameChart *chart, size_t depth, int64_t end, Error *error) {
  for (size_t i = depth; i < BUFFER_COUNT(ChartFrame, &chart->open); i++) {
    assert(chart->open.data);
    if (!close_frame(chart, BUFFER_ITEMS(ChartFrame, &chart->open) + i, end, error)) return false;
  }
  chart->open.size = min_size(chart->open.size, depth * sizeof(ChartFrame));
  return true;
}

// Frames that the pending sample shares with the one before stay open, and the others are replaced.
static bool draw_sample(FlameChart *chart, Error *error) {
  StackTable *stacks = &chart->trace->stacks;
  int64_t stack = chart->sample.stack;
  int64_t ts = chart->sample.ts;
  if (stack && !stack_table_get(stacks, stack, error)) return false;
  size_t levels = stack ? stack_entry(stacks, stack)->depth + (size_t)1 : 0;
  if (!close_frames(chart, levels, ts, error)) return false;
  if (!buffer_zero_extend(&chart->open, levels * sizeof(ChartFrame))) return FAIL_MEMORY(error);
  for (size_t depth = levels; depth-- > 0; stack = stack_entry(stacks, stack)->parent) {
    ChartFrame *frame = BUFFER_ITEMS(ChartFrame, &chart->open) + depth;
    if (!stack_table_get(stacks, stack, error)) return false;
    if (frame->stack == stack) break;
    if (frame->stack && !close_frame(chart, frame, ts, error)) return false;
    *frame = (ChartFrame){.stack = stack, .ts = ts};
  }
  return true;
}

// Draws the pending sample as the last before a pause.
static bool draw_last_sample(FlameChart *chart, Error *error) {
  return draw_sample(chart, error) && close_frames(chart, 0, chart->sample.end, error);
}

// Timers jitter, so a gap shorter than the sample's duration is bridged. A timer may also be much
// coarser than the requested interval, and then gaps of up to three times the median spacing are
// bridged. Of samples with the same time, the longest is drawn.
static bool add_sample(FlameChart *chart, int64_t ts, int64_t dur, int64_t stack, Error *error) {
  PendingSample next = {true, ts, saturating_add(ts, dur), stack};
  PendingSample *sample = &chart->sample;
  if (sample->exists && ts > sample->ts) {
    int64_t bridged = chart->spacing / 2 > dur ? 3 * chart->spacing : dur;
    bool joins = !chart->is_timed || saturating_subtract(ts, sample->end) < max_int64(bridged, 1);
    if (!(joins ? draw_sample(chart, error) : draw_last_sample(chart, error))) return false;
  } else if (sample->exists && next.end <= sample->end) {
    return true;
  }
  *sample = next;
  return true;
}

static bool add_rows(FlameChart *chart, Block *block, Error *error) {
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

static bool add_block(FlameChart *chart, const BlockInfo *info, Error *error) {
  Block *block = block_acquire(chart->trace->blocks, EVENTS_SAMPLES, info, error);
  bool ok = block && add_rows(chart, block, error);
  block_release(block);
  return ok;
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

static ChartCheckpoint *checkpoint_of(const FlameChart *chart, const BlockInfo *info) {
  return BUFFER_ITEMS(ChartCheckpoint, &chart->trace->chart_checkpoints) +
         (info - block_index_all(&chart->trace->indexes[EVENTS_SAMPLES]).at);
}

static bool save_checkpoint(FlameChart *chart, const BlockInfo *info, Error *error) {
  Buffer *kept = &chart->trace->chart_frames;
  size_t innermost = 0;
  for (size_t depth = 0; depth < BUFFER_COUNT(ChartFrame, &chart->open); depth++) {
    ChartFrame *frame = BUFFER_ITEMS(ChartFrame, &chart->open) + depth;
    if (!frame->number) {
      frame->number = BUFFER_COUNT(ChartFrame, kept) + 1;
      frame->caller = innermost;
      if (!BUFFER_PUSH(kept, *frame)) return FAIL_MEMORY(error);
    }
    innermost = frame->number;
  }
  *checkpoint_of(chart, info) = (ChartCheckpoint){.sample = chart->sample, .innermost = innermost};
  return true;
}

// `settings` has not drawn anything yet.
static bool make_checkpoints(const FlameChart *settings, BlockRange all, Error *error) {
  Trace *trace = settings->trace;
  size_t count = BUFFER_COUNT(BlockInfo, &trace->indexes[EVENTS_SAMPLES].blocks);
  bool ok = buffer_zero_extend(&trace->chart_checkpoints, count * sizeof(ChartCheckpoint)) ||
            FAIL_MEMORY(error);
  if (ok && checkpoint_of(settings, all.at)->is_known) return true;
  FlameChart chart = *settings;
  chart.downsampler = NULL;
  for (const BlockInfo *info = all.at; ok && info < all.end; info++) {
    ok = save_checkpoint(&chart, info, error) && add_block(&chart, info, error);
  }
  ok = ok && draw_last_sample(&chart, error);
  buffer_free(&chart.open);
  if (ok)
    checkpoint_of(&chart, all.at)->is_known = true;
  else
    BUFFERS_FREE(&trace->chart_checkpoints, &trace->chart_frames);
  return ok;
}

static bool restore_checkpoint(FlameChart *chart, const BlockInfo *info, Error *error) {
  const ChartCheckpoint *checkpoint = checkpoint_of(chart, info);
  chart->sample = checkpoint->sample;
  for (size_t number = checkpoint->innermost; number; number = kept_frame(chart, number)->caller) {
    const ChartFrame *frame = kept_frame(chart, number);
    size_t depth = stack_entry(&chart->trace->stacks, frame->stack)->depth;
    if (!buffer_zero_extend(&chart->open, (depth + 1) * sizeof *frame)) return FAIL_MEMORY(error);
    assert(chart->open.data);
    BUFFER_ITEMS(ChartFrame, &chart->open)[depth] = *frame;
  }
  return true;
}

// Closes the frames that are open at the start of a block, each where it truly ends.
static bool close_at_checkpoint(FlameChart *chart, const BlockInfo *info, Error *error) {
  size_t number = checkpoint_of(chart, info)->innermost;
  for (; number; number = kept_frame(chart, number)->caller) {
    const ChartFrame *frame = kept_frame(chart, number);
    if (!close_frame(chart, frame, frame->end, error)) return false;
  }
  return true;
}

static bool draw_window(FlameChart *chart, BlockRange all, TimeWindow window, Error *error) {
  const BlockInfo *info = blocks_from_key(all, window.start).at;
  if (info == all.end) info--;  // its last sample may reach into the window
  bool is_partial = info > all.at || (all.end - all.at > 1 && all.end[-2].last_key >= window.end);
  if (is_partial &&
      (!make_checkpoints(chart, all, error) || !restore_checkpoint(chart, info, error))) {
    return false;
  }
  for (; info < all.end; info++) {
    if (is_partial && chart->sample.exists && chart->sample.ts >= window.end) {
      return close_at_checkpoint(chart, info, error);
    }
    if (!add_block(chart, info, error)) return false;
  }
  return draw_last_sample(chart, error);
}

bool timeline_samples(Trace *trace, int64_t thread, TimeWindow window, Buffer *out, Error *error) {
  BlockRange all = block_index_owner(&trace->indexes[EVENTS_SAMPLES], thread);
  if (all.at == all.end) return true;
  Downsampler downsampler = {trace, window, time_window_pixel(window), .out = out};
  FlameChart chart = {trace, thread, .downsampler = &downsampler};
  bool ok = choose_metric(&chart, error) && measure_spacing(&chart, all, error) &&
            draw_window(&chart, all, window, error);
  BUFFERS_FREE(&chart.open, &downsampler.runs);
  return ok;
}
