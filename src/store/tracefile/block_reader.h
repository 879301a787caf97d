// Decodes blocks lazily, one column at a time, and caches the most recently used blocks. The reader
// owns every Block. Its owner calls block_reader_destroy.
#ifndef TRACED_STORE_TRACEFILE_BLOCK_READER_H
#define TRACED_STORE_TRACEFILE_BLOCK_READER_H

#include <sys/queue.h>

#include "store/tracefile/block_index.h"
#include "store/tracefile/column_codec.h"
#include "store/tracefile/stack_table.h"

typedef struct BlockReader BlockReader;

typedef struct Block {
  BlockReader *reader;
  const BlockInfo *info;
  bool is_slices;
  const int64_t *decoded[BLOCK_COLUMNS];  // NULL until decoded

  // For the reader only.
  unsigned users;
  size_t bytes;
  struct Block *next_in_bucket;
  TAILQ_ENTRY(Block) idle;  // while it has no users
  Buffer memory[BLOCK_COLUMNS];
} Block;

// Borrows `db` and `stacks`.
BlockReader *block_reader_create(sqlite3 *db, StackTable *stacks, Error *error);

// The block and its columns stay valid until block_release.
Block *block_acquire(BlockReader *reader, EventKind kind, const BlockInfo *info, Error *error);

// block_acquire for random access. The cache is small, which is all that a scan needs, and grows
// whenever this asks for a block that it has evicted.
Block *block_seek(BlockReader *reader, EventKind kind, const BlockInfo *info, Error *error);

// Accepts NULL.
void block_release(Block *block);

// How many times a block was asked for that the cache did not hold.
uint64_t block_reader_misses(const BlockReader *reader);

// Frees what block_seek has added to the cache.
void block_reader_shrink(BlockReader *reader);

// The slow path of block_column.
const int64_t *block_decode(Block *block, int column, Error *error);

// Returns any column of layout.h, with one value for each row, or NULL on failure. After
// SLICE_STACK has been returned, every stack in it is loaded in the stack table.
static inline const int64_t *block_column(Block *block, int column, Error *error) {
  return block->decoded[column] ? block->decoded[column] : block_decode(block, column, error);
}

// Decoding in two steps, so that the second can run on another thread. block_read_packed replaces
// the contents of `blob` with a stored column. block_unpack decodes that into `values`, as int64_t,
// and does not check the ids among them.
bool block_read_packed(BlockReader *reader, const BlockInfo *info, int column, Buffer *blob,
                       Error *error);
bool block_unpack(Codec *codec, const BlockInfo *info, Text blob, Buffer *values, Error *error);

// The reader's own codec, for one thread at a time. block_column and block_summary use it too.
Codec *block_reader_codec(BlockReader *reader);

// What block_unpack does after column_decompress.
bool block_restore(const BlockInfo *info, Text planes, Buffer *values, Error *error);

// Returns the SliceSummary or CounterSummary entries of the summary of `level` that ends with this
// block. The buffer is empty if there is no such summary. Returns NULL on failure.
const Buffer *block_summary(Block *block, int level, Error *error);

// Accepts NULL.
void block_reader_destroy(BlockReader *reader);

#endif
