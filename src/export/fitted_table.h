// A table for people, as aligned text or Markdown, that fits a width. It leaves out empty columns,
// then optional ones, and shortens the text that is still too wide. It owns copies of its cells:
//
//     FittedTable table = {.format = ROWS_TABLE, .width = 80};
//     fitted_table_add_row(&table, columns, cells, count);  // for each row
//     fitted_table_write(&table, &out);  // the caller checks `out` for failure
//     fitted_table_free(&table);
#ifndef TRACED_EXPORT_FITTED_TABLE_H
#define TRACED_EXPORT_FITTED_TABLE_H

#include "export/rows.h"

enum { MAX_FITTED_COLUMNS = 24 };

typedef struct {
  const char *name;
  // For text from a trace: the width that it should get before optional columns stay. Spare room is
  // shared in this proportion too. It is 0 for figures, which are never shortened or escaped.
  size_t wanted_width;
  int drop_order;  // of optional columns, from 1 for the first to go; otherwise 0
} FittedColumn;

typedef struct {
  RowFormat format;  // ROWS_TABLE or ROWS_MARKDOWN
  size_t width;      // SIZE_MAX to shorten nothing

  const FittedColumn *columns[MAX_FITTED_COLUMNS];  // borrowed
  size_t column_count;
  size_t row_count;
  Buffer texts;
  Buffer ends;  // size_t: where each cell ends in `texts`
} FittedTable;

// Each cell is text or NULL. All rows must have the same columns.
void fitted_table_add_row(FittedTable *table, const FittedColumn *const *columns,
                          const Value *cells, size_t count);

// Writes a header, the rows and an empty line, and removes the rows. Without rows it writes
// nothing.
void fitted_table_write(FittedTable *table, Buffer *out);

void fitted_table_free(FittedTable *table);

#endif
