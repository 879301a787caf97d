// Only the calling thread may use the trace, so it reads the blobs. The other thread runs only
// zstd, whose output is a quarter of the size of the columns, so little moves between the cores.
#include "analysis/timeline/window_reader.h"

#include "base/background.h"

enum { BLOBS_PER_BATCH = 32, DRAWN_COLUMNS = SLICE_UNFINISHED + 1 };

// A summary, or one of a block's DRAWN_COLUMNS, which follow each other.
typedef struct {
  const BlockInfo *info;  // for a summary, the first of its blocks
  bool is_summary;
  Buffer packed;
  Buffer planes;
} WindowBlob;

typedef struct {
  Codec *codec;
  size_t count;
  WindowBlob blobs[BLOBS_PER_BATCH];
} BlobBatch;

typedef struct {
  Trace *trace;
  TimeWindow window;
  WindowVisitor visitor;
  const BlockInfo *first;  // of the track
  BlockRange unread;
  Buffer values[DRAWN_COLUMNS];
} WindowReader;

// Whether a summary of the next `count` blocks can replace their rows: it must be finer than a
// pixel and lie inside the window. Summaries do not record which slices are unfinished, so blocks
// that reach the end of the trace, as unfinished slices do, are excluded.
static bool fits_summary(const WindowReader *reader, size_t count) {
  const BlockInfo *at = reader->unread.at;
  if ((size_t)(at - reader->first) % count || count > (size_t)(reader->unread.end - at))
    return false;
  const BlockInfo *last = at + count - 1;
  uint64_t span = (uint64_t)last->last_key - (uint64_t)at->first_key;
  bool fits = span / SUMMARY_PIXELS < time_window_pixel(reader->window) &&
              at->first_key >= reader->window.start && last->last_key < reader->window.end;
  for (; fits && at <= last; at++) fits = at->latest_end < reader->trace->end_ts;
  return fits;
}

// Reads the largest summary that fits and is stored, or else one block.
static bool read_next(WindowReader *reader, BlobBatch *batch, Error *error) {
  BlockReader *blocks = reader->trace->blocks;
  const BlockInfo *info = reader->unread.at;
  WindowBlob *blob = &batch->blobs[batch->count];
  blob->info = info;
  for (int level = SUMMARY_LEVELS; level-- > 0;) {
    size_t count = blocks_in_summary(level);
    if (!fits_summary(reader, count)) continue;
    if (!block_read_packed(blocks, info + count - 1, SUMMARY_COLUMN - level, &blob->packed, error))
      return false;
    if (!blob->packed.size) continue;
    blob->is_summary = true;
    batch->count++;
    reader->unread.at += count;
    return true;
  }
  blob->is_summary = false;
  for (int column = 0; column < DRAWN_COLUMNS; column++) {
    if (!block_read_packed(blocks, info, column, &blob[column].packed, error)) return false;
  }
  batch->count += DRAWN_COLUMNS;
  reader->unread.at++;
  return true;
}

// Returns whether any block is left.
static bool skip_invisible(WindowReader *reader) {
  BlockRange *unread = &reader->unread;
  while (unread->at < unread->end && !may_be_visible(reader->window, unread->at)) unread->at++;
  return unread->at < unread->end;
}

static bool read_batch(WindowReader *reader, BlobBatch *batch, Error *error) {
  batch->count = 0;
  while (skip_invisible(reader) && batch->count + DRAWN_COLUMNS <= BLOBS_PER_BATCH) {
    if (!read_next(reader, batch, error)) return false;
  }
  return true;
}

static bool decompress_batch(void *argument, Error *error) {
  BlobBatch *batch = argument;
  for (WindowBlob *blob = batch->blobs; blob < batch->blobs + batch->count; blob++) {
    if (!column_decompress(batch->codec, buffer_text(&blob->packed), &blob->planes, error))
      return false;
  }
  return true;
}

