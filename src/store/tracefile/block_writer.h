// Stores blocks of events, with their index rows and summaries, in a trace's file. The owner zeroes
// a BlockWriter, and calls block_writer_close even if block_writer_open failed.
#ifndef TRACED_STORE_TRACEFILE_BLOCK_WRITER_H
#define TRACED_STORE_TRACEFILE_BLOCK_WRITER_H

#include "base/write_behind.h"
#include "store/tracefile/column_codec.h"
#include "store/tracefile/schema.h"
#include "store/tracefile/summary.h"

typedef struct {
  Inserter *inserter;
  WriteBehind *write_behind;
  sqlite3_stmt *add_late_children;
  Codec codec;
  Buffer blob;
  Summarizer summarizer;
  int64_t block_count;
} BlockWriter;

// How far a block's columns have been encoded; see column_transform and column_compress.
typedef enum { BLOCK_RAW, BLOCK_TRANSFORMED, BLOCK_COMPRESSED } BlockStage;

// A block that has not been stored yet, with events as trace_writer_add takes them. Its creator
// calls pending_block_destroy.
typedef struct {
  BlockWriter *writer;
  EventKind kind;
  uint32_t owner;
  int64_t first_id;
  size_t count;
  BlockStage stage;
  Buffer blobs[MAX_ROW_COLUMNS];
  BlockColumn columns[MAX_ROW_COLUMNS];
} PendingBlock;

// Borrows its arguments.
bool block_writer_open(BlockWriter *writer, Inserter *inserter, WriteBehind *write_behind,
                       Error *error);

// Returns how many columns trace_writer_add takes for an event of this kind.
size_t input_column_count(EventKind kind);

// Before each use, the caller sets the members from `kind` through `stage`.
PendingBlock *pending_block_create(BlockWriter *writer, Error *error);

// Encodes the columns up to `stage`, which is most of the work of storing a block. Any thread may
// do this before pending_block_store, with its own codec.
bool pending_block_pack(PendingBlock *block, BlockStage stage, Codec *codec, Error *error);

bool pending_block_store(PendingBlock *block, Error *error);

// Accepts NULL.
void pending_block_destroy(PendingBlock *block);

void block_writer_close(BlockWriter *writer);

#endif
