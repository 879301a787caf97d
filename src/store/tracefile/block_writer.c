#include "store/tracefile/block_writer.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/vectors.h"

static const struct {
  size_t stored_columns;
  size_t input_columns;
  Encoding encodings[MAX_ROW_COLUMNS];
} KINDS[EVENT_KIND_COUNT] = {
    [EVENTS_SLICES] = {SLICE_STORED_COLUMNS,
                       SLICE_DEPTH + 1,
                       {[SLICE_TS] = ENCODING_DELTA,
                        [SLICE_DETAILS] = ENCODING_SPARSE_DELTA,
                        [SLICE_END_DETAILS] = ENCODING_SPARSE_DELTA,
                        [SLICE_OUTER_PARENT] = ENCODING_SPARSE_DELTA}},
    [EVENTS_COUNTERS] = {COUNTER_COLUMNS, COUNTER_COLUMNS, {ENCODING_DELTA, ENCODING_DELTA}},
    [EVENTS_SAMPLES] = {SAMPLE_COLUMNS,
                        SAMPLE_COLUMNS,
                        {[SAMPLE_TS] = ENCODING_DELTA, [SAMPLE_LABELS] = ENCODING_SPARSE_DELTA}},
    [EVENTS_ALLOCATIONS] = {ALLOCATION_COLUMNS, ALLOCATION_COLUMNS, {ENCODING_DELTA}},
    [EVENTS_FLOWS] = {FLOW_COLUMNS, FLOW_COLUMNS, {ENCODING_DELTA, ENCODING_DELTA}},
    [EVENTS_FLOWS_BY_END] = {FLOW_BY_END_COLUMNS,
                             FLOW_BY_END_COLUMNS,
                             {ENCODING_DELTA, ENCODING_DELTA, ENCODING_DELTA}},
};

size_t input_column_count(EventKind kind) { return KINDS[kind].input_columns; }

bool block_writer_open(BlockWriter *writer, Inserter *inserter, WriteBehind *write_behind,
                       Error *error) {
  static const char ADD_LATE_CHILDREN[] = "INSERT INTO _late_children (slice_id, dur) VALUES (?, ?)"
                                          " ON CONFLICT DO UPDATE SET dur = dur + excluded.dur";
  writer->inserter = inserter;
  writer->write_behind = write_behind;
  writer->add_late_children = db_prepare(inserter->db, ADD_LATE_CHILDREN, NO_VALUES, error);
  return writer->add_late_children != NULL;
}

PendingBlock *pending_block_create(BlockWriter *writer, Error *error) {
  // The columns are not zeroed: many blocks hold only a few rows.
  PendingBlock *block = malloc(sizeof *block);
  if (!block) {
    (void)FAIL_MEMORY(error);
    return NULL;
  }
  memset(block, 0, offsetof(PendingBlock, columns));
  block->writer = writer;
  return block;
}

// A parent in the same block is not stored, because the reader derives it from the depths.
VECTORISED static void drop_inner_parents(PendingBlock *block) {
  int64_t *parents = block->columns[SLICE_OUTER_PARENT];
  int64_t first_id = block->first_id;
  for (size_t row = 0, count = block->count; row < count; row++) {
    parents[row] = parents[row] < first_id ? parents[row] : 0;
  }
}

bool pending_block_pack(PendingBlock *block, BlockStage stage, Codec *codec, Error *error) {
  bool transforms = block->stage < BLOCK_TRANSFORMED && stage >= BLOCK_TRANSFORMED;
  bool compresses = block->stage < BLOCK_COMPRESSED && stage >= BLOCK_COMPRESSED;
  if (transforms && block->kind == EVENTS_SLICES) drop_inner_parents(block);
  for (size_t column = 0; column < KINDS[block->kind].stored_columns; column++) {
    Buffer *blob = &block->blobs[column];
    if ((transforms && !column_transform(codec, block->columns[column], block->count,
                                         KINDS[block->kind].encodings[column], blob, error)) ||
        (compresses && !column_compress(codec, blob, error))) {
      return false;
    }
  }
  block->stage = stage;
  return true;
}

