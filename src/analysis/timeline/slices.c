#include <assert.h>

#include "analysis/timeline/parallel_decode.h"
#include "analysis/timeline/timeline.h"
#include "base/numbers.h"

// Fewer blocks are decoded on the calling thread, and then stay in the cache for the next window.
enum { MIN_PARALLEL_BLOCKS = 16 };

typedef struct {
  Trace *trace;
  TimeWindow window;
  uint64_t pixel;
  BlockRange track;
  const BlockInfo *next_block;  // the first that has not been added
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

// Returns false if the slice, or run of slices, cannot join `run`.
static inline bool join_run(VisibleSlice *run, const VisibleSlice *slice, uint64_t pixel) {
  uint64_t offset = distance(run->ts, slice->ts);
  if (!joins_run(offset, run->dur, slice->dur, pixel)) return false;
  if ((uint64_t)slice->longest_dur > (uint64_t)run->longest_dur) {
    if ((uint64_t)slice->longest_dur >= pixel) return false;
    run->id = slice->id;
    run->stack = slice->stack;
    run->longest_dur = slice->longest_dur;
  }
  run->dur = (int64_t)(offset + (uint64_t)slice->dur);
  run->count += slice->count;
  run->unfinished = false;
  return true;
}

static bool add_slice(Downsampler *downsampler, const VisibleSlice *slice) {
  size_t depth = stack_entry(&downsampler->trace->stacks, slice->stack)->depth;
  if (!buffer_zero_extend(&downsampler->runs, (depth + 1) * sizeof(size_t))) return false;
  assert(downsampler->runs.data);
  size_t *open = BUFFER_ITEMS(size_t, &downsampler->runs) + depth;
  VisibleSlice *out = BUFFER_ITEMS(VisibleSlice, downsampler->out);
  if (*open && join_run(out + (*open - 1), slice, downsampler->pixel)) return true;
  bool is_narrow = (uint64_t)slice->longest_dur < downsampler->pixel;
  *open = is_narrow ? BUFFER_COUNT(VisibleSlice, downsampler->out) + 1 : 0;
  return BUFFER_PUSH(downsampler->out, *slice);
}

static bool read_rows(Block *block, SliceColumns *rows, Error *error) {
  *rows = (SliceColumns){
      block->info, block_column(block, SLICE_TS, error), block_column(block, SLICE_DUR, error),
      block_column(block, SLICE_STACK, error), block_column(block, SLICE_UNFINISHED, error)};
  return rows->ts && rows->dur && rows->stack && rows->unfinished;
}

static inline VisibleSlice slice_at(const SliceColumns *rows, size_t row) {
  return (VisibleSlice){.id = rows->info->first_id + (int64_t)row,
                        .stack = rows->stack[row],
                        .longest_dur = rows->dur[row],
                        .track = rows->info->owner,
                        .ts = rows->ts[row],
                        .dur = rows->dur[row],
                        .count = 1,
                        .unfinished = rows->unfinished && rows->unfinished[row]};
}

// Nearly every slice of a busy window joins the run at its depth. This adds such rows as add_slice
// would, from `row` on, and returns the first row that needs more than that.
static size_t extend_runs(const Downsampler *downsampler, const SliceColumns *rows,
                          const uint32_t *depths, size_t row) {
  // Locals stay in registers, whereas a store to a run might alias the originals.
  const BlockInfo info = *rows->info;
  const SliceColumns columns = {&info, rows->ts, rows->dur, rows->stack, .unfinished = NULL};
  const size_t *open = BUFFER_ITEMS(size_t, &downsampler->runs);
  size_t known_depths = BUFFER_COUNT(size_t, &downsampler->runs);
  VisibleSlice *out = BUFFER_ITEMS(VisibleSlice, downsampler->out);
  uint64_t pixel = downsampler->pixel;
  // What joins a run starts after that run's end, and so not before the window.
  for (int64_t end = downsampler->window.end; row < info.count && columns.ts[row] < end; row++) {
    size_t index = depths[row] < known_depths ? open[depths[row]] : 0;
    VisibleSlice slice = slice_at(&columns, row);
    if (!index || !join_run(out + (index - 1), &slice, pixel)) break;
  }
  return row;
}

static bool add_rows(Downsampler *downsampler, const SliceColumns *rows, Error *error) {
  // These lookups miss the cache, and overlap best in a loop of their own.
  uint32_t depths[BLOCK_ROWS];
  size_t count = rows->info->count;
  for (size_t row = 0; row < count; row++) {
    depths[row] = stack_entry(&downsampler->trace->stacks, rows->stack[row])->depth;
  }
  for (size_t row = 0; (row = extend_runs(downsampler, rows, depths, row)) < count; row++) {
    if (!is_visible(downsampler->window, rows->ts[row], rows->dur[row])) continue;
    VisibleSlice slice = slice_at(rows, row);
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

// Adds the first of `blocks`, or as many as one summary covers, and returns their number.
static size_t add_blocks(Downsampler *downsampler, BlockRange blocks, Error *error) {
  size_t index = (size_t)(blocks.at - downsampler->track.at);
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
  SliceColumns rows;
  if (block && read_rows(block, &rows, error)) add_rows(downsampler, &rows, error);
  block_release(block);
  return 1;
}

static bool add_blocks_before(Downsampler *downsampler, const BlockInfo *end, Error *error) {
  BlockRange rest = {downsampler->next_block, end};
  while (rest.at < rest.end && !error_occurred(error)) {
    rest.at +=
        may_be_visible(downsampler->window, rest.at) ? add_blocks(downsampler, rest, error) : 1;
  }
  downsampler->next_block = end;
  return !error_occurred(error);
}

static bool add_decoded_block(void *context, const SliceColumns *rows, Error *error) {
  Downsampler *downsampler = context;
  if (!add_blocks_before(downsampler, rows->info, error)) return false;
  downsampler->next_block++;
  return stack_table_load_ids(&downsampler->trace->stacks, rows->stack, rows->info->count, 1,
                              error) &&
         add_rows(downsampler, rows, error);
}

// If many blocks are too wide for their summaries, adds the track up to the last of those.
static bool add_in_parallel(Downsampler *downsampler, Error *error) {
  Buffer wide = {0};
  for (const BlockInfo *info = downsampler->track.at; info < downsampler->track.end; info++) {
    if (may_be_visible(downsampler->window, info) && !fits_summary(downsampler, info, 1)) {
      buffer_append(&wide, &info, sizeof(const BlockInfo *));
    }
  }
  bool ok =
      buffer_check(&wide, error) && (BUFFER_COUNT(const BlockInfo *, &wide) < MIN_PARALLEL_BLOCKS ||
                                     decode_in_parallel(downsampler->trace->blocks, &wide,
                                                        add_decoded_block, downsampler, error));
  buffer_free(&wide);
  return ok;
}

bool timeline_slices(Trace *trace, int64_t track, TimeWindow window, Buffer *out, Error *error) {
  BlockRange all = block_index_owner(&trace->indexes[EVENTS_SLICES], track);
  Downsampler downsampler = {trace, window, time_window_pixel(window), all, all.at, .out = out};
  bool ok = add_in_parallel(&downsampler, error) && add_blocks_before(&downsampler, all.end, error);
  buffer_free(&downsampler.runs);
  return ok;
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
    SliceColumns rows;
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
