#include "analysis/timeline/downsampler.h"
#include "analysis/timeline/window_reader.h"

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
                          const uint32_t *depths, size_t row, size_t count) {
  // Locals stay in registers, whereas a store to a run might alias the originals.
  const BlockInfo info = *rows->info;
  const SliceColumns columns = {&info, rows->ts, rows->dur, rows->stack, .unfinished = NULL};
  const size_t *open = BUFFER_ITEMS(size_t, &downsampler->runs);
  size_t known_depths = BUFFER_COUNT(size_t, &downsampler->runs);
  VisibleSlice *out = BUFFER_ITEMS(VisibleSlice, downsampler->out);
  uint64_t pixel = downsampler->pixel;
  // What joins a run starts after that run's end, and so not before the window.
  for (int64_t end = downsampler->window.end; row < count && columns.ts[row] < end; row++) {
    size_t index = depths[row] < known_depths ? open[depths[row]] : 0;
    VisibleSlice slice = slice_at(&columns, row);
    if (!index || !join_run(out + (index - 1), &slice, pixel)) break;
  }
  return row;
}

static bool add_rows(void *context, const SliceColumns *rows) {
  Downsampler *downsampler = context;
  // These lookups miss the cache, and overlap best in a loop of their own.
  uint32_t depths[BLOCK_ROWS];
  size_t count = rows->info->count;
  for (size_t row = 0; row < count; row++) {
    depths[row] = stack_entry(&downsampler->trace->stacks, rows->stack[row])->depth;
  }
  for (size_t row = 0; (row = extend_runs(downsampler, rows, depths, row, count)) < count; row++) {
    if (!is_visible(downsampler->window, rows->ts[row], rows->dur[row])) continue;
    VisibleSlice slice = slice_at(rows, row);
    if (!add_slice(downsampler, &slice)) return false;
  }
  return true;
}

static bool add_summary(void *context, const BlockInfo *info, const SliceSummary *parts,
                        size_t count) {
  Downsampler *downsampler = context;
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch(stack_entry(&downsampler->trace->stacks, parts[i].longest_stack));
  }
  for (const SliceSummary *part = parts; part < parts + count; part++) {
    VisibleSlice slice = {.id = saturating_add(info->first_id, part->longest_row),
                          .stack = part->longest_stack,
                          .longest_dur = part->longest_dur,
                          .track = info->owner,
                          .ts = saturating_add(info->first_key, part->start),
                          .dur = part->dur,
                          .count = part->count};
    if (!add_slice(downsampler, &slice)) return false;
  }
  return true;
}

bool timeline_slices(Trace *trace, int64_t track, TimeWindow window, Buffer *out, Error *error) {
  Downsampler downsampler = {trace, window, time_window_pixel(window), .out = out};
  bool ok = read_window(trace, track, window, (WindowVisitor){add_rows, add_summary, &downsampler},
                        error);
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
