// Decodes blocks, a column at a time and only when asked, and keeps the most recent ones.
// The reader owns every Block. Its owner calls block_reader_destroy.
#ifndef TRACED_STORE_TRACEFILE_BLOCK_READER_H
#define TRACED_STORE_TRACEFILE_BLOCK_READER_H

#include "store/tracefile/block_index.h"
#include "store/tracefile/column_codec.h"
#include "store/tracefile/stack_table.h"

typedef struct BlockReader BlockReader;

typedef struct {
  BlockReader *reader;
  const BlockInfo *info;
  bool is_slices;
  unsigned users;
  uint64_t last_used;
  const int64_t *decoded[BLOCK_COLUMNS];  // NULL until asked for
  Buffer memory[BLOCK_COLUMNS];
} Block;

// Borrows both arguments.
BlockReader *block_reader_create(sqlite3 *db, StackTable *stacks, Error *error);

// The block and its columns stay valid until block_release.
Block *block_acquire(BlockReader *reader, EventKind kind, const BlockInfo *info, Error *error);

// Accepts NULL.
void block_release(Block *block);

const int64_t *block_decode(Block *block, int column, Error *error);

// One value for each row, of any column of layout.h. NULL on failure.
// Once SLICE_STACK has been read, the stack table is loaded and has each of its values.
static inline const int64_t *block_column(Block *block, int column, Error *error) {
  return block->decoded[column] ? block->decoded[column] : block_decode(block, column, error);
}

// For decoding on another thread, in two steps. The first replaces the contents of `blob` with a
// stored column; the second those of `values` with its int64_t. Ids among them are not checked.
bool block_read_packed(BlockReader *reader, const BlockInfo *info, int column, Buffer *blob,
                       Error *error);
bool block_unpack(Codec *codec, const BlockInfo *info, Text blob, Buffer *values, Error *error);

// The SliceSummary or CounterSummary entries of a level that end with this block; empty if none.
// NULL on failure.
const Buffer *block_summary(Block *block, int level, Error *error);

// Accepts NULL.
void block_reader_destroy(BlockReader *reader);

#endif
