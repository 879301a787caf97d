// A sample lasts as long as its value says if that is a time, and otherwise until the next. One
// sample is drawn for each pixel, and stands for those that are skipped after it.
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
  int64_t spacing;  // the usual time from one sample to the next
  Buffer *out;
  Buffer open;  // size_t, by depth: the index in `out` of the slice that may still grow

  // The sample that is being drawn.
  bool has_sample;
  int64_t ts;
  int64_t end;
  int64_t stack;
} Charter;

static bool choose_metric(Charter *charter, Error *error) {
  sqlite3_stmt *row = db_prepare(
      charter->trace->db,
      "SELECT id, unit = 'ns' FROM metrics m WHERE name NOT IN ('alloc_bytes', 'live_bytes') AND"
      " EXISTS (SELECT 1 FROM stack_totals WHERE metric_id = m.id AND thread_id = ?)"
      " ORDER BY name = 'time' DESC, name = 'samples' DESC, id",
      VALUES(integer_value(charter->thread)), error);
  if (db_step(row, error)) {
    charter->metric = sqlite3_column_int64(row, 0);
    charter->is_timed = sqlite3_column_int(row, 1);
  }
  sqlite3_finalize(row);
  return !error_occurred(error);
}

static VisibleSlice *open_slice(const Charter *charter, size_t depth) {
  return BUFFER_ITEMS(VisibleSlice, charter->out) + BUFFER_ITEMS(size_t, &charter->open)[depth];
}

// The outer frames that it shares with the sample before grow; the others begin.
static bool draw(Charter *charter, int64_t end, bool joins_next) {
  const StackTable *stacks = &charter->trace->stacks;
  if (!charter->has_sample || charter->ts >= charter->window.end ||
      (charter->ts < charter->window.start && end <= charter->window.start)) {
    return true;
  }
  size_t known = BUFFER_COUNT(size_t, &charter->open);
  size_t levels = charter->stack ? stack_entry(stacks, charter->stack)->depth + (size_t)1 : 0;
  if (!buffer_zero_extend(&charter->open, levels * sizeof(size_t))) return false;
  int64_t stack = charter->stack;
  for (size_t depth = levels; depth-- > 0; stack = stack_entry(stacks, stack)->parent) {
    if (depth >= known || open_slice(charter, depth)->stack != stack) {
      BUFFER_ITEMS(size_t, &charter->open)[depth] = BUFFER_COUNT(VisibleSlice, charter->out);
      VisibleSlice slice = {.stack = stack, .track = charter->thread, .ts = charter->ts};
      if (!BUFFER_PUSH(charter->out, slice)) return false;
    }
    open_slice(charter, depth)->dur = saturating_subtract(end, open_slice(charter, depth)->ts);
  }
  charter->open.size = joins_next ? levels * sizeof(size_t) : 0;
  return true;
}

// Timers jitter, so a gap of less than a sample's own length is no pause. Nor is the usual one of a
// timer that is coarser than the interval asked of it.
static bool add_sample(Charter *charter, int64_t ts, int64_t dur, int64_t stack) {
  int64_t end = saturating_add(ts, dur);
  if (charter->has_sample && saturating_subtract(ts, charter->ts) < charter->pixel) {
    charter->end = end;
    return true;
  }
  int64_t bridged = charter->spacing / 2 > dur ? 3 * charter->spacing : dur;
  bool joins = !charter->is_timed ||
               saturating_subtract(ts, charter->end) < max_int64(bridged, charter->pixel);
  if (!draw(charter, joins ? ts : charter->end, joins)) return false;
  charter->has_sample = true;
  charter->ts = ts;
  charter->end = end;
  charter->stack = stack;
  return true;
}

static bool chart_block(Charter *charter, Block *block, Error *error) {
  const int64_t *columns[SAMPLE_LABELS];
  for (int i = 0; i < SAMPLE_LABELS; i++) {
    if (!(columns[i] = block_column(block, i, error))) return false;
  }
  for (size_t row = 0; row < block->info->count; row++) {
    int64_t stack = columns[SAMPLE_STACK][row];
    if (columns[SAMPLE_METRIC][row] != charter->metric || columns[SAMPLE_TS][row] == NO_TIME)
      continue;
    if (stack && !stack_table_has(&charter->trace->stacks, stack)) {
      return FAIL_DAMAGED(error, "a sample names a stack that is missing");
    }
    bool has_dur = charter->is_timed && !columns[SAMPLE_IS_REAL][row];
    if (!add_sample(charter, columns[SAMPLE_TS][row],
                    has_dur ? max_int64(columns[SAMPLE_VALUE][row], 0) : 0, stack)) {
      return FAIL_MEMORY(error);
    }
  }
  return true;
}

static int compare_gaps(const void *a, const void *b) {
  int64_t left = *(const int64_t *)a;
  int64_t right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

// The median of a thread's first gaps, or 0 if it has too few to tell.
static bool measure_spacing(Charter *charter, BlockRange all, Error *error) {
  enum { MIN_GAPS = 32, MAX_GAPS = 255 };
  if (all.at == all.end) return true;
  Block *block = block_acquire(charter->trace->blocks, EVENTS_SAMPLES, all.at, error);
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
  charter->spacing = count < MIN_GAPS ? 0 : gaps[count / 2];
  return times != NULL;
}

bool timeline_samples(Trace *trace, int64_t thread, TimeWindow window, Buffer *out, Error *error) {
  Charter charter = {trace, window, (int64_t)(time_window_pixel(window) & INT64_MAX), thread,
                     .out = out};
  bool ok = stack_table_load(&trace->stacks, trace->db, error) && choose_metric(&charter, error);
  BlockRange all = block_index_owner(&trace->indexes[EVENTS_SAMPLES], thread);
  ok = ok && measure_spacing(&charter, all, error);
  BlockRange blocks = blocks_from_key(all, window.start);
  if (blocks.at > all.at) blocks.at--;  // its last sample may reach into the window
  for (; ok && blocks.at < blocks.end && (!charter.has_sample || charter.ts < window.end);
       blocks.at++) {
    if (charter.has_sample && blocks.at + 1 < blocks.end &&
        saturating_subtract(blocks.at[1].first_key, charter.ts) < charter.pixel) {
      continue;
    }
    Block *block = block_acquire(trace->blocks, EVENTS_SAMPLES, blocks.at, error);
    ok = block && chart_block(&charter, block, error);
    block_release(block);
  }
  ok = ok && (draw(&charter, charter.end, false) || FAIL_MEMORY(error));
  buffer_free(&charter.open);
  return ok;
}
