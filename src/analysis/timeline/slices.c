#include <assert.h>

#include "analysis/timeline/timeline.h"
#include "base/numbers.h"

typedef struct {
  Trace *trace;
  TimeWindow window;
  uint64_t pixel;
  Buffer *out;
  Buffer runs;  // size_t, by depth: 1 + the index in `out` of the run that may still grow, or 0
} Downsampler;

static uint64_t distance(int64_t from, int64_t to) { return (uint64_t)to - (uint64_t)from; }

// An instant at the very start of the window is visible.
static bool is_visible(TimeWindow window, int64_t ts, int64_t dur) {
  return ts < window.end && (ts >= window.start || saturating_add(ts, dur) > window.start);
}

static bool may_be_visible(TimeWindow window, const BlockInfo *info) {
  return info->first_key < window.end && info->latest_end >= window.start;
}

static inline bool add_slice(Downsampler *downsampler, const VisibleSlice *slice) {
  size_t depth = stack_entry(&downsampler->trace->stacks, slice->stack)->depth;
  if (!buffer_zero_extend(&downsampler->runs, (depth + 1) * sizeof(size_t))) return false;
  assert(downsampler->runs.data);
  size_t *open = BUFFER_ITEMS(size_t, &downsampler->runs) + depth;
  bool is_narrow = (uint64_t)slice->longest_dur < downsampler->pixel;
  if (is_narrow && *open) {
    VisibleSlice *run = BUFFER_ITEMS(VisibleSlice, downsampler->out) + (*open - 1);
    uint64_t offset = distance(run->ts, slice->ts);
    if (joins_run(offset, run->dur, slice->dur, downsampler->pixel)) {
      run->dur = (int64_t)(offset + (uint64_t)slice->dur);
      run->count += slice->count;
      run->unfinished = false;
      if (slice->longest_dur > run->longest_dur) {
        run->id = slice->id;
        run->stack = slice->stack;
        run->longest_dur = slice->longest_dur;
      }
      return true;
    }
  }
  *open = is_narrow ? BUFFER_COUNT(VisibleSlice, downsampler->out) + 1 : 0;
  return BUFFER_PUSH(downsampler->out, *slice);
}

typedef struct {
  const BlockInfo *info;
  const int64_t *ts;
  const int64_t *dur;
  const int64_t *stack;
  const int64_t *unfinished;
} Rows;

static bool read_rows(Block *block, Rows *rows, Error *error) {
  *rows = (Rows){block->info, block_column(block, SLICE_TS, error),
                 block_column(block, SLICE_DUR, error), block_column(block, SLICE_STACK, error),
                 block_column(block, SLICE_UNFINISHED, error)};
  return rows->ts && rows->dur && rows->stack && rows->unfinished;
}

static inline VisibleSlice slice_at(const Rows *rows, size_t row) {
  return (VisibleSlice){.id = rows->info->first_id + (int64_t)row,
                        .stack = rows->stack[row],
                        .longest_dur = rows->dur[row],
                        .track = rows->info->owner,
                        .ts = rows->ts[row],
                        .dur = rows->dur[row],
                        .count = 1,
                        .unfinished = rows->unfinished[row]};
}

static bool add_rows(Downsampler *downsampler, Block *block, Error *error) {
  Rows rows;
  if (!read_rows(block, &rows, error)) return false;
  for (size_t row = 0; row < block->info->count; row++) {
    if (!is_visible(downsampler->window, rows.ts[row], rows.dur[row])) continue;
    VisibleSlice slice = slice_at(&rows, row);
    if (!add_slice(downsampler, &slice)) return FAIL_MEMORY(error);
  }
  return true;
}

