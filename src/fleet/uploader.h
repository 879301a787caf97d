// Collects rows for each table, and inserts them in batches that many traces share. The owner sets
// `server`, zeroes the rest, and calls uploader_free.
#ifndef TRACED_FLEET_UPLOADER_H
#define TRACED_FLEET_UPLOADER_H

#include "fleet/record.h"

enum {
  UPLOAD_FRAMES = COPIED_TABLE_COUNT,
  UPLOAD_STACKS,
  UPLOAD_TREES,
  UPLOAD_TOTALS,
  UPLOAD_TABLE_COUNT
};

typedef struct {
  ClickHouse *server;

  Error failure;  // of an insert. After it, no record of an upload may be written
  uint64_t row_count;
  size_t pending_size;
  Buffer pending[UPLOAD_TABLE_COUNT];
  Interner sent;  // frames and stacks that need not be sent again
} Uploader;

// The name of the table with this index in `pending`.
Path uploader_table_name(size_t table);

// Call this after appending `size` bytes as a row to one of `pending`. It may insert the batch.
bool uploader_count_row(Uploader *uploader, size_t size, Error *error);

// Whether a frame or stack with these contents has yet to be sent. From then on it counts as sent.
bool uploader_is_new(Uploader *uploader, Text contents, Error *error);

// Returns once ClickHouse has all the rows so far.
bool uploader_flush(Uploader *uploader, Error *error);

void uploader_free(Uploader *uploader);

#endif
