// The other thread runs only zstd, which is about half of the work. Its output is a quarter of the
// size of the decoded columns, so little has to move between the cores' caches.
#include "analysis/timeline/parallel_decode.h"

#include "base/background.h"

enum { BLOCKS_PER_BATCH = 8, DECODED_COLUMNS = SLICE_UNFINISHED + 1 };

typedef struct {
  Codec *codec;
  const BlockInfo *const *blocks;
  size_t count;
  Buffer packed[BLOCKS_PER_BATCH][DECODED_COLUMNS];
  Buffer planes[BLOCKS_PER_BATCH][DECODED_COLUMNS];
} BlockBatch;

// Only the calling thread may use the reader.
static bool read_batch(BlockReader *reader, BlockBatch *batch, Error *error) {
  bool ok = true;
  for (size_t i = 0; i < batch->count; i++) {
    for (int column = 0; ok && column < DECODED_COLUMNS; column++) {
      ok = block_read_packed(reader, batch->blocks[i], column, &batch->packed[i][column], error);
    }
  }
  return ok;
}

static bool decompress_batch(void *argument, Error *error) {
  BlockBatch *batch = argument;
  bool ok = true;
  for (size_t i = 0; i < batch->count; i++) {
    for (int column = 0; ok && column < DECODED_COLUMNS; column++) {
      ok = column_decompress(batch->codec, buffer_text(&batch->packed[i][column]),
                             &batch->planes[i][column], error);
    }
  }
  return ok;
}

static bool restore_block(const BlockBatch *batch, size_t index, Buffer *values,
                          SliceColumns *columns, Error *error) {
  const int64_t *restored[DECODED_COLUMNS] = {0};
  for (int column = 0; column < DECODED_COLUMNS; column++) {
    Text planes = buffer_text(&batch->planes[index][column]);
    if (column == SLICE_UNFINISHED && !planes.size) continue;
    if (!block_restore(batch->blocks[index], planes, &values[column], error)) return false;
    restored[column] = BUFFER_ITEMS(int64_t, &values[column]);
  }
  *columns = (SliceColumns){batch->blocks[index], restored[SLICE_TS], restored[SLICE_DUR],
                            restored[SLICE_STACK], restored[SLICE_UNFINISHED]};
  return true;
}

static void free_batch(BlockBatch *batch) {
  for (size_t i = 0; i < BLOCKS_PER_BATCH; i++) {
    for (int column = 0; column < DECODED_COLUMNS; column++) {
      BUFFERS_FREE(&batch->packed[i][column], &batch->planes[i][column]);
    }
  }
}

bool decode_in_parallel(BlockReader *reader, const Buffer *blocks, SliceColumnsVisitor visit,
                        void *context, Error *error) {
  Codec codec = {0};
  BlockBatch batches[2] = {{.codec = &codec}, {.codec = &codec}};
  Buffer values[DECODED_COLUMNS] = {0};
  size_t total = BUFFER_COUNT(const BlockInfo *, blocks);
  // With a queue of one, submitting a batch waits for the one before. The last batch is empty.
  Background *background = background_create(1, error);
  bool ok = background != NULL;
  for (size_t turn = 0, taken = 0; ok; turn++) {
    BlockBatch *next = &batches[turn % 2];
    const BlockBatch *ready = &batches[1 - turn % 2];
    next->blocks = BUFFER_ITEMS(const BlockInfo *, blocks) + taken;
    next->count = min_size(total - taken, BLOCKS_PER_BATCH);
    taken += next->count;
    ok = read_batch(reader, next, error) &&
         background_submit(background, decompress_batch, next, error);
    for (size_t i = 0; ok && i < ready->count; i++) {
      SliceColumns columns;
      ok = restore_block(ready, i, values, &columns, error) && visit(context, &columns, error);
    }
    if (!next->count) break;
  }
  background_destroy(background);
  for (size_t i = 0; i < COUNT_OF(batches); i++) free_batch(&batches[i]);
  for (int column = 0; column < DECODED_COLUMNS; column++) buffer_free(&values[column]);
  codec_free(&codec);
  return ok;
}