static bool add_summary(Downsampler *downsampler, const BlockInfo *info, const Buffer *summary,
                        Error *error) {
  for (size_t i = 0; i < BUFFER_COUNT(SliceSummary, summary); i++) {
    const SliceSummary *part = BUFFER_ITEMS(SliceSummary, summary) + i;
    VisibleSlice slice = {.id = saturating_add(info->first_id, part->longest_row),
                          .stack = part->longest_stack,
                          .longest_dur = part->longest_dur,
                          .track = info->owner,
                          .ts = saturating_add(info->first_key, part->start),
                          .dur = part->dur,
                          .count = part->count};
    if (!add_slice(downsampler, &slice)) return FAIL_MEMORY(error);
  }
  return true;
}

// Whether the stored summary of these blocks can replace their rows: it must be finer than a pixel
// and lie inside the window. Summaries do not record which slices are unfinished, so blocks that
// reach the end of the trace, as unfinished slices do, are excluded.
static bool fits_summary(const Downsampler *downsampler, const BlockInfo *first, size_t count) {
  const BlockInfo *last = first + count - 1;
  bool fits = distance(first->first_key, last->last_key) / SUMMARY_PIXELS < downsampler->pixel &&
              first->first_key >= downsampler->window.start &&
              last->last_key < downsampler->window.end;
  for (; fits && first <= last; first++) fits = first->latest_end < downsampler->trace->end_ts;
  return fits;
}

// Adds the first of `blocks`, or as many as one summary covers, and returns their number. `index`
// is the first block's index within its track.
static size_t add_blocks(Downsampler *downsampler, BlockRange blocks, size_t index, Error *error) {
  BlockReader *reader = downsampler->trace->blocks;
  for (int level = SUMMARY_LEVELS; level-- > 0;) {
    size_t count = blocks_in_summary(level);
    if (index % count || count > (size_t)(blocks.end - blocks.at) ||
        !fits_summary(downsampler, blocks.at, count))
      continue;
    Block *last = block_acquire(reader, EVENTS_SLICES, blocks.at + count - 1, error);
    const Buffer *summary = last ? block_summary(last, level, error) : NULL;
    bool is_done = !summary || summary->size;
    if (summary) add_summary(downsampler, blocks.at, summary, error);
    block_release(last);
    if (is_done) return count;
  }
  Block *block = block_acquire(reader, EVENTS_SLICES, blocks.at, error);
  if (block) add_rows(downsampler, block, error);
  block_release(block);
  return 1;
}

bool timeline_slices(Trace *trace, int64_t track, TimeWindow window, Buffer *out, Error *error) {
  Downsampler downsampler = {
      .trace = trace, .window = window, .pixel = time_window_pixel(window), .out = out};
  BlockRange all = block_index_owner(&trace->indexes[EVENTS_SLICES], track);
  for (BlockRange rest = all; rest.at < rest.end && !error_occurred(error);) {
    rest.at += may_be_visible(window, rest.at)
                   ? add_blocks(&downsampler, rest, (size_t)(rest.at - all.at), error)
                   : 1;
  }
  buffer_free(&downsampler.runs);
  return !error_occurred(error);
}

bool timeline_page(Trace *trace, int64_t track, TimeWindow window, int64_t after_id, size_t limit,
                   Buffer *out, Error *error) {
  BlockRange blocks = block_index_owner(&trace->indexes[EVENTS_SLICES], track);
  size_t full = limit * sizeof(VisibleSlice);
  bool ok = true;
  for (blocks = blocks_from_id(blocks, after_id); ok && blocks.at < blocks.end && out->size < full;
       blocks.at++) {
    if (!may_be_visible(window, blocks.at)) continue;
    Block *block = block_acquire(trace->blocks, EVENTS_SLICES, blocks.at, error);
    Rows rows;
    ok = block && read_rows(block, &rows, error);
    for (size_t row = 0; ok && row < blocks.at->count && out->size < full; row++) {
      VisibleSlice slice = slice_at(&rows, row);
      if (slice.id <= after_id || !is_visible(window, slice.ts, slice.dur)) continue;
      ok = BUFFER_PUSH(out, slice) || FAIL_MEMORY(error);
    }
    block_release(block);
  }
  return ok;
}
