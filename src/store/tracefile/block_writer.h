// Stores blocks of events, with their index and summaries, in a trace's file.
// The owner zeroes a BlockWriter, and calls block_writer_close, also after block_writer_open
// failed.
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

// How far its columns are on their way into blobs.
typedef enum { BLOCK_RAW, BLOCK_SHRUNK, BLOCK_COMPRESSED } BlockStage;

// Events as trace_writer_add takes them. Whoever makes one calls pending_block_destroy.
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

// How many columns an event of this kind is given with.
size_t given_columns(EventKind kind);

// The caller sets `kind` to `stage` before each use.
PendingBlock *pending_block_create(BlockWriter *writer, Error *error);

// Most of the work of storing. Any thread may do it beforehand, with a codec of its own.
bool pending_block_pack(PendingBlock *block, BlockStage stage, Codec *codec, Error *error);

bool pending_block_store(PendingBlock *block, Error *error);

// Accepts NULL.
void pending_block_destroy(PendingBlock *block);

void block_writer_close(BlockWriter *writer);

#endif