static bool store_column(BlockWriter *writer, size_t column, const Buffer *blob, Error *error) {
  int64_t id = writer->block_count * BLOCK_COLUMNS + (int64_t)column;
  StoredRow row =
      STORED_ROW(_columns, .id = integer_value(id), .data = blob_value(buffer_text(blob)));
  return !blob->size || schema_insert(writer->inserter, row, error);
}

static bool add_late_children(BlockWriter *writer, int64_t parent, int64_t dur, Error *error) {
  sqlite3_stmt *add = writer->add_late_children;
  if (db_bind(add, VALUES(integer_value(parent), integer_value(dur)), error)) db_step(add, error);
  return !error_occurred(error);
}

// Records the durations of slices whose parents are in earlier blocks, for the parents' self time.
static bool store_late_children(const PendingBlock *block, Error *error) {
  const int64_t *parents = block->columns[SLICE_OUTER_PARENT];
  for (size_t row = 0; row < block->count;) {
    int64_t parent = parents[row];
    int64_t dur = 0;
    for (; row < block->count && (parents[row] == parent || !parents[row]); row++) {
      if (parents[row]) dur = saturating_add(dur, block->columns[SLICE_DUR][row]);
    }
    if (dur && !add_late_children(block->writer, parent, dur, error)) return false;
  }
  return true;
}

static bool store_index_row(const PendingBlock *block, Error *error) {
  const int64_t *keys = block->columns[KEY_COLUMN];
  int64_t latest_end = keys[block->count - 1];
  int64_t longest_dur = 0;
  for (size_t row = 0; block->kind == EVENTS_SLICES && row < block->count; row++) {
    latest_end = max_int64(latest_end, saturating_add(keys[row], block->columns[SLICE_DUR][row]));
    longest_dur = max_int64(longest_dur, block->columns[SLICE_DUR][row]);
  }
  BlockWriter *writer = block->writer;
  int64_t id = ++writer->block_count;
  StoredRow index_row = STORED_ROW(
      _blocks, .id = integer_value(id), .kind = integer_value(block->kind),
      .owner_id = integer_value(block->owner), .first_id = integer_value(block->first_id),
      .count = integer_value((int64_t)block->count), .first_key = integer_value(keys[0]),
      .last_key = integer_value(keys[block->count - 1]), .latest_end = integer_value(latest_end),
      .longest_dur = integer_value(longest_dur));
  return schema_insert(writer->inserter, index_row, error);
}

static bool store_summaries(const PendingBlock *block, Error *error) {
  BlockWriter *writer = block->writer;
  BlockRows rows = {block->kind, block->owner, block->first_id, block->count, block->columns};
  bool ok = summarize_block(&writer->summarizer, rows, error);
  for (size_t level = 0; ok && level < SUMMARY_LEVELS; level++) {
    const Buffer *summary = &writer->summarizer.summaries[level];
    ok = column_encode(&writer->codec, BUFFER_ITEMS(int64_t, summary),
                       BUFFER_COUNT(int64_t, summary), ENCODING_PLAIN, &writer->blob, error) &&
         store_column(writer, SUMMARY_COLUMN - level, &writer->blob, error);
  }
  return ok;
}

bool pending_block_store(PendingBlock *block, Error *error) {
  BlockWriter *writer = block->writer;
  bool ok = pending_block_pack(block, BLOCK_COMPRESSED, &writer->codec, error) &&
            store_index_row(block, error) &&
            (block->kind != EVENTS_SLICES || store_late_children(block, error));
  for (size_t column = 0; ok && column < KINDS[block->kind].stored_columns; column++) {
    ok = store_column(writer, column, &block->blobs[column], error);
  }
  ok = ok && store_summaries(block, error);
  write_behind_catch_up(writer->write_behind);
  return ok;
}

void pending_block_destroy(PendingBlock *block) {
  for (size_t column = 0; block && column < MAX_ROW_COLUMNS; column++)
    buffer_free(&block->blobs[column]);
  free(block);
}

void block_writer_close(BlockWriter *writer) {
  sqlite3_finalize(writer->add_late_children);
  codec_free(&writer->codec);
  buffer_free(&writer->blob);
  summarizer_free(&writer->summarizer);
}
