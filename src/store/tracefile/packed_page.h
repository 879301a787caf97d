// Reads the packed tables of a trace a page of rows at a time, and decodes each column on first
// use. An older file may have such a table as plain rows, and reads the same. The owner of a reader
// calls packed_reader_destroy, after packed_page_free on each of its pages.
//
//     PackedPage page = packed_page(trace->packed, TABLE_stacks);
//     while (packed_page_next(&page)) {
//       const int64_t *parents = packed_integers(&page, COLUMN_OF(stacks, parent_id), error);
//       if (!parents) break;
//       for (size_t row = 0; row < page.count; row++) use(page.first_row + row + 1, parents[row]);
//     }
//     packed_page_free(&page);
//
// In a table that has ids, a row's id is its index plus 1. Values are as the file has them, so ids
// must be checked before they are used as indexes.
#ifndef TRACED_STORE_TRACEFILE_PACKED_PAGE_H
#define TRACED_STORE_TRACEFILE_PACKED_PAGE_H

#include "store/tracefile/packed_column.h"
#include "store/tracefile/schema.h"

typedef struct PackedReader PackedReader;

// Borrows the connection.
PackedReader *packed_reader_create(sqlite3 *db, int format_version, Error *error);

// A table that the file lacks has no rows.
size_t packed_row_count(const PackedReader *reader, StoredTableId table);

// Accepts NULL.
void packed_reader_destroy(PackedReader *reader);

typedef struct {
  PackedReader *reader;
  StoredTableId table;
  size_t first_row;  // from 0; a multiple of PAGE_ROWS
  size_t count;
  uint32_t decoded;  // a bit for each column
  PackedColumn columns[MAX_PACKED_COLUMNS];
  sqlite3_stmt *plain_rows;  // unless packed: the rows from `next_plain_row` on, or NULL
  size_t next_plain_row;
} PackedPage;

// Returns a page that lies before the table's first.
static inline PackedPage packed_page(PackedReader *reader, StoredTableId table) {
  return (PackedPage){.reader = reader, .table = table};
}

// Moves to the page that holds the row with this index. Returns false if there is none.
bool packed_page_seek(PackedPage *page, size_t row);

static inline bool packed_page_next(PackedPage *page) {
  return packed_page_seek(page, page->first_row + page->count);
}

// The slow path of packed_column.
const PackedColumn *packed_page_decode(PackedPage *page, int column, Error *error);

// These return NULL on failure. The result is valid until the page moves.

static inline const PackedColumn *packed_column(PackedPage *page, int column, Error *error) {
  return page->decoded >> column & 1 ? &page->columns[column]
                                     : packed_page_decode(page, column, error);
}

// NULL reads as 0. A value of any other type is damage.
const int64_t *packed_integers(PackedPage *page, int column, Error *error);

void packed_page_free(PackedPage *page);

#endif