static bool visit_summary(WindowReader *reader, const WindowBlob *blob, Error *error) {
  if (!column_restore(buffer_text(&blob->planes), reader->values, error)) return false;
  const SliceSummary *parts = BUFFER_ITEMS(SliceSummary, reader->values);
  size_t count = BUFFER_COUNT(SliceSummary, reader->values);
  if (!count) return FAIL_DAMAGED(error, "a summary is empty");
  return stack_table_load_ids(&reader->trace->stacks, &parts->longest_stack, count,
                              sizeof *parts / sizeof(int64_t), error) &&
         (reader->visitor.summary(reader->visitor.context, blob->info, parts, count) ||
          FAIL_MEMORY(error));
}

static bool visit_rows(WindowReader *reader, const WindowBlob *blobs, Error *error) {
  const int64_t *columns[DRAWN_COLUMNS] = {0};
  for (int column = 0; column < DRAWN_COLUMNS; column++) {
    Text planes = buffer_text(&blobs[column].planes);
    if (column == SLICE_UNFINISHED && !planes.size) continue;
    if (!block_restore(blobs->info, planes, &reader->values[column], error)) return false;
    columns[column] = BUFFER_ITEMS(int64_t, &reader->values[column]);
  }
  SliceColumns rows = {blobs->info, columns[SLICE_TS], columns[SLICE_DUR], columns[SLICE_STACK],
                       columns[SLICE_UNFINISHED]};
  return stack_table_load_ids(&reader->trace->stacks, rows.stack, rows.info->count, 1, error) &&
         (reader->visitor.rows(reader->visitor.context, &rows) || FAIL_MEMORY(error));
}

static bool visit_batch(WindowReader *reader, const BlobBatch *batch, Error *error) {
  bool ok = true;
  for (const WindowBlob *blob = batch->blobs; ok && blob < batch->blobs + batch->count;
       blob += blob->is_summary ? 1 : DRAWN_COLUMNS) {
    ok = blob->is_summary ? visit_summary(reader, blob, error) : visit_rows(reader, blob, error);
  }
  return ok;
}

// The first batch is decompressed here, so a small window starts no thread.
static bool visit_batches(WindowReader *reader, BlobBatch batches[static 2], Error *error) {
  if (!read_batch(reader, &batches[0], error) || !decompress_batch(&batches[0], error))
    return false;
  // With a queue of one, submitting a batch waits for the one before.
  Background *background = background_create(1, error);
  bool ok = background != NULL;
  size_t ready = 0;
  for (; ok && reader->unread.at < reader->unread.end; ready = 1 - ready) {
    BlobBatch *next = &batches[1 - ready];
    ok = read_batch(reader, next, error) &&
         background_submit(background, decompress_batch, next, error) &&
         visit_batch(reader, &batches[ready], error);
  }
  ok = ok && background_wait(background, error) && visit_batch(reader, &batches[ready], error);
  background_destroy(background);
  return ok;
}

bool read_window(Trace *trace, int64_t track, TimeWindow window, WindowVisitor visitor,
                 Error *error) {
  BlockRange all = block_index_owner(&trace->indexes[EVENTS_SLICES], track);
  WindowReader reader = {trace, window, visitor, all.at, .unread = all};
  if (!skip_invisible(&reader)) return true;
  Codec *codec = block_reader_codec(trace->blocks);
  BlobBatch batches[2] = {{.codec = codec}, {.codec = codec}};
  bool ok = visit_batches(&reader, batches, error);
  for (size_t i = 0; i < BLOBS_PER_BATCH; i++) {
    BUFFERS_FREE(&batches[0].blobs[i].packed, &batches[0].blobs[i].planes,
                 &batches[1].blobs[i].packed, &batches[1].blobs[i].planes);
  }
  for (int column = 0; column < DRAWN_COLUMNS; column++) buffer_free(&reader.values[column]);
  return ok;
}
