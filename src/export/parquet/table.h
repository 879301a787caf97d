// One of a trace's tables on its way into a Parquet file. Its schema depends only on the table, so
// that the files of many traces read as one. The owner sets the first group of members, which are
// borrowed, zeroes the rest, and calls table_file_free.
#ifndef TRACED_EXPORT_PARQUET_TABLE_H
#define TRACED_EXPORT_PARQUET_TABLE_H

#include "export/export.h"
#include "export/parquet/writer.h"

enum { MAX_TABLE_COLUMNS = 16 };

typedef struct {
  const Export *export;
  const char *name;
  Output *output;

  ParquetWriter writer;  // trace_id, the table's own columns, and then those named *_int
  size_t column_count;   // of the table's own
  size_t integer_columns[MAX_TABLE_COLUMNS];  // for each of those, the index of its *_int, or 0
} TableFile;

// A column that may hold integers among reals or texts has the type of the latter, which a large
// integer does not fit. So it `is_mixed`, and its integers are repeated in the column NAME_int.
typedef struct {
  const char *name;
  ParquetType type;
  bool is_mixed;
} TableColumn;

bool table_file_begin(TableFile *file, const TableColumn *columns, size_t count);

// `column` counts the table's own columns, here and below.
static inline ParquetColumn *table_file_column(const TableFile *file, size_t column) {
  return parquet_column(&file->writer, 1 + column);
}

// A value that does not fit the column sets the export's error.
void table_file_add(TableFile *file, size_t column, Value value);

// Call this after adding `count` rows to each column. It writes the row group if that is full.
bool table_file_end_rows(TableFile *file, size_t count);

// Flushes the output too.
bool table_file_finish(TableFile *file);

void table_file_free(TableFile *file);

#endif
