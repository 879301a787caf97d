// Rows of values in a Spool, which keep their exact types. The owner of a RowCursor calls
// row_cursor_free.
//
//     RowCursor rows = row_spool_read(&spool);
//     while (row_cursor_next(&rows)) use(rows.cells, rows.count);
//     row_cursor_free(&rows);
#ifndef TRACED_BASE_ROW_SPOOL_H
#define TRACED_BASE_ROW_SPOOL_H

#include "base/spool.h"
#include "base/value.h"

// Failures are stored in the spool's error, here and in row_cursor_next.
void row_spool_put(Spool *spool, const Value *cells, size_t count);

typedef struct {
  // The current row, valid until the next call.
  Value *cells;
  size_t count;

  SpoolCursor cursor;
  Buffer values;
  Buffer texts;
} RowCursor;

RowCursor row_spool_read(const Spool *spool);

// Returns false at the end, and on failure.
bool row_cursor_next(RowCursor *rows);

// Puts `count` cells before those of the current row. Their texts are borrowed.
bool row_cursor_prepend(RowCursor *rows, const Value *cells, size_t count);

void row_cursor_free(RowCursor *rows);

#endif
