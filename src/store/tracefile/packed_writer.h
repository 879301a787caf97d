// Collects the rows of a packed table into pages, which are compressed and stored on a background
// thread. The owner sets the first two members, zeroes the rest, and calls packed_writer_free once
// that thread has stopped.
#ifndef TRACED_STORE_TRACEFILE_PACKED_WRITER_H
#define TRACED_STORE_TRACEFILE_PACKED_WRITER_H

#include "base/background.h"
#include "store/tracefile/block_writer.h"

typedef struct PendingPage PendingPage;

typedef struct {
  Background *background;
  BlockWriter *file;  // lends its codec and connection to the background thread
  PendingPage *pages[STORED_TABLE_COUNT];  // being filled, or NULL
  size_t row_counts[STORED_TABLE_COUNT];
} PackedWriter;

// These are trace_writer_insert and trace_writer_insert_integers for a packed table.
bool packed_writer_add(PackedWriter *writer, StoredRow row, Error *error);
bool packed_writer_add_integers(PackedWriter *writer, StoredTableId table,
                                const int64_t *const *columns, size_t count, Error *error);

// Stores the last pages and _packed_tables, and waits for the background thread.
bool packed_writer_finish(PackedWriter *writer, Error *error);

void packed_writer_free(PackedWriter *writer);

#endif
